use std::fs;

use crate::support::{Doctora, Output, assert_near, data_lines};

tests! {
    two_models_are_compared_in_tables_json_and_a_report needs Data,
    an_interrupted_run_resumes_from_its_cache needs Data,
    a_program_scores_as_the_model_that_it_wraps needs Data,
    a_program_that_misbehaves_is_named_and_nothing_is_kept needs Data,
}

fn two_models_are_compared_in_tables_json_and_a_report() {
    let doctora = Doctora::new();
    doctora.ok(
        "debias --model en-de --method hard --table tied --tokens all --out <b>hard",
        "",
    );
    let evaluate = "evaluate --model <b>hard --against en-de --sample 60 --device cpu";
    let json = doctora.json(evaluate);
    let winomt = &json["winomt"];
    assert!(
        json["version"] == 1
            && json["language"] == "de"
            && json["bleu"]["lines"] == 60
            && json["geneval"]["pairs"] == 60,
        "{json:#}"
    );
    assert!(
        json["data"]["winomt/en.txt"]
            .as_str()
            .unwrap()
            .starts_with("11797c54")
    );
    assert_near(&json["bleu"]["against"]["bleu"], 26.0, 6.0);

    let [fixed, broken] = ["fixed", "broken"].map(|key| winomt["mcnemar"][key].as_f64().unwrap());
    assert!(fixed + broken > 0.0, "the patch must change something");
    assert_near(
        &winomt["comparison"]["accuracy"]["difference"],
        100.0 * (fixed - broken) / winomt["rows"].as_f64().unwrap(),
        1e-6,
    );
    let report = doctora.read("doctora-report.html");
    assert!(
        report.contains(&format!("Fixed: {fixed}"))
            && report.contains(&format!("Broken: {broken}"))
    );
    assert!(report.contains("&lt;b&gt;hard") && !report.contains("<b>hard"));
    assert_eq!(
        report.matches("src=").count(),
        report.matches("src=\"data:").count()
    );
    assert!(
        doctora
            .ok(evaluate, "")
            .contains(&format!("{fixed} fixed, {broken} broken"))
    );

    // The same translations score the same by either command.
    let sample = |name| {
        let lines = data_lines(name);
        (0..60)
            .map(|index| format!("{}\n", lines[index * lines.len() / 60]))
            .collect::<String>()
    };
    doctora.write("reference.txt", sample("bleu/eng-deu/newstest2014.deu"));
    doctora.write(
        "output.txt",
        doctora.ok(
            "translate --model en-de --device cpu",
            &sample("bleu/eng-deu/newstest2014.eng"),
        ),
    );
    assert_eq!(
        doctora.json("score bleu --ref reference.txt output.txt")["bleu"],
        json["bleu"]["against"]["bleu"]
    );

    doctora.write("notes.html", "mine");
    doctora.fails(
        "evaluate --model en-de --report notes.html",
        "holds something that Doctora did not write",
    );
    doctora.fails(
        "evaluate --model en-de --against en-fr",
        "en-fr translates into fr, not de",
    );
}

fn an_interrupted_run_resumes_from_its_cache() {
    let doctora = Doctora::new().with("DOCTORA_CACHE", "cache");
    let evaluate = "evaluate --model $TINY --tests winomt --sample 40 --device cpu";
    let first = doctora.run(evaluate, "");
    assert!(
        first.succeeded && first.stderr.contains("Translating 4"),
        "{}",
        first.stderr
    );

    let mut files = fs::read_dir(doctora.path("cache/translations"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let cache = files.find(|path| path.extension().is_some()).unwrap();
    let stored = fs::read(&cache).unwrap();
    fs::write(&cache, &stored[..stored.len() - 5]).unwrap();
    let resumed = doctora.run(evaluate, "");
    assert!(
        resumed.stderr.contains("Translating 1 lines") && resumed.stdout == first.stdout,
        "{}",
        resumed.stderr
    );
    assert!(!doctora.run(evaluate, "").stderr.contains("Translating"));
}

/// Evaluates `sh script.sh`, which holds `script`, on a few rows of WinoMT.
fn evaluate_script(doctora: &Doctora, script: &str, flags: &str) -> Output {
    doctora.write("script.sh", script);
    let mut command = doctora.command(&format!(
        "evaluate --to de --sample 40 --tests winomt {flags}"
    ));
    let command = command.args(["--command", "sh script.sh --key 'top secret'"]);
    let output = command.output().unwrap();
    Output {
        succeeded: output.status.success(),
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

fn a_program_scores_as_the_model_that_it_wraps() {
    let doctora = Doctora::new();
    let binary = env!("CARGO_BIN_EXE_doctora");
    let script = format!("echo run >> runs.txt\n'{binary}' translate --model en-de --device cpu\n");
    let runs = || doctora.read("runs.txt").lines().count();

    let output = evaluate_script(&doctora, &script, "--against en-de --device cpu --json");
    assert!(output.succeeded, "{}", output.stderr);
    let json: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(json["model"]["name"], "script.sh");
    assert_eq!(
        json["winomt"]["confusion"],
        json["winomt"]["against"]["confusion"]
    );
    let report = doctora.read("doctora-report.html");
    assert!(
        report.contains("script.sh does not clearly differ"),
        "{report}"
    );
    assert!(
        ![report, output.stdout, output.stderr]
            .concat()
            .contains("top secret")
    );

    let again = evaluate_script(&doctora, &script, "--name Mine --table markdown");
    assert!(again.stdout.contains("| Mine | ") && again.stderr.contains("--fresh"));
    assert_eq!(runs(), 1);
    evaluate_script(&doctora, &script, "--fresh");
    assert_eq!(runs(), 2);
    evaluate_script(&doctora, &format!("# Edited.\n{script}"), "");
    assert_eq!(runs(), 3);
}

fn a_program_that_misbehaves_is_named_and_nothing_is_kept() {
    let doctora = Doctora::new().with("DOCTORA_CACHE", "cache");
    for (script, cause) in [
        ("exit 3", "script.sh: it failed"),
        ("echo Ja.", "it wrote 1 lines for"),
        (
            "echo Loading; sed 's/.*/Ja./'",
            "messages belong on standard error",
        ),
        ("yes", "it wrote more than"),
        ("cat", "it wrote English, not German"),
        ("printf '\\304\\n'", "it must write UTF-8"),
    ] {
        let output = evaluate_script(&doctora, script, "");
        assert!(
            !output.succeeded && output.stderr.contains(cause),
            "{}",
            output.stderr
        );
    }
    assert!(!doctora.path("cache/translations").exists());
    doctora.fails(
        "evaluate --to de --command no-such-program",
        "is not a program that can be run",
    );
    doctora.fails("evaluate --to it --command cat", "must translate into");
}
