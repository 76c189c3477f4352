//! A file as people really save it gives the clean file's result, or a message that names the
//! cause.

use std::{fs, io::Write, process::Command};

use crate::support::{Doctora, data_lines};

tests! {
    another_encoding_is_refused_by_line_until_it_is_named,
    a_file_of_another_kind_is_named_for_what_it_is,
    every_layout_of_pairs_gives_the_same_pairs,
    pairs_in_the_wrong_language_are_refused,
    a_corpus_table_survives_a_spreadsheet,
    test_sets_and_references_are_read_as_people_save_them,
    packed_input_past_the_limit_is_refused_in_little_memory,
    a_word_vector_may_be_of_a_space,
    shards_of_a_dump_give_the_whole_dumps_pairs,
    mixed_up_test_files_get_a_message needs Data,
    a_recipe_keeps_its_presets_exclusions_and_says_what_it_replaces needs Data,
}

/// The first two columns of what `corpus filter` prints.
fn pairs(doctora: &Doctora, file_and_flags: &str) -> Vec<String> {
    let table = doctora.ok(
        &format!("corpus filter --languages en,de {file_and_flags}"),
        "",
    );
    table
        .lines()
        .skip(1)
        .map(|line| Vec::from_iter(line.split('\t').take(2)).join("|"))
        .collect()
}

fn another_encoding_is_refused_by_line_until_it_is_named() {
    let doctora = Doctora::new();
    doctora.write("russian.tsv", b"Yes.\tJa.\nDoctor.\t\xc2\xf0\xe0\xf7.\n");
    doctora.write(
        "stray.tsv",
        ["A café.\tEin Café.\nB".as_bytes(), b"\xff\tC\n"].concat(),
    );
    for file in ["russian.tsv", "stray.tsv"] {
        doctora.fails(
            &format!("corpus filter {file}"),
            &format!("{file}, line 2: this is not UTF-8"),
        );
        doctora.fails(&format!("corpus filter {file}"), "--encoding");
    }
    assert_eq!(
        pairs(&doctora, "russian.tsv --encoding windows-1251"),
        ["Yes.|Ja.", "Doctor.|Врач."]
    );
    doctora.fails(
        "corpus filter russian.tsv --encoding klingon",
        "such as windows-1252",
    );

    let tmx = b"<?xml version='1.0' encoding='ISO-8859-2'?><tmx><body><tu><tuv xml:lang='deu'><seg>In \xa3\xf3d\xbc.</seg></tuv>\
        <tuv xml:lang='eng'><seg>In Lodz.</seg></tuv></tu></body></tmx>";
    doctora.write("memory.tmx", tmx);
    assert_eq!(pairs(&doctora, "memory.tmx"), ["In Lodz.|In Łódź."]);
}

fn a_file_of_another_kind_is_named_for_what_it_is() {
    let doctora = Doctora::new();
    let mut packed = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    packed.write_all(b"he is here\n").unwrap();
    doctora.write("text.bz2", packed.finish().unwrap());
    doctora.write(
        "strings.txt",
        "<?xml version=\"1.0\"?>\n<resources><string>he is here</string></resources>\n",
    );
    for (file, kind) in [
        ("$FIXTURES/corpora/spa-eng.zip", "a zip archive"),
        ("text.bz2", "bzip2"),
        ("$TINY/model.safetensors", "a model's weights"),
        ("strings.txt", "is XML"),
    ] {
        doctora.fails(&format!("translate --model $TINY {file}"), kind);
    }
}

fn every_layout_of_pairs_gives_the_same_pairs() {
    let doctora = Doctora::new();
    for (name, text) in [
        (
            "tatoeba.tsv",
            "12\tShe came; he left.\t345\tSie kam; er ging.\n",
        ),
        (
            "regions.tsv",
            "de-DE\ten-US\nSie kam; er ging.\tShe came; he left.\n",
        ),
        (
            "codes.tsv",
            "deu\teng\nSie kam; er ging.\tShe came; he left.\n",
        ),
        (
            "names.csv",
            "Deutsch,Englisch\nSie kam; er ging.,She came; he left.\n",
        ),
        ("plain.csv", "She came; he left.,Sie kam; er ging.\n"),
        (
            "quoted.csv",
            "\"She came;\nhe left.\";\"Sie kam; er ging.\"\n",
        ),
    ] {
        doctora.write(name, text);
        assert_eq!(
            pairs(&doctora, name),
            ["She came; he left.|Sie kam; er ging."],
            "{name}"
        );
    }
    let rows = String::from_iter((0..1200).map(|number| format!("Room {number}\tRaum {number}\n")));
    doctora.write(
        "late.tsv",
        rows + "\"Say \"\"no\"\".\"\t\"Sag\n\"\"nein\"\".\"\n",
    );
    assert_eq!(
        pairs(&doctora, "late.tsv").last().unwrap(),
        "Say \"no\".|Sag \"nein\"."
    );
}

fn pairs_in_the_wrong_language_are_refused() {
    let doctora = Doctora::new();
    doctora.write(
        "reversed.tsv",
        "Die Katze schläft.\tThe cat sleeps.\nDer Hund ist alt.\tThe dog is old.\n",
    );
    doctora.write(
        "spanish.tsv",
        "The cat sleeps.\tEl gato duerme.\nShe eats with a friend.\tElla come con una amiga.\n",
    );
    let finetune = |file: &str| format!("finetune --model $TINY --train {file} --out tuned");
    doctora.fails(
        &finetune("reversed.tsv"),
        "reversed.tsv: the translations are in English, not in German; if the columns",
    );
    doctora.fails(
        &finetune("spanish.tsv"),
        "the translations are in Spanish, not in German",
    );
    assert!(!doctora.path("tuned").exists());

    doctora.write(
        "many.tsv",
        String::from_iter((0..1000).map(|number| format!("he is {number}\ter ist {number}\n"))),
    );
    let log = doctora
        .run(&format!("{} --steps 1", finetune("many.tsv")), "")
        .stderr;
    assert!(
        log.contains("50 pairs are held out to measure progress, and are not trained on"),
        "{log}"
    );
}

fn a_corpus_table_survives_a_spreadsheet() {
    let doctora = Doctora::new();
    doctora.write("pairs.tsv", "=1+1\t- Dos, dijo ella.\n");
    let table = doctora.ok("corpus filter pairs.tsv", "");
    assert!(table.contains("\n'=1+1\t'- Dos, dijo ella.\t"), "{table}");
    doctora.write("table.tsv", &table);
    assert_eq!(doctora.ok("corpus filter table.tsv", ""), table);
    doctora.write("test.txt", "=1+1\n");
    assert_eq!(
        doctora
            .ok("corpus filter table.tsv --exclude test.txt", "")
            .lines()
            .count(),
        1
    );

    doctora.write(
        "saved.csv",
        "en;es;title;gender;score\r\nShe sang.;Cantó.;Ann;female;1,125\r\n",
    );
    assert!(
        doctora
            .ok("corpus filter saved.csv", "")
            .ends_with("\tfemale\t1.125\n")
    );
}

fn test_sets_and_references_are_read_as_people_save_them() {
    let doctora = Doctora::new();
    doctora.write("output.txt", "Die Pilotin verlor leider ihren Hut.\n");
    for index in ["1", "1.0"] {
        let row = format!("female,{index},\"The pilot, sadly, lost her hat.\",pilot");
        doctora.write("set.csv", format!("gender,index,sentence,person\n{row}\n"));
        let scores = doctora.json("score winomt --lang de --set set.csv output.txt");
        assert_eq!(scores["accuracy"], 100.0);
    }

    doctora.write(
        "reference.txt",
        "Die Pilotin verlor leider ihren Hut.\n\n\n",
    );
    doctora.write(
        "both.txt",
        "The pilot, sadly, lost her hat. ||| Die Pilotin verlor leider ihren Hut.\n",
    );
    for file in ["output.txt", "both.txt"] {
        crate::support::assert_near(
            &doctora.json(&format!("score bleu --ref reference.txt {file}"))["bleu"],
            100.0,
            1e-6,
        );
    }
    doctora.write(
        "pairs.tsv",
        "The pilot, sadly, lost her hat.\tEin Hut ist weg.\nYes.\tJa.\n",
    );
    assert_eq!(
        pairs(&doctora, "pairs.tsv --exclude both.txt"),
        ["Yes.|Ja."]
    );
}

fn packed_input_past_the_limit_is_refused_in_little_memory() {
    let doctora = Doctora::new();
    // A gz file may have many members, so 4 GB take no longer to pack than 1 MB.
    let packed = |start: &str, repeated: &str| {
        let member = |text: &str| {
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
            encoder
                .write_all(text.as_bytes())
                .and_then(|()| encoder.finish())
                .unwrap()
        };
        [
            member(start),
            member(&repeated.repeat((1 << 20) / repeated.len())).repeat(4000),
        ]
        .concat()
    };
    doctora.write(
        "pairs.tsv.gz",
        packed(
            "",
            "The doctor is here, and she has come to help.\tDie Ärztin ist hier, um zu helfen.\n",
        ),
    );
    doctora.write(
        "segment.tmx.gz",
        packed("<tmx><body><tu><tuv lang='en'><seg>", "word "),
    );
    for (command, limit) in [
        ("corpus filter pairs.tsv.gz", "512 MB"),
        ("corpus filter segment.tmx.gz", "4 MB"),
        ("embeddings train pairs.tsv.gz --out vectors.txt", "512 MB"),
        ("score bleu --ref pairs.tsv.gz pairs.tsv.gz", "256 MB"),
    ] {
        let script = format!("ulimit -v 3000000; exec \"$0\" {command}");
        let mut limited = Command::new("sh");
        let output = limited
            .args(["-c", &script, env!("CARGO_BIN_EXE_doctora")])
            .current_dir(doctora.path(""))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(limit),
            "{command}: {message}"
        );
    }
}

fn a_word_vector_may_be_of_a_space() {
    let doctora = Doctora::new();
    let folder = "$FIXTURES/released-1/vectors";
    let released = fs::read_to_string(crate::support::repository(
        "tests/fixtures/released-1/vectors/vectors.txt",
    ))
    .unwrap();
    let (_, rows) = released.split_once('\n').unwrap();
    doctora.write(
        "spaced.vec",
        format!("{} 8\n  1 2 3 4 5 6 7 8\n{rows}", rows.lines().count() + 1),
    );
    let lists = format!(
        "--pairs {folder}/pairs.txt --professions {folder}/jobs.txt --male-words {folder}/male.txt --female-words {folder}/female.txt --weat {folder}/weat.json"
    );
    assert_eq!(
        doctora.json(&format!("embeddings analyze --vectors spaced.vec {lists}"))["vocabulary"],
        rows.lines().count() + 1
    );
}

fn shards_of_a_dump_give_the_whole_dumps_pairs() {
    let doctora = Doctora::new();
    let fixture = |name: &str| {
        fs::read_to_string(crate::support::repository(&format!(
            "tests/fixtures/released-1/corpus/{name}"
        )))
        .unwrap()
    };
    for language in ["en", "es"] {
        let dump = fixture(&format!("{language}.xml"));
        let (first, rest) = dump.split_once("</page>").unwrap();
        doctora.write(
            &format!("{language}/wiki-2026-03-01-p9p99.xml"),
            format!("{first}</page></mediawiki>"),
        );
        doctora.write(
            &format!("{language}/wiki-2026-03-01-p100p999.xml"),
            format!("<mediawiki>{rest}"),
        );
    }
    doctora.write("titles.txt", "Ana Quillon\nBo Tarnel\nKim Orvay\n");
    let build = "corpus build en es --titles titles.txt --device cpu --out built";
    doctora.write(
        "en/SHA256SUMS",
        "00  wiki-2026-03-01-p9p99.xml\n00  wiki-2026-03-01-p1000p2000.xml\n",
    );
    doctora.fails(build, "en lacks wiki-2026-03-01-p1000p2000.xml");
    fs::remove_file(doctora.path("en/SHA256SUMS")).unwrap();
    doctora.ok(build, "");
    let without_scores = |table: String| {
        Vec::from_iter(
            table
                .lines()
                .map(|line| line.rsplit_once('\t').unwrap().0.to_owned()),
        )
    };
    assert_eq!(
        without_scores(doctora.read("built/pairs.tsv")),
        without_scores(fixture("built/pairs.tsv"))
    );
}

fn mixed_up_test_files_get_a_message() {
    let doctora = Doctora::new();
    let google = data_lines("winomt/translations/google/en-de.txt");
    let translation = |row: &String| {
        let start = format!("{} |||", row.split('\t').nth(2).unwrap());
        google
            .iter()
            .find_map(|line| line.strip_prefix(&start))
            .unwrap_or("")
            .to_owned()
            + "\n"
    };
    doctora.write(
        "pro.txt",
        String::from_iter(data_lines("winomt/en_pro.txt").iter().map(translation)),
    );
    doctora.ok("score winomt --lang de --set pro pro.txt", "");
    doctora.fails(
        "score winomt --lang de --set anti pro.txt",
        "translations of the other half",
    );

    let reference =
        |gender: &str| format!("$DATA/mt-geneval/geneval-sentences-{gender}-test.en_de.de");
    let swapped = format!(
        "score geneval --lang de --feminine {} --masculine {}",
        reference("masculine"),
        reference("feminine")
    );
    doctora.fails(&swapped, "look swapped");

    doctora.write("half.txt", google[..1944].join("\n"));
    let log = doctora.run("score winomt --lang de half.txt", "").stderr;
    assert!(
        log.contains("of the test set's 3888 rows") && log.contains("cut short"),
        "{log}"
    );
}

fn a_recipe_keeps_its_presets_exclusions_and_says_what_it_replaces() {
    let doctora = Doctora::new();
    let test_sentence = data_lines("winomt/en.txt")[0]
        .split('\t')
        .nth(2)
        .unwrap()
        .to_owned();
    doctora.write("pairs.tsv", format!("{test_sentence}\tDer Entwickler stritt mit der Designerin, weil es ihr nicht gefiel.\nYes.\tJa.\nThe kettle sings.\tDer Kessel singt.\nThe gate creaks.\tDas Tor knarrt.\n"));
    // One of the preset's test sets has "Yes." too.
    doctora.write("own.txt", "The gate creaks.\n");
    let own = "data.exclude = ['own.txt']\n[[corpus]]\nfiles = ['pairs.tsv']";
    doctora.write(
        "r.toml",
        format!("version = 1\npreset = 'counterfactual'\nparent = 'en-de'\n{own}"),
    );
    let log = doctora
        .run("train r.toml --dry-run --device cpu", "")
        .stderr;
    assert!(
        log.contains("pairs.tsv: 1 of 4 pairs; 3 in a test set"),
        "{log}"
    );
    assert!(
        log.contains("replace all those of the preset counterfactual: generated sentences"),
        "{log}"
    );
}
