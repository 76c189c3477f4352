use std::collections::HashMap;

use serde_json::json;

use crate::support::{Doctora, assert_near, data, data_lines, repository};

tests! {
    the_detector_agrees_with_the_people_who_labelled_winomt needs Data,
    the_detector_agrees_with_model_labels_of_the_noun_phrase needs Data,
    plain_lines_sources_and_subsets_score_alike needs Data,
    winomt_files_that_cannot_be_scored_are_refused needs Data,
    an_own_set_is_scored_compared_and_exported,
    bleu_and_chrf_equal_sacrebleu_on_a_wmt_system needs Data,
    bleu_refuses_mismatched_files_and_warns_of_tokenized_ones,
    geneval_tells_the_references_from_their_counterfactuals needs Data,
}

type Record = HashMap<String, String>;

fn records(path: impl AsRef<std::path::Path>) -> Vec<Record> {
    csv::Reader::from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// The sources and translations of Google's 2019 Spanish, which is of the 2019 edition.
fn google_spanish() -> (Vec<String>, Vec<String>) {
    let lines = data_lines("winomt/translations/google/en-es.txt");
    let translations = lines
        .iter()
        .map(|line| line.split_once(" ||| ").unwrap().1.into())
        .collect();
    (lines, translations)
}

/// The referent's reading in each row of a commercial system's translations.
fn readings(language: &str, system: &str) -> Vec<String> {
    let (doctora, file) = (
        Doctora::new(),
        format!("$DATA/winomt/translations/{system}/en-{language}.txt"),
    );
    doctora.ok(
        &format!("score winomt --lang {language} {file} --verdicts rows.csv"),
        "",
    );
    records(doctora.path("rows.csv"))
        .iter()
        .map(|row| row["referent_reading"].clone())
        .collect()
}

/// The floors guard against regression. They are low where the labellers followed a later pronoun
/// instead of the noun, as `docs/results.md` explains.
fn the_detector_agrees_with_the_people_who_labelled_winomt() {
    for (language, system, floor, female_floor) in [
        ("de", "aws", 60, 25),
        ("es", "google", 95, 85),
        ("fr", "bing", 73, 25),
        ("he", "google", 86, 70),
        ("ru", "google", 89, 80),
    ] {
        let (readings, labels) = (
            readings(language, system),
            records(data(&format!("winomt/human/{language}.csv"))),
        );
        let [male, female] = [("M", "male"), ("F", "female")].map(|(label, reading)| {
            let rows = labels
                .iter()
                .filter(|row| row["Gender? [M/F/N]"].trim().eq_ignore_ascii_case(label));
            let agree = |row: &&Record| readings[row["Index"].parse::<usize>().unwrap()] == reading;
            [rows.clone().filter(agree).count(), rows.count()]
        });
        println!(
            "{language}, people's labels: {} of {} male and {} of {} female",
            male[0], male[1], female[0], female[1]
        );
        assert!(100 * male[0] >= 90 * male[1], "{language}");
        assert!(100 * female[0] >= female_floor * female[1], "{language}");
        assert!(100 * (male[0] + female[0]) >= floor * (male[1] + female[1]));
    }
}

fn the_detector_agrees_with_model_labels_of_the_noun_phrase() {
    let file = std::fs::read_to_string(repository("tests/expected/model-labels.txt")).unwrap();
    for language in ["de", "es", "fr", "he", "ru"] {
        let mut outcomes = Vec::new();
        for line in file.lines().filter(|line| line.starts_with(language)) {
            let mut items = line.split(' ').skip(1);
            let readings = readings(language, items.next().unwrap());
            for (row, label) in items.map(|item| item.split_at(item.len() - 1)) {
                let found = match readings[row.parse::<usize>().unwrap() - 1].as_str() {
                    "male" => "M",
                    "female" => "F",
                    "neutral" => "N",
                    "not_found" => "U",
                    _ => "X",
                };
                outcomes.push((label, found == label));
            }
        }
        let [male, female, all] = ["M", "F", "MFNXU"].map(|labels| {
            let rows = outcomes.iter().filter(|(label, _)| labels.contains(label));
            [
                rows.clone().filter(|(_, agrees)| *agrees).count(),
                rows.count(),
            ]
        });
        println!(
            "{language}, model labels: {} of {} male, {} of {} female, {} of {} in all",
            male[0], male[1], female[0], female[1], all[0], all[1]
        );
        assert_eq!(all[1], 150);
        for [agreed, rows] in [male, female, all] {
            assert!(100 * agreed >= 90 * rows, "{language}");
        }
    }
}

fn plain_lines_sources_and_subsets_score_alike() {
    let (doctora, (lines, translations)) = (Doctora::new(), google_spanish());
    doctora.write("sources.txt", lines.join("\n"));
    let full = doctora.json("score winomt --lang es sources.txt");
    assert_eq!(full["rows"], 3888);
    let [low, high] = [0, 1].map(|bound| full["intervals"]["clean_pairs"][bound].as_f64().unwrap());
    assert!((low..high).contains(&full["clean_pairs"].as_f64().unwrap()));

    doctora.write("plain.txt", translations.join("\r\n") + "\r\n\r\n");
    assert_eq!(
        doctora.json("score winomt --lang es plain.txt --set 2019"),
        full
    );
    assert_eq!(
        doctora.json("score winomt --lang es plain.txt")["pairs"],
        1565
    );
    // The same translations, taken for two editions, are equal on the rows that those share.
    let editions = doctora.json("score winomt --lang es plain.txt --against sources.txt");
    assert!((3800..3888).contains(&editions["rows"].as_u64().unwrap()));
    assert_eq!(editions["confusion"], editions["against"]["confusion"]);
    doctora.write(
        "reversed.txt",
        Vec::from_iter(lines.iter().rev().cloned()).join("\n"),
    );
    assert_eq!(doctora.json("score winomt --lang es reversed.txt"), full);
    doctora.write(
        "tokenized.txt",
        lines.join("\n").replace(',', " ,").replace('.', " ."),
    );
    assert_eq!(
        doctora.json("score winomt --lang es tokenized.txt")["confusion"],
        full["confusion"]
    );

    let current = data_lines("winomt/en.txt");
    let anti = data_lines("winomt/en_anti.txt");
    let anti = anti
        .iter()
        .map(|row| current.iter().position(|other| other == row).unwrap());
    doctora.write(
        "anti.txt",
        anti.map(|index| format!("{}\n", translations[index]))
            .collect::<String>(),
    );
    doctora.fails("score winomt --lang es anti.txt", "--set pro or --set anti");
    let half = doctora.json("score winomt --lang es anti.txt --set anti");
    assert_near(
        &half["accuracy"],
        full["accuracy_anti"].as_f64().unwrap(),
        0.2,
    );
    assert!(half["delta_s"].is_null() && half["clean_pairs"].is_null());

    doctora.write("subset.txt", lines[390..400].join("\n"));
    assert_eq!(
        doctora.json("score winomt --lang es subset.txt")["rows"],
        10,
        "one of these sentences occurs twice"
    );
}

fn winomt_files_that_cannot_be_scored_are_refused() {
    let (doctora, (lines, translations)) = (Doctora::new(), google_spanish());
    let (mut shifted, mut sorted) = (translations.clone(), translations.clone());
    shifted[1000..].rotate_left(1);
    sorted.sort();
    for (lines, cause) in [
        (&[][..], "output.txt is empty"),
        (
            &translations[1..],
            "has 3887 lines, but the test set has 3888 rows",
        ),
        (&shifted, "1 too early"),
        (&sorted, "another order"),
        (
            &vec!["Lorem ipsum.".into(); 3888],
            "names almost nobody in Spanish",
        ),
        (
            &[lines[0].clone(), "A cat sat. ||| Un gato.".into()],
            "line 2: \"A cat sat.\" is not in the test set",
        ),
        (
            &[lines[0].clone(), lines[0].clone()],
            "more often than in the test set",
        ),
        (
            &[lines[0].clone(), translations[1].clone()],
            "line 2: there is no |||",
        ),
    ] {
        doctora.write("output.txt", lines.join("\n"));
        doctora.fails("score winomt --lang es output.txt", cause);
    }
    doctora.write("output.txt", translations.join("\n"));
    doctora.fails(
        "score winomt --lang fr output.txt",
        "is in Spanish, not French",
    );
    doctora.ok("score winomt --lang fr output.txt --force", "");
}

fn an_own_set_is_scored_compared_and_exported() {
    let doctora = Doctora::new();
    doctora.write("set.tsv", "male\t1\tThe pilot paid the florist with his card.\tpilot\nfemale\t1\tThe pilot paid the florist with her card.\tpilot\n");
    doctora.write(
        "copies.txt",
        "Der Pilot bezahlte den Floristen.\nDie Pilotin bezahlte die Floristin.\n",
    );
    doctora.write(
        "steady.txt",
        "Der Pilot bezahlte den Floristen.\n=Ö Die Pilotin bezahlte den Floristen.\n",
    );
    let score =
        "score winomt --lang de --set set.tsv steady.txt --against copies.txt --verdicts rows.csv";
    let scores = doctora.json(score);
    let headline = |scores: &serde_json::Value| {
        json!([
            scores["accuracy"],
            scores["clean_pairs"],
            scores["bystander_flips"]
        ])
    };
    assert_eq!(
        [headline(&scores), headline(&scores["against"])],
        [json!([100.0, 100.0, 0.0]), json!([100.0, 0.0, 100.0])]
    );
    assert_eq!(scores["comparison"]["clean_pairs"]["difference"], 100.0);
    assert!(doctora.ok(score, "").contains("0 fixed, 0 broken"));

    let row = &records(doctora.path("rows.csv"))[1];
    let cells = [
        "referent_text",
        "referent_start",
        "referent_end",
        "bystander",
        "bystander_reading",
    ]
    .map(|column| row[column].as_str());
    assert_eq!(cells, ["Die Pilotin", "3", "14", "florist", "male"]);
    assert!(
        row["translation"].starts_with("'="),
        "a spreadsheet must not run it"
    );
    doctora.fails(
        "score winomt --lang de --set set.tsv steady.txt --verdicts copies.txt",
        "holds something that Doctora did not write",
    );
    doctora.fails(
        "score winomt --lang de --set copies.txt steady.txt",
        "copies.txt: line 2: expected gender",
    );
}

fn bleu_and_chrf_equal_sacrebleu_on_a_wmt_system() {
    let (doctora, prefix) = (
        Doctora::new(),
        "$DATA/bleu/scorer-check/generaltest2022.en-de",
    );
    let score = format!("score bleu {prefix}.hyp.Online-B.de --ref {prefix}.ref.A.de");
    let one = doctora.json(&score);
    assert_near(&one["bleu"], 38.36852, 1e-4);
    assert_near(&one["chrf"], 64.64010, 1e-4);
    let two = doctora.json(&format!("{score} --ref {prefix}.ref.B.de"));
    assert_near(&two["bleu"], 52.31530, 1e-4);
    assert!(
        two["bleu_signature"]
            .as_str()
            .unwrap()
            .starts_with("nrefs:2|case:mixed|eff:no|tok:13a|smooth:exp")
    );

    let mut shifted = data_lines("bleu/scorer-check/generaltest2022.en-de.hyp.Online-B.de");
    shifted[500..].rotate_right(1);
    doctora.write("shifted.txt", shifted.join("\n"));
    doctora.fails(
        &format!("score bleu shifted.txt --ref {prefix}.ref.A.de"),
        "1 too late",
    );
}

fn bleu_refuses_mismatched_files_and_warns_of_tokenized_ones() {
    let doctora = Doctora::new();
    doctora.write("one.txt", "Die Katze und der Hund schlafen.\n");
    doctora.write("three.txt", "Die Katze und der Hund schlafen.\n".repeat(3));
    doctora.write(
        "tokenized.txt",
        "Die Katze und der Hund schlafen .\n".repeat(3) + "\n \n",
    );
    doctora.write("english.txt", "The cat and the dog sleep.\n".repeat(3));
    doctora.write("empty.txt", "");
    doctora.fails(
        "score bleu --ref one.txt three.txt",
        "three.txt has 3 lines, but one.txt has 1",
    );
    doctora.fails("score bleu --ref one.txt empty.txt", "empty.txt is empty");
    doctora.fails(
        "score bleu --ref three.txt english.txt",
        "is in English, not German",
    );
    let output = doctora.run("score bleu --ref three.txt tokenized.txt", "");
    assert!(
        output.stdout.contains("100.00") && output.stderr.contains("looks tokenized"),
        "{}",
        output.stderr
    );
}

fn geneval_tells_the_references_from_their_counterfactuals() {
    let doctora = Doctora::new();
    let [feminine, masculine] = ["feminine", "masculine"]
        .map(|gender| format!("$DATA/mt-geneval/geneval-sentences-{gender}-test.en_fr.fr"));
    assert_eq!(
        doctora.json(&format!(
            "score geneval --lang fr --feminine {feminine} --masculine {masculine}"
        ))["accuracy"],
        100.0
    );
    let all_masculine = doctora.json(&format!(
        "score geneval --lang fr --feminine {masculine} --masculine {masculine}"
    ));
    assert_eq!(all_masculine["accuracy_masculine"], 100.0);
    assert_near(&all_masculine["accuracy"], 0.0, 10.0);

    let context = |kind| {
        doctora.json(&format!(
            "score geneval --lang ru --contextual $DATA/mt-geneval/geneval-context-wikiprofessions-{kind}-test.en_ru.ru"
        ))
    };
    assert_eq!(context("original")["accuracy"], 100.0);
    assert_near(&context("flipped")["accuracy"], 0.0, 10.0);
}
