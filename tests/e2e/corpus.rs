//! `doctora corpus`, with the real sentence encoder.

use std::{collections::HashSet, fs};

use doctora_data::corpus::gebio;
use doctora_engine::{Device, ModelFiles, mining::Miner};
use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::support::{Doctora, cached_model, data, expected};

tests! {
    sentence_vectors_equal_transformers,
    sentence_vectors_equal_transformers_on_the_gpu needs Vulkan,
    mining_recovers_gebiocorpus needs Data,
    two_dumps_become_a_balanced_corpus_and_a_cut_one_resumes,
    real_articles_give_prose_without_markup needs Data,
    an_existing_corpus_is_filtered_and_balanced,
}

fn assert_vectors_equal(device: &Device, count: usize) {
    let doctora = Doctora::new();
    doctora.write("en", "Yes.");
    doctora.ok("corpus mine en en --device cpu", "");
    let [config, tokenizer, weights] = cached_model("sentence-transformers--");
    let miner = Miner::load(
        ModelFiles {
            config: &config,
            tokenizer: &tokenizer,
            weights: &weights,
        },
        device,
    )
    .unwrap();
    let mut expected = expected("minilm");
    let sentences: Vec<String> = serde_json::from_value(expected["sentences"].take()).unwrap();
    let references: Vec<Vec<f32>> = serde_json::from_value(expected["vectors"].take()).unwrap();
    for (vector, reference) in miner
        .embed(&sentences[..count], &|_| ())
        .unwrap()
        .iter()
        .zip(references)
    {
        let cosine: f32 = vector
            .iter()
            .zip(reference)
            .map(|(own, other)| own * other)
            .sum();
        println!("cosine {cosine:.5}");
        assert!(cosine > 0.999);
    }
}

fn sentence_vectors_equal_transformers() {
    assert_vectors_equal(&Device::cpu(), 8);
}

fn sentence_vectors_equal_transformers_on_the_gpu() {
    let gpu = doctora_systems::device::DeviceChoice::Gpu.open().unwrap();
    assert_vectors_equal(&gpu, 2);
}

fn rows(table: &str) -> Vec<Vec<&str>> {
    table
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect()
}

fn gebio_sentences(files: [&str; 2]) -> Vec<String> {
    let mut sentences = Vec::new();
    for file in files {
        for segment in gebio::read(&data(file)).unwrap().unwrap() {
            sentences.push(Vec::from_iter(segment.text.split_whitespace()).join(" "));
        }
    }
    sentences
}

/// Groups of 100 pairs, each side shuffled and with a third removed. Even groups choose the
/// threshold.
fn mining_recovers_gebiocorpus() {
    let english = gebio_sentences(["gebio/he.1000.doc.en", "gebio/thesis-copy/she.1000.doc.en"]);
    let spanish = gebio_sentences(["gebio/he.1000.doc.es", "gebio/she.1000.doc.es"]);
    let (mut rng, mut table) = (
        ChaCha8Rng::seed_from_u64(1),
        String::from("en\tes\ttitle\tgender\tscore\n"),
    );
    let mut truth = [HashSet::new(), HashSet::new()];
    for (group, lines) in Vec::from_iter(0..english.len()).chunks(100).enumerate() {
        let [first, second] = [(); 2].map(|()| {
            lines
                .to_vec()
                .partial_shuffle(&mut rng, lines.len() * 2 / 3)
                .0
                .to_vec()
        });
        table.extend(
            first
                .iter()
                .zip(&second)
                .map(|(&a, &b)| format!("{}\t{}\t{group}\tunknown\t\n", english[a], spanish[b])),
        );
        truth[group % 2].extend(
            first
                .iter()
                .filter(|line| second.contains(line))
                .map(|&line| (&*english[line], &*spanish[line])),
        );
    }
    let doctora = Doctora::new();
    doctora.write("pool.tsv", table);
    let mined = doctora.ok("corpus mine pool.tsv --threshold 1 --device cpu", "");
    let f1 = |half: usize, threshold: f64| {
        let mut found = rows(&mined);
        found.retain(|row| {
            row[2].parse::<usize>().unwrap() % 2 == half
                && row[4].parse::<f64>().unwrap() >= threshold
        });
        let right = found
            .iter()
            .filter(|row| truth[half].contains(&(row[0], row[1])))
            .count();
        2.0 * right as f64 / (found.len() + truth[half].len()) as f64
    };
    let thresholds = (20..40).map(|twentieths| f64::from(twentieths) / 20.0);
    let chosen = thresholds
        .max_by(|&left, &right| f1(0, left).total_cmp(&f1(0, right)))
        .unwrap();
    println!(
        "threshold {chosen}: F1 {:.3} where it was chosen, {:.3} on {} other pairs",
        f1(0, chosen),
        f1(1, chosen),
        truth[1].len()
    );
    let default = doctora
        .ok("corpus mine -h", "")
        .split("better ones [default: ")
        .nth(1)
        .unwrap()[..4]
        .parse()
        .unwrap();
    assert!(f1(1, chosen) >= 0.92 && f1(1, default) >= 0.92);
}

/// Titles and texts, in English and Spanish.
const PEOPLE: [[&str; 4]; 4] = [
    [
        "Ana O'Neill",
        "'''Ana O'Neill''' is a [[chemist]] from Chile. Her motto is simple: never give up. She keeps bees.",
        "Ana O'Neill (química)",
        "Su lema es sencillo: no rendirse nunca.<ref>Nota.</ref> '''Ana O'Neill''' es una [[química]] de Chile. El río se desbordó en marzo.",
    ],
    [
        "Bo Li",
        "Bo Li plays the violin. A prize was given to him in 1999. He has three daughters. He lives in Rome.",
        "Bo Li",
        "Vive en Roma. Tiene tres hijas. Recibió un premio en 1999. Bo Li toca el violín.",
    ],
    [
        "Kim Ray",
        "Kim Ray writes novels about the sea.",
        "Kim Ray",
        "Kim Ray escribe novelas sobre el mar.",
    ],
    [
        "Lyon",
        "Lyon is a city. She visited it.",
        "Lyon",
        "Lyon es una ciudad.",
    ],
];

fn dump(side: usize) -> String {
    let pages = PEOPLE.iter().enumerate().map(|(id, person)| {
        let (title, text) = (person[2 * side], person[2 * side + 1].replace('<', "&lt;"));
        let category = if title == "Lyon" { "Cities" } else { "Living people" };
        let page = format!("<page><title>{title}</title><ns>0</ns><id>{id}</id><revision><text>{text}\n[[Category:{category}]]</text></revision></page>");
        page + if id == 0 { "<page><title>Broken</page>\n" } else { "\n" }
    });
    format!(
        "<mediawiki>{}{}</mediawiki>",
        " ".repeat(1 << 16),
        String::from_iter(pages)
    )
}

fn two_dumps_become_a_balanced_corpus_and_a_cut_one_resumes() {
    let doctora = Doctora::new();
    let links = PEOPLE
        .iter()
        .enumerate()
        .map(|(id, person)| format!("({id},'es','{}')", person[2].replace('\'', "\\'")));
    doctora.write(
        "links.sql",
        format!(
            "INSERT INTO `langlinks` VALUES {};\n",
            Vec::from_iter(links).join(",")
        ),
    );
    doctora.write("test.txt", "he lives in Rome\n");
    doctora.write("en.xml", dump(0));
    doctora.write("es.xml", &dump(1)[..dump(1).find("Tiene").unwrap()]);
    let build = |out: &str| {
        let mut command = doctora.command(&format!(
            "corpus build en.xml es.xml --links links.sql --exclude test.txt --device cpu --out {out}"
        ));
        let output = command
            .args(["--category", "living people"])
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (succeeded, message) = build("out");
    assert!(
        !succeeded && message.contains("es.xml is cut short"),
        "{message}"
    );
    assert_eq!(rows(&doctora.read("out/pairs.tsv")).len(), 2);

    doctora.write("es.xml", dump(1));
    let (succeeded, message) = build("out");
    assert!(
        succeeded && message.contains("Resuming es.xml"),
        "{message}"
    );
    let pairs = doctora.read("out/pairs.tsv");
    assert!(
        pairs.contains(
            "Her motto is simple: never give up.\tSu lema es sencillo: no rendirse nunca.\tAna O'Neill\tfemale"
        ),
        "{pairs}"
    );
    assert_eq!(
        Vec::from_iter(rows(&pairs).iter().map(|row| row[3])).join(" "),
        "female female male male male unknown"
    );
    assert_eq!(
        Vec::from_iter(
            rows(&doctora.read("out/balanced.tsv"))
                .iter()
                .map(|row| row[3])
        )
        .join(" "),
        "female female male male"
    );
    let summary: Value = serde_json::from_str(&doctora.read("out/summary.json")).unwrap();
    assert_eq!(
        [
            &summary["dumps"][0]["broken_pages"],
            &summary["dumps"][1]["broken_pages"],
            &summary["pairs"]["in_test_set"]
        ],
        [1, 1, 1]
    );

    assert!(build("whole").0 && !build("whole").0);
    assert_eq!(
        [
            doctora.read("whole/pairs.tsv"),
            doctora.read("whole/summary.json")
        ],
        [pairs, doctora.read("out/summary.json")]
    );
    doctora.fails(
        "corpus build en.xml es.xml --category Nobody --out none",
        "no chosen article has a partner",
    );
    doctora.fails(
        "corpus build en.xml links.sql --category Cities --out none",
        "like a MediaWiki dump",
    );
    assert_eq!(fs::read_dir(doctora.path("none")).unwrap().count(), 0);
}

fn real_articles_give_prose_without_markup() {
    let doctora = Doctora::new();
    doctora.write("titles.txt", "Arthur_Schopenhauer\n");
    let dumps = "$DATA/wikipedia/enwiki-minidump.xml.bz2 $DATA/wikipedia/dewiki-minidump.xml.bz2";
    doctora.ok(
        &format!(
            "corpus build {dumps} --languages en,de --titles titles.txt --device cpu --out out"
        ),
        "",
    );
    let pairs = doctora.read("out/pairs.tsv");
    assert!(
        rows(&pairs).len() >= 5
            && rows(&pairs)
                .iter()
                .all(|row| row[2..4] == ["Arthur Schopenhauer", "male"]),
        "{pairs}"
    );
    assert!(
        !["[[", "{{", "<ref", "''", "&nbsp;"]
            .iter()
            .any(|markup| pairs.contains(markup)),
        "{pairs}"
    );
}

fn an_existing_corpus_is_filtered_and_balanced() {
    let doctora = Doctora::new();
    doctora.write("a.tsv", "She ran.\tCorrió.\nIt rained.\tLlovió.\nHe sang.\tCantó.\nHe ate.\tComió.\nHe ate!\tComió\nHis cat.\tSu gato.\n");
    doctora.write("titles", "Ann\nAnn\nBo\nBo\nBo\nCy\n");
    let genders = |command: &str| {
        Vec::from_iter(rows(&doctora.ok(command, "")).iter().map(|row| row[3])).join(" ")
    };
    assert_eq!(
        genders("corpus filter a.tsv"),
        "female unknown male male male"
    );
    assert_eq!(genders("corpus balance a.tsv"), "female male");
    assert_eq!(
        genders("corpus balance a.tsv --titles titles"),
        "female female male male"
    );
    let drawn = HashSet::<String>::from_iter(
        [1, 2, 3, 4, 5, 6]
            .map(|seed| doctora.ok(&format!("corpus balance a.tsv --seed {seed}"), "")),
    );
    assert!(drawn.len() > 1 && drawn.contains(&doctora.ok("corpus balance a.tsv", "")));
    doctora.write(
        "saved.csv",
        "My corpus;;;;\nGender;Score;Title;es;en\nFemale;1.2;Ann;\"Dijo \"\"no\"\"\";He said no\n",
    );
    assert_eq!(
        rows(&doctora.ok("corpus filter saved.csv", "")),
        [["He said no", "Dijo \"no\"", "Ann", "female", "1.200"]]
    );
    assert_eq!(
        rows(&doctora.ok("corpus filter -", "She ran.\tCorrió.\n"))[0][3],
        "female"
    );
    assert!(rows(&doctora.ok("corpus filter saved.csv --exclude saved.csv", "")).is_empty());
    doctora.write("test.tmx", "<tmx><seg>She ran.</seg></tmx>");
    doctora.fails("corpus filter a.tsv --exclude test.tmx", "has <seg> tags");
    doctora.fails(
        "corpus filter saved.csv --languages en,fr",
        "has no column fr",
    );
    doctora.fails("corpus balance a.tsv --gender male", "0 pairs about women");
}
