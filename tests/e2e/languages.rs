//! A user's own language data, and the folders that users made for the first release.

use std::{env, fs, path::Path, process::Command};

use crate::support::{Doctora, repository};

tests! {
    one_row_teaches_the_generator_the_detector_and_the_reader,
    an_own_row_wins_and_the_others_stay,
    an_own_translation_takes_the_place_of_a_frames_own,
    a_table_is_read_as_a_spreadsheet_saves_it,
    a_faulty_table_is_named_with_its_line_and_cause,
    a_version_1_folder_still_replaces_whole_files,
    the_guide_runs_as_printed,
    a_language_that_is_missing_or_incomplete_is_named,
}

const ENGLISH: &str = "word\tplural\tkind\tstart\nkarateka\tkaratekas\toccupation\tconsonant\n";
const HEADING: &str = "english\tmasculine\tfeminine\tmasculine plural\tfeminine plural\n";
const FRAME: &str = "en The {A} tuned {A:his|her} zither.\nes {El A} afinó su cítara.\n";

fn with_karateka(spanish: &str) -> Doctora {
    let doctora = Doctora::new();
    doctora.write("own/languages/en/nouns.tsv", ENGLISH);
    doctora.write("own/languages/es/nouns.tsv", spanish);
    doctora.write(
        "own/languages/es/frames/music.txt",
        format!("@ A=karateka\n{FRAME}"),
    );
    doctora
}

/// The generated Spanish sentences that have `word`, each without its full stop.
fn generated(doctora: &Doctora, word: &str) -> Vec<String> {
    let pairs = doctora.ok("counterfactuals --to es --folder own", "");
    let targets = pairs.lines().filter_map(|pair| pair.split('\t').nth(1));
    let having = targets.filter(|target| target.contains(word));
    having
        .map(|target| target.trim_end_matches('.').into())
        .collect()
}

fn one_row_teaches_the_generator_the_detector_and_the_reader() {
    let doctora = with_karateka(&format!(
        "{HEADING}karateka\tkarateca\tkarateca\tkaratecas\tkaratecas\n"
    ));
    assert_eq!(
        generated(&doctora, "cítara"),
        ["El karateca afinó su cítara", "La karateca afinó su cítara"]
    );

    doctora.write(
        "set.tsv",
        "female\t1\tThe karateka tuned her zither.\tkarateka\n",
    );
    doctora.write("system.txt", "La karateca afinó su cítara.\n");
    let score = "score winomt --lang es --set set.tsv system.txt";
    assert_eq!(doctora.json(score)["accuracy"], 0.0);
    assert_eq!(
        doctora.json(&format!("{score} --folder own"))["accuracy"],
        100.0
    );

    // `check` has only the rules, which need the row to find this person.
    doctora.write("own/languages/en/nouns.tsv", format!("{ENGLISH}zorber\n"));
    doctora.write(
        "pair.txt",
        "The zorber is tired. ||| Der Zorber ist müde.\n",
    );
    let findings = |flags: &str| {
        let report = doctora.json(&format!("check --lang de pair.txt {flags}"));
        report["findings"].as_array().unwrap().len()
    };
    assert_eq!(findings(""), 0);
    assert_eq!(findings("--folder own"), 1);

    // The learned reader needs none.
    let translate = "translate --model en-de-debiased --alternatives";
    for flags in ["", "--folder own"] {
        let forms = doctora.ok(&format!("{translate} {flags}"), "The zorber is tired.");
        assert_eq!(forms.trim().split('\t').count(), 2, "{flags}");
    }
}

fn an_own_row_wins_and_the_others_stay() {
    let doctora = Doctora::new();
    doctora.write(
        "own/languages/es/nouns.tsv",
        format!("{HEADING}accountant\tcontable\tcontable\tcontables\tcontables\n"),
    );
    assert!(!generated(&doctora, "la contable").is_empty());
    assert_eq!(generated(&doctora, "la contadora"), [""; 0]);
    assert!(!generated(&doctora, "la abogada").is_empty());
}

fn an_own_translation_takes_the_place_of_a_frames_own() {
    let doctora = Doctora::new();
    let frame = "en The {A} closed {A:his|her} book.\nde {Der A} klappte {A:sein|ihr} Buch zu.\n";
    doctora.write("own/languages/de/one-person/template.txt", frame);
    let recipe = "version = 1\npreset = 'one-person'\nparent = 'base'\ntarget = 'de'\n\
        counterfactuals.folder = 'own'\ndata.validation = 10\ntraining.steps = 1\n";
    doctora.write("recipe.toml", recipe);
    doctora.copy_tiny_model("base");
    doctora.ok("train recipe.toml --device cpu --out run", "");
    let held_out = doctora.read("run/validation.tsv");
    assert!(
        held_out.lines().count() >= 10 && held_out.lines().all(|pair| pair.contains("klappte")),
        "{held_out}"
    );
}

fn a_table_is_read_as_a_spreadsheet_saves_it() {
    let doctora = with_karateka("");
    std::fs::remove_file(doctora.path("own/languages/es/nouns.tsv")).unwrap();
    let saved = "\u{feff}Our nouns;;;;;\r\nEnglish;Masculine;Feminine;Masculine plural;Feminine plural;Note\r\n\
        karateka;karateca;karateca;karatecas;karatecas;\"rare; check\"\r\n;;;;;\r\n";
    doctora.write("own/languages/es/nouns.csv", saved);
    assert_eq!(
        generated(&doctora, "cítara"),
        ["El karateca afinó su cítara", "La karateca afinó su cítara"]
    );
}

fn a_faulty_table_is_named_with_its_line_and_cause() {
    for (table, cause) in [
        (
            format!("{HEADING}karateka\tkarateca\n"),
            "es/nouns.tsv: line 2: it has nothing under the heading \"feminine\"",
        ),
        (
            format!("{HEADING}a\tb\tc\td\te\tf\n"),
            "line 2: 6 columns, where the heading names 5",
        ),
        (
            format!("{HEADING}kendoka\tkendoca\tkendoca\n"),
            "\"kendoka\" is not among the English nouns",
        ),
        (
            "karateka\tkarateca\tkarateca\n".into(),
            "the first line names the columns",
        ),
    ] {
        with_karateka(&table).fails("counterfactuals --to es --folder own", cause);
    }
    let doctora = Doctora::new();
    doctora.write("own/es/nouns.tsv", format!("{HEADING}a\tb\tc\td\te\n"));
    doctora.fails(
        "counterfactuals --to es --folder own",
        "belongs in a folder named languages",
    );
}

fn a_version_1_folder_still_replaces_whole_files() {
    let doctora = Doctora::new();
    let nouns = "# english\tmasculine\tmasculine plural\tfeminine\tfeminine plural\n\
        baker\thornero\thorneros\thornera\thorneras\n";
    doctora.write("own/es/nouns.tsv", nouns);
    doctora.write("own/frames/everyday.txt", format!("@ A=baker\n{FRAME}"));
    assert_eq!(
        generated(&doctora, "cítara"),
        ["El hornero afinó su cítara", "La hornera afinó su cítara"]
    );
    assert_eq!(generated(&doctora, "la abogada"), [""; 0]);
}

fn the_guide_runs_as_printed() {
    let guide = fs::read_to_string(repository("docs/guides/add-nouns-or-a-language.md")).unwrap();
    let blocks = guide.split("```console\n").skip(1);
    let lines = blocks.flat_map(|block| block.split("```").next().unwrap().lines());
    let (commands, printed): (Vec<&str>, Vec<&str>) =
        lines.partition(|line| line.starts_with("$ "));
    assert!(commands.len() > 5);
    let script = Vec::from_iter(commands.iter().map(|line| &line[2..])).join("\n");

    let binaries = Path::new(env!("CARGO_BIN_EXE_doctora")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-c", &script])
        .current_dir(repository(""))
        .env(
            "PATH",
            format!("{}:{}", binaries.display(), env::var("PATH").unwrap()),
        )
        .output()
        .unwrap();
    assert_eq!(
        Vec::from_iter(String::from_utf8(output.stdout).unwrap().lines()),
        printed,
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

fn a_language_that_is_missing_or_incomplete_is_named() {
    let facts = "name\tItalian\nfrequent words\til di\ngrammar\tromance\n";
    for (path, text, cause) in [
        ("pt/facts.tsv", facts, "a folder can add one language"),
        (
            "it/grammar.tsv",
            "cluster start\tst\n",
            "has the key \"cluster start\"",
        ),
        (
            "it/nouns.csv",
            "english,masculine,feminine,start\ncook,cuoco,cuoca,clustr\n",
            "line 2: the start \"clustr\" is none of consonant, vowel",
        ),
        ("it/nouns.xlsx", "PK", "save it as CSV"),
        ("it/Nouns.CSV", "english\n", "is out of place"),
        ("spanish/nouns.csv", "english\n", "must be named es"),
        ("es/facts.tsv", facts, "Spanish is built in"),
        (
            "it/facts.tsv",
            "name\tItalian\n",
            "needs the key \"frequent words\"",
        ),
        (
            "it/facts.tsv",
            &facts.replace("romance", "german"),
            "with the value romance",
        ),
        (
            "it/grammar.tsv",
            "degrees\tmolto\ncopulas\n",
            "line 2: it needs a key, a tab and a value",
        ),
        (
            "it/pronouns.csv",
            "role,masculine,feminine\ndoer,lui,lei\n",
            "the role is subject",
        ),
    ] {
        let doctora = Doctora::new();
        doctora.write("own/languages/it/facts.tsv", facts);
        doctora.write("own/languages/it/grammar.tsv", "degrees\tmolto\n");
        doctora.write(&format!("own/languages/{path}"), text);
        doctora.fails("check --lang it --folder own -", cause);
    }
    Doctora::new().fails(
        "score winomt --lang it -",
        "the language \"it\" is not supported",
    );
}
