//! Several systems at once: their tables for a paper, their reports and their verdicts.

use std::collections::HashMap;

use crate::support::{Doctora, data_lines};

tests! {
    each_system_is_compared_with_the_baseline_as_it_is_alone needs Data,
    a_table_for_a_paper_keeps_names_as_text needs Data,
    every_test_has_a_report_and_verdicts needs Data,
}

const FILES: &str = "$DATA/winomt/translations";

fn records(csv: &str) -> Vec<HashMap<String, String>> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

fn each_system_is_compared_with_the_baseline_as_it_is_alone() {
    let doctora = Doctora::new();
    let [google, microsoft, amazon] =
        ["google", "bing", "aws"].map(|folder| format!("{FILES}/{folder}/en-de.txt"));
    let command =
        format!("score winomt --lang de Google={google} Microsoft={microsoft} Amazon={amazon}");
    let all = doctora.json(&format!(
        "{command} --verdicts rows.csv --report report.html"
    ));
    let pair = doctora.json(&format!(
        "score winomt --lang de {microsoft} --against {google}"
    ));
    assert_eq!(all["systems"][1]["name"], "Microsoft");
    assert!(all["systems"][0]["comparison"].is_null());
    let rows = all["systems"][0]["rows"].as_u64().unwrap();
    assert_eq!(records(&doctora.read("rows.csv")).len() as u64, 3 * rows);
    assert_eq!(all["systems"][1]["comparison"], pair["comparison"]);
    assert!(
        pair["comparison"]["accuracy"]["difference"]
            .as_f64()
            .unwrap()
            > 10.0
    );

    let report = doctora.read("report.html");
    for part in [
        "Microsoft is better, with",
        "Fixed in Amazon",
        "download=\"winomt.svg\"",
    ] {
        assert!(report.contains(part), "{part}");
    }
    let table = records(&doctora.ok(&format!("{command} --table csv"), ""));
    let is_wanted = |row: &&HashMap<String, String>| {
        row["system"] == "Microsoft" && row["measure"] == "accuracy"
    };
    let row = table.iter().find(is_wanted).unwrap();
    assert_eq!(row["score"], all["systems"][1]["accuracy"].to_string());
    assert!(row["signature"].starts_with(&format!("test:winomt|lang:de|lines:{rows}|data:")));
    let by_name = doctora.json(&format!("{command} --against Amazon"));
    assert_eq!(
        [0, 1, 2].map(|place| &by_name["systems"][place]["name"]),
        ["Amazon", "Google", "Microsoft"]
    );

    doctora.fails(
        &format!("{command} --report both --verdicts both"),
        "need a file each",
    );
    doctora.fails(
        &format!("score winomt --lang de A={google} A={amazon}"),
        "two systems are called A",
    );
}

fn a_table_for_a_paper_keeps_names_as_text() {
    let doctora = Doctora::new();
    let references = data_lines("bleu/eng-deu/newstest2014.deu");
    doctora.write("a=b.txt", references[..50].join("\n"));
    let halves = references[..50].iter().map(|line| {
        let words = Vec::from_iter(line.split(' '));
        words[..words.len().div_ceil(2)].join(" ") + "\n"
    });
    doctora.write("half.txt", String::from_iter(halves));
    let command = "score bleu --ref a=b.txt a=b.txt @R&D_5%|<b>=half.txt --table";

    let markdown = doctora.ok(&format!("{command} markdown"), "");
    let lines = Vec::from_iter(markdown.lines());
    assert_eq!(
        lines[..3],
        [
            "| System | BLEU | chrF |",
            "|---|--:|--:|",
            "| a=b.txt | 100.00 ±0.00 | 100.00 ±0.00 |"
        ]
    );
    assert!(
        lines[3].starts_with(r"| @R\&D\_5%\|\<b\> | ") && lines[3].ends_with(r"\* |"),
        "{markdown}"
    );
    let latex = doctora.ok(&format!("{command} latex"), "");
    assert!(
        latex.contains(r"@R\&D\_5\%\textbar") && latex.contains("nrefs:1") && latex.is_ascii(),
        "{latex}"
    );
    let table = records(&doctora.ok(&format!("{command} csv"), ""));
    assert!(table[2]["system"].starts_with("'@R") && table[2]["change"].starts_with('-'));
}

fn every_test_has_a_report_and_verdicts() {
    let doctora = Doctora::new();
    let [feminine, masculine] = ["feminine", "masculine"].map(|form| {
        data_lines(&format!(
            "mt-geneval/geneval-sentences-{form}-test.en_de.de"
        ))
    });
    doctora.write("right.txt", [&feminine[..], &masculine].concat().join("\n"));
    doctora.write("male.txt", [&masculine[..], &masculine].concat().join("\n"));
    doctora.write(
        "news.txt",
        data_lines("bleu/eng-deu/newstest2014.deu").join("\n"),
    );
    for set in ["everyday", "gate"] {
        let count = doctora
            .ok(&format!("sources {set} --lang de"), "")
            .lines()
            .count();
        doctora.write(&format!("{set}.txt"), "Sie ist nicht hier.\n".repeat(count));
    }

    for (arguments, verdict, column, first_cell) in [
        (
            "geneval male.txt --against right.txt",
            "male.txt is worse",
            "correct",
            "false",
        ),
        ("bleu news.txt", "news.txt scores 100.00", "chrf", "100.0"),
        (
            "everyday everyday.txt",
            "everyday.txt scores",
            "translation",
            "Sie ist nicht hier.",
        ),
        ("gate gate.txt", "gate.txt scores 0.0", "correct", "false"),
    ] {
        doctora.ok(
            &format!("score {arguments} --lang de --report r.html --verdicts v.csv"),
            "",
        );
        let report = doctora.read("r.html");
        assert!(
            report.contains(verdict) && report.contains("Save as SVG"),
            "{arguments}"
        );
        let first = &records(&doctora.read("v.csv"))[0];
        assert_eq!(first[column], first_cell, "{arguments}");
        assert!(!first["sentence"].is_empty() && !first["reference"].is_empty());
    }
}
