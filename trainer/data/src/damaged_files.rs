//! Tries every parser that the project wrote on damaged copies of a good file. `PROPTEST_CASES`
//! sets how many.

use std::{fs, path::Path};

use anyhow::Result;
use doctora_core::{
    Language,
    check::{Checker, Choices},
    winomt,
};
use doctora_files::input;
use proptest::{collection::vec, prelude::*, sample::Index};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{
    biographies::{
        self,
        wikipedia::{self, Dump, Entry, Links, Position},
    },
    corpus::{self, Exclusions},
    counterfactual::{Generator, Settings},
    documents::{Document, Template},
    embeddings,
};

const LANGUAGES: [&str; 2] = ["en", "es"];

/// A good file, and what reads it.
struct Sample {
    name: &'static str,
    bytes: &'static [u8],
    reader: fn(&Path) -> Result<()>,
}

const SAMPLES: &[Sample] = &[
    Sample {
        name: "pairs.csv",
        bytes: "Title;\r\nen;es\r\n\"A; \"\"b\"\"\";Él\r\n".as_bytes(),
        reader: read_pairs,
    },
    Sample {
        name: "utf16.tsv",
        bytes: b"\xff\xfea\0\t\0\xe9\0\r\0\n\0=\xd8\0\xde\t\0b\0",
        reader: read_pairs,
    },
    Sample {
        name: "pairs.tmx",
        bytes: "<?xml version=\"1.0\"?><tmx><body><tu>\
            <tuv xml:lang=\"en-GB\"><seg>A <bpt>x</bpt>&amp;&#233;</seg></tuv>\
            <tuv lang=\"ES\"><seg><![CDATA[Él]]></seg></tuv></tu></body></tmx>"
            .as_bytes(),
        reader: read_pairs,
    },
    Sample {
        name: "gebio.en",
        bytes: "<doc docid=\"Zoë\" wpid=\"1\">\n<seg id=\"1\">Olé.<\\seg>\n</doc>".as_bytes(),
        reader: |path| Exclusions::read(&[path.into()]).map(drop),
    },
    Sample {
        name: "lives.tsv",
        bytes: "She sang.\tCantó.\n".as_bytes(),
        reader: |path| biographies::read(path, None, None, LANGUAGES).map(drop),
    },
    Sample {
        name: "titles.csv",
        bytes: "number,title\n1,\"émile_Zola\"\n".as_bytes(),
        reader: |path| wikipedia::read_titles(path).map(drop),
    },
    Sample {
        name: "vectors.txt",
        bytes: "2 2\nél 0.5 -1e3\na b 1 2\n".as_bytes(),
        reader: read_vectors,
    },
    Sample {
        name: "vectors.bin",
        bytes: b"2 2\nhe \0\0\x80?\0\0\0@\nshe \0\0\0\0\0\0\x80?",
        reader: read_vectors,
    },
    Sample {
        name: "links.sql",
        bytes: "INSERT INTO `langlinks` VALUES (12,'es','Zoë O\\'Neill#a'),\n(13,'de','B');\n"
            .as_bytes(),
        reader: |path| Links::read(path, "es").map(drop),
    },
    Sample {
        name: "dump.xml",
        bytes: "<mediawiki><page><title>Zoë</title><ns>0</ns><id>1</id>\
            <revision><text>She &lt;b&gt; [[a|é]] {{b}}.</text></revision></page></mediawiki>"
            .as_bytes(),
        reader: read_dump,
    },
    Sample {
        name: "set.csv",
        bytes: "Title\nfemale;1;\"The cook; she ate.\";cook\nmale;1;The pilot’s hat;pilot"
            .as_bytes(),
        reader: read_winomt,
    },
    Sample {
        name: "frames/own.txt",
        bytes: "@ A=nurse B=role\n\
            en The {A} met the {B}, {B:his|her} {C.kin} and {C.name}.\n\
            de {Der A} traf {den B}, {B:sein|ihr} {C.kin} und {C.name}.\n"
            .as_bytes(),
        reader: read_frames,
    },
    Sample {
        name: "checked.csv",
        bytes: "en;es\r\n\"She is \"\"tired\"\";\";\"Está \"\"cansado\"\";\"\r\nShe is a cook;Es cocinero".as_bytes(),
        reader: repair_document,
    },
    Sample {
        name: "checked.txt",
        bytes: "She is tired. ||| Está cansado.\r\n\nHé ||| Él".as_bytes(),
        reader: repair_document,
    },
    Sample {
        name: "checked.tmx",
        bytes: "<tmx><body><tu><tuv xml:lang='en'><seg>She is tired</seg></tuv>\
            <tuv lang='es'><seg>Est&#225; <bpt>é</bpt><![CDATA[cansado]]></seg></tuv></tu></body></tmx>"
            .as_bytes(),
        reader: repair_document,
    },
    Sample {
        name: "checked.xlf",
        bytes: "<xliff><file source-language='en'><trans-unit approved='yes'><source>She is tired</source>\
            <target state='é'>Está <g>cansado</g></target></trans-unit>\
            <trans-unit><source>É <x/><g>a</g></source><target/></trans-unit></file></xliff>"
            .as_bytes(),
        reader: |path| repair_document(path).and(fill_template(path)),
    },
    Sample {
        name: "checked.po",
        bytes: "#, c-format\nmsgid \"She is tired\\n\"\nmsgstr \"Está \"\n\"cansado\\n\"\n\n\
            #| é\nmsgid \"a\"\nmsgid_plural \"é\"\nmsgstr[0] \"\"\nmsgstr[1] \"\"\n"
            .as_bytes(),
        reader: |path| repair_document(path).and(fill_template(path)),
    },
    Sample {
        name: "checked.srt",
        bytes: "1\r\n00:00:01,000 --> 00:00:02,500\r\n<i>É</i>\r\nb\r\n\r\n2\n0:3.1 --> 0:4.2 X1:3\nc".as_bytes(),
        reader: |path| Document::open(path, Some(path), Language::Spanish).map(drop),
    },
];

fn read_pairs(path: &Path) -> Result<()> {
    corpus::read(&[path.into()], LANGUAGES, drop)
}

fn repair_document(path: &Path) -> Result<()> {
    let document = Document::open(path, None, Language::Spanish)?;
    let checker = Checker::of(Language::Spanish).unwrap();
    let mut changes = Vec::new();
    for index in 0..document.units.len() {
        let first = checker
            .check(document.segment(index), Choices::default())
            .into_iter()
            .next();
        changes.push(first.map(|finding| finding.changes).unwrap_or_default());
    }
    document.with_changes(&changes).map(drop)
}

fn fill_template(path: &Path) -> Result<()> {
    let template = Template::read(input::open(path)?, path, "es")?;
    let copies = template
        .blanks
        .iter()
        .map(|blank| Some(blank.english.clone()));
    template.filled(&Vec::from_iter(copies)).map(drop)
}

fn read_vectors(path: &Path) -> Result<()> {
    let (vectors, count) = embeddings::read(path, |_, _| true)?;
    assert_eq!(vectors.values.len(), count * vectors.width);
    Ok(())
}

fn read_dump(path: &Path) -> Result<()> {
    let mut dump = Dump::open(path, Position::default())?;
    // An entry takes at least a byte, so a dump that gives more entries than that is in a loop.
    let size = fs::metadata(path)?.len();
    for _ in 0..=size {
        if matches!(dump.next_entry(), Entry::End | Entry::CutShort) {
            return Ok(());
        }
    }
    panic!("the dump never ends");
}

fn read_winomt(path: &Path) -> Result<()> {
    let lines = input::read_all(path)?;
    winomt::parse(lines.iter().map(String::as_str))?;
    Ok(())
}

fn read_frames(path: &Path) -> Result<()> {
    let settings = Settings {
        rounds: [("frames/own".into(), 1.0)].into(),
        ..Settings::default()
    };
    let own_folder = path.parent().and_then(Path::parent);
    let generator = Generator::new("de", own_folder)?;
    generator.pairs(&settings, &mut ChaCha8Rng::seed_from_u64(1))?;
    Ok(())
}

impl Sample {
    /// Gives the reader a file that has the sample's name, and `bytes` in it.
    fn read(&self, bytes: &[u8]) -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("frames")).unwrap();
        let path = folder.path().join(self.name);
        fs::write(&path, bytes).unwrap();
        (self.reader)(&path)
    }
}

/// One piece of damage: a few bytes give way to others from the good file, and to random ones.
#[derive(Debug)]
struct Splice {
    place: Index,
    removed_count: usize,
    copied_from: Index,
    copied_count: usize,
    noise: Vec<u8>,
}

prop_compose! {
    fn any_splice()(
        [place, copied_from] in any::<[Index; 2]>(),
        removed_count in 0..6usize,
        copied_count in 0..6usize,
        noise in vec(any::<u8>(), 0..2),
    ) -> Splice {
        Splice { place, removed_count, copied_from, copied_count, noise }
    }
}

impl Splice {
    fn apply(self, bytes: &mut Vec<u8>, good_bytes: &[u8]) {
        let start = self.place.index(bytes.len() + 1);
        let end = bytes.len().min(start + self.removed_count);
        let copy_start = self.copied_from.index(good_bytes.len());
        let copy = good_bytes[copy_start..].iter().take(self.copied_count);
        bytes.splice(start..end, copy.copied().chain(self.noise));
    }
}

#[test]
fn the_good_files_are_read() {
    for sample in SAMPLES {
        sample.read(sample.bytes).unwrap();
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(3000))]

    #[test]
    fn a_damaged_file_is_read_or_refused_in_words(
        file: Index,
        splices in vec(any_splice(), 1..4),
    ) {
        let sample = file.get(SAMPLES);
        let mut bytes = sample.bytes.to_vec();
        for splice in splices {
            splice.apply(&mut bytes, sample.bytes);
        }
        if let Err(error) = sample.read(&bytes) {
            prop_assert!(!error.to_string().is_empty());
        }
    }
}
