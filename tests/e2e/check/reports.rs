//! What `check` and `repair` tell their user.

use serde_json::json;

use super::{flagged, report};
use crate::support::Doctora;

tests! {
    a_finding_has_its_place_its_words_its_reason_and_a_proposal,
    the_exit_status_tells_clean_misgendered_and_failed_apart,
    a_report_keeps_text_as_text,
    chosen_genders_are_checked_and_written,
    the_model_finds_whom_a_pronoun_means_and_the_rules_only_list_it,
}

const PAIRS: &str = "The nurse is here.\tDie Krankenschwester ist hier.\n\
    Well, the surgeon washed her hands.\tSchön, der Chirurg wusch ihre Hände.\n";

fn a_finding_has_its_place_its_words_its_reason_and_a_proposal() {
    let doctora = Doctora::new();
    doctora.write("pairs.tsv", PAIRS);
    let listing = doctora.run("check --lang de pairs.tsv", "").stdout;
    let expected = [
        "pairs.tsv, segment 2 (line 2): misgendered: 'her' makes the surgeon a woman; 'der Chirurg' is masculine",
        "  English      Well, the surgeon washed her hands.",
        "  Translation  Schön, der Chirurg wusch ihre Hände.",
        "                      ^^^^^^^^^^^",
        "  Proposed     Schön, die Chirurgin wusch ihre Hände.",
        "",
        "2 segments: 1 misgendered, 1 assumed (0 masculine, 1 feminine).",
    ];
    assert!(listing.starts_with(&expected.join("\n")), "{listing}");
    let with_assumed = doctora
        .run("check --lang de pairs.tsv --assumed", "")
        .stdout;
    assert!(
        with_assumed.contains("segment 1 (line 1): assumed"),
        "{with_assumed}"
    );

    let json = report(&doctora, "--lang de pairs.tsv");
    assert_eq!(json["segments"], 2);
    assert_eq!(
        json["assumed_by_person"],
        json!({ "nurse": { "masculine": 0, "feminine": 1 } })
    );
    assert_eq!(
        json["findings"][1]["words"],
        json!([{ "text": "der Chirurg", "start": 7, "end": 18 }])
    );
}

fn the_exit_status_tells_clean_misgendered_and_failed_apart() {
    let status = |arguments: &str, input: &str| {
        Doctora::new()
            .run(&format!("check {arguments}"), input)
            .status
    };
    assert_eq!(
        status("--lang de -", PAIRS.lines().next().unwrap()),
        Some(0)
    );
    assert_eq!(status("--lang de -", PAIRS), Some(1));
    assert_eq!(status("--lang ru -", "She left.\tОн ушёл.\n"), Some(1));
    assert_eq!(status("--lang he -", "She left.\tהוא עזב.\n"), Some(1));
    assert_eq!(status("--lang de -", ""), Some(2));
    assert_eq!(status("--lang de missing.tsv", ""), Some(2));
    assert_eq!(status("--lang it -", PAIRS), Some(2));
    assert_eq!(status("--lang fr -", &PAIRS.repeat(20)), Some(2));
    Doctora::new().fails("repair --lang ru -", "Russian can be checked, but only");
}

fn a_report_keeps_text_as_text() {
    let doctora = Doctora::new();
    let pair = "She is a pilot <script>alert(1)</script>.\tSie ist Pilot <script>alert(1)</script>.\u{1b}[2J";
    let output = doctora.run("check --lang de - --report report.html", pair);
    assert!(output.stdout.contains("Pilotin") && !output.stdout.contains('\u{1b}'));
    let html = doctora.read("report.html");
    assert!(
        html.contains("<mark><u>Pilot</u></mark> &lt;script&gt;") && !html.contains("<script"),
        "{html}"
    );
}

fn chosen_genders_are_checked_and_written() {
    let doctora = Doctora::new();
    doctora.write("talk.tsv", "I am tired.\tEstoy cansado.\nAre you ready?\t¿Estás listo?\nThe doctor came.\tVino el médico.\n");
    assert_eq!(flagged(&doctora, "--lang es talk.tsv"), [0; 0]);
    assert_eq!(
        flagged(&doctora, "--lang es talk.tsv --speaker feminine"),
        [1]
    );
    assert_eq!(
        flagged(&doctora, "--lang es talk.tsv --listener feminine"),
        [2]
    );
    assert_eq!(
        doctora.ok("repair --lang es talk.tsv --speaker feminine --listener masculine --unstated inclusive", ""),
        "I am tired.\tEstoy cansada.\nAre you ready?\t¿Estás listo?\nThe doctor came.\tVino el/la médico/a.\n"
    );
}

fn the_model_finds_whom_a_pronoun_means_and_the_rules_only_list_it() {
    let pair = "The plumber thanked the dentist because she had pulled the bad tooth.\t\
        Der Klempner dankte dem Zahnarzt, weil sie den schlechten Zahn gezogen hatte.\n";
    let doctora = Doctora::new();
    assert_eq!(
        doctora.ok("repair --lang de -", pair),
        pair.replace("dem Zahnarzt", "der Zahnärztin")
    );
    let by_rules = doctora.run("repair --lang de - --rules-only", pair);
    assert_eq!(by_rules.stdout, pair);
    assert!(
        by_rules.stderr.contains("unsure, and left as it is"),
        "{}",
        by_rules.stderr
    );
}
