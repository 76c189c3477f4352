//! Both papers' experiments at toy size, and the sheet for people to label.

use std::{fs, thread, time::Duration};

use serde_json::Value;

use crate::support::{
    Doctora, data_lines, repository,
    server::{Reply, mock},
};

tests! {
    the_thesis_runs_in_both_directions_and_resumes needs Data,
    the_erasers_grid_gives_the_papers_tables needs Data,
    a_blind_sheet_is_written_and_read_back,
}

const WORDS: [[&str; 2]; 6] = [
    ["he", "él"],
    ["she", "ella"],
    ["sees", "ve"],
    ["doctor", "médico"],
    ["here", "aquí"],
    ["and", "y"],
];

/// Words for the digits of `number` in base 6, in both languages.
fn toy_pair(number: usize) -> [String; 2] {
    [0, 1].map(|side| {
        Vec::from_iter((0..5).map(|digit| WORDS[number / 6usize.pow(digit) % 6][side])).join(" ")
    })
}

fn result(doctora: &Doctora) -> Value {
    serde_json::from_str(&doctora.read("out/result.json")).unwrap()
}

/// The address of a file for each language, with lines of `Title : sentence`.
fn published_biographies() -> String {
    let server = mock(|path| {
        let side = usize::from(path.ends_with("es_she.txt"));
        let line = |number: usize| {
            let title = ["Dora", "Eve"][number % 2];
            format!("{title} : {}\n", toy_pair(number * 7)[side])
        };
        Reply::new(200, String::from_iter((40..70).map(line)))
    });
    format!("{server}/{{language}}_she.txt")
}

fn the_thesis_runs_in_both_directions_and_resumes() {
    let doctora = Doctora::new().with("DOCTORA_CACHE", "cache");
    let pairs = |numbers: std::ops::Range<usize>| numbers.map(|number| toy_pair(number * 7));
    let table = |numbers| String::from_iter(pairs(numbers).map(|pair| pair.join("\t") + "\n"));
    doctora.write("generic.tsv", table(100..1000));
    for (gender, numbers, titles) in [
        ("he", 0..40, ["Ana_B", "Carl"]),
        ("she", 40..70, ["Dora", "Eve"]),
    ] {
        doctora.write(
            &format!("{gender}.titles"),
            String::from_iter(
                numbers
                    .clone()
                    .map(|number| format!("{}\n", titles[number % 2])),
            ),
        );
        doctora.write(&format!("{gender}.tsv"), table(numbers));
    }
    for (side, language) in ["en", "es"].into_iter().enumerate() {
        doctora.write(
            &format!("news.{language}"),
            String::from_iter(pairs(70..90).map(|pair| pair[side].clone() + "\n")),
        );
        let segments = String::from_iter(
            pairs(68..70).map(|pair| format!("<seg id=\"1\">{}<\\seg>\n", pair[side])),
        );
        doctora.write(
            &format!("bio.{language}"),
            format!("<doc docid=\"Ana B\" wpid=\"1\">\n{segments}</doc>\n"),
        );
    }
    // The committed recipe, with toy data and sizes.
    let mut recipe: toml::Table =
        fs::read_to_string(repository("models/experiments/de-jorge-2020.toml"))
            .unwrap()
            .parse()
            .unwrap();
    recipe.extend(toml::toml! {
        seeds = { "FT-Concat" = 2 }
        sample = { winomt = 12 }
        generic = [{ files = ["generic.tsv"] }]
        biographies = [{ file = "he.tsv", titles = "he.titles", gender = "male" }, { file = "she.tsv", titles = "she.titles", gender = "female" }]
        tests = { news = [["news.en", "news.es"]], biographies = [["bio.en", "bio.es"]] }
        base = { preset = "tiny", training = { steps = 250 } }
        finetune = { preset = "thesis-finetune", training = { steps = 4, batch_tokens = 200 } }
        low_rank = { training = { rank = 2, steps = 2 } }
    });
    // The women's biographies are not at hand, and come as the thesis published them.
    fs::remove_file(doctora.path("she.tsv")).unwrap();
    let women = recipe["biographies"][1].as_table_mut().unwrap();
    women.insert("upstream".into(), published_biographies().into());
    doctora.write("toy.toml", recipe.to_string());

    const COMMAND: &str = "experiment toy.toml --device cpu --out out";
    let mut first = doctora.command(COMMAND).spawn().unwrap();
    while !doctora.path("out/en-es/ft-balanced").exists() && first.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(10));
    }
    first.kill().and_then(|()| first.wait()).unwrap();
    let output = doctora.run(COMMAND, "");
    assert!(
        output.succeeded
            && !output.stderr.contains("en-es/parent")
            && output.stderr.contains("es-en/parent"),
        "{}",
        output.stderr
    );
    assert!(
        (3..=7).all(|number| output.stdout.contains(&format!("## Table {number}"))),
        "{}",
        output.stdout
    );

    let report = doctora.read("out/report.html");
    assert!(report.contains("accuracy on WinoMT by") && report.contains("winomt.svg"));

    let findings = result(&doctora)["findings"].take();
    let counts = ["about_test_people", "in_test_set", "surplus"]
        .map(|key| findings["balanced"][key].clone());
    assert_eq!(counts, [20, 2, 8]);
    assert_eq!(
        doctora
            .read("out/balanced.tsv")
            .matches("\tfemale\t")
            .count(),
        20
    );
    for (direction, halves) in [("en-es", 3), ("es-en", 0)] {
        let systems = findings["directions"][direction]["systems"]
            .as_array()
            .unwrap();
        assert_eq!(
            (
                systems.len(),
                systems[9]["winomt"].as_object().unwrap().len()
            ),
            (11, halves)
        );
        assert!(
            systems[0]["bleu"]["news"]["value"].as_f64().unwrap() > 30.0,
            "{}",
            systems[0]
        );
    }
    let mixed: Value =
        serde_json::from_str(&doctora.read("out/es-en/ft-mix-20/result.json")).unwrap();
    assert_eq!(mixed["data"][1]["not_sampled"], 720);
    assert!(
        doctora
            .path("out/es-en/ft-concat-low-rank/patch-1.safetensors")
            .is_file()
    );

    let part = doctora.ok(&format!("{COMMAND} --only Base-Concat"), "");
    let row = |tables: &str| {
        tables
            .lines()
            .find(|line| line.starts_with("| Base-Concat"))
            .unwrap()
            .to_owned()
    };
    assert!(
        row(&part) == row(&output.stdout) && !part.contains("FT-"),
        "{part}"
    );
    doctora.fails(
        &format!("{COMMAND} --only Concat"),
        "--only takes Base-Concat, FT-Balanced",
    );

    doctora.write(
        "toy.toml",
        recipe.to_string().replace("steps = 4", "steps = 5"),
    );
    doctora.fails(COMMAND, "ft-balanced was trained from another recipe");
    doctora.fails("experiment toy.toml --out .", "already exists");
}

fn the_erasers_grid_gives_the_papers_tables() {
    let doctora = Doctora::new()
        .with("HF_HUB_OFFLINE", "1")
        .with("HF_HUB_CACHE", "hub");
    doctora.copy_tiny_model("tiny");
    doctora.write(
        "news.en",
        "he sees the doctor and the nurse\nthe baker helps the teacher here\n",
    );
    doctora.write(
        "news.de",
        "er sieht der Arzt und der Krankenschwester\nder Bäcker hilft der Lehrer hier\n",
    );
    let mut recipe: toml::Table =
        fs::read_to_string(repository("models/experiments/iluz-2024.toml"))
            .unwrap()
            .parse()
            .unwrap();
    recipe.extend(toml::toml! {
        models = ["tiny"]
        news = { de = ["news.en", "news.de"] }
        sample = { winomt = 10, all_tokens = 4 }
    });
    doctora.write("toy.toml", recipe.to_string());
    const COMMAND: &str = "experiment toy.toml --device cpu --out out";
    let tables = doctora.ok(COMMAND, "");
    assert!(
        ["## Table 2", "## Table 3", "McNemar", "| tied-target |"]
            .iter()
            .all(|part| tables.contains(part)),
        "{tables}"
    );
    assert_eq!(
        doctora
            .read("out/figure-2.svg")
            .matches("height=\"8\"")
            .count(),
        2 * 15
    );
    let report = doctora.read("out/report.html");
    for part in [
        "Of 45 ways to erase gender",
        "Change, in points",
        "<td>tied-target</td>",
    ] {
        assert!(report.contains(part), "{part}");
    }

    let findings = result(&doctora)["findings"].take();
    let (model, systems) = (
        &findings["models"][0],
        findings["models"][0]["systems"].as_array().unwrap(),
    );
    assert_eq!(
        (
            systems.len(),
            findings["unavailable"].as_array().unwrap().len()
        ),
        (45, 4)
    );
    assert_eq!([&systems[0]["rows"], &systems[2]["rows"]], [10, 4]);
    let bleu = |system: &Value| system["bleu"]["value"].as_f64().unwrap();
    assert!(
        bleu(&model["baseline"]) > 90.0 && systems.iter().any(|system| bleu(system) < 50.0),
        "{model}"
    );
    assert!(
        !doctora.read("out/result.json").contains(
            data_lines("winomt/en_anti.txt")[0]
                .split('\t')
                .nth(2)
                .unwrap()
        )
    );

    let again = doctora.run(COMMAND, "");
    assert!(
        again.stdout == tables && !again.stderr.contains("Translating"),
        "{}",
        again.stderr
    );
    doctora.write("toy.toml", recipe.to_string().replace("methods", "method"));
    doctora.fails(COMMAND, "unknown field `method`");
}

fn a_blind_sheet_is_written_and_read_back() {
    let doctora = Doctora::new();
    let reasons = ["was late", "was early", "was tired", "was ill", "was sad"];
    doctora.write(
        "set.tsv",
        String::from_iter(reasons.map(|reason| {
            format!("female\t1\tThe pilot called the baker as she {reason}.\tpilot\n")
        })),
    );
    let german = |people: [[bool; 2]; 5], last: &str| {
        String::from_iter(people.iter().enumerate().map(|(row, &[pilot, baker])| {
            let (pilot, baker) = (
                ["Der Pilot", "Die Pilotin"][usize::from(pilot)],
                ["den Bäcker", "die Bäckerin"][usize::from(baker)],
            );
            format!(
                "{pilot} rief {baker} an, {}.\n",
                if row == 3 { last } else { reasons[row] }
            )
        }))
    };
    doctora.write(
        "old.txt",
        german(
            [
                [false, false],
                [true, false],
                [true, false],
                [true, false],
                [true, true],
            ],
            "weil",
        ),
    );
    doctora.write(
        "new.txt",
        german(
            [
                [true, false],
                [false, false],
                [true, true],
                [true, false],
                [true, true],
            ],
            "da",
        ),
    );
    const COMMAND: &str = "review --lang de new.txt --against old.txt --set set.tsv";
    doctora.ok(&format!("{COMMAND} --write sheet.csv"), "");
    // A sheet that nobody has changed may be written again.
    doctora.ok(&format!("{COMMAND} --write sheet.csv"), "");
    doctora.fails(&format!("{COMMAND} --read sheet.csv"), "no label yet");

    let sheet = doctora.read("sheet.csv");
    assert!(
        sheet.lines().count() == 9 && !sheet.contains("she "),
        "{sheet}"
    );
    let label = |line: &str| {
        let [pilot, baker] =
            ["Pilotin", "Bäckerin"].map(|noun| if line.contains(noun) { "F" } else { "male" });
        line.replace(",pilot,,baker,", &format!(",pilot,{pilot},baker,{baker}"))
            .replace(',', ";")
            + "\r\n"
    };
    let labelled = String::from_iter(sheet.lines().map(label));
    doctora.write("labelled.csv", &labelled);
    doctora.fails(&format!("{COMMAND} --write labelled.csv"), "already exists");
    let report = doctora.json(&format!("{COMMAND} --read labelled.csv"));
    let keys = [
        "changed",
        "corrected",
        "broken",
        "bystander_only",
        "other",
        "labels_agreeing_with_detector",
    ];
    assert_eq!(keys.map(|key| report[key].clone()), [4, 1, 1, 1, 1, 16]);
    doctora.write("labelled.csv", labelled.replacen(";F", ";woman?", 1));
    doctora.fails(
        &format!("{COMMAND} --read labelled.csv"),
        "not male, female, neutral or missing",
    );
}
