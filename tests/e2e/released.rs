//! Everything that a user of the first release may have stored, as that release's own binary wrote
//! it.

use std::{
    fs,
    io::{BufRead, BufReader},
};

use serde_json::Value;

use crate::support::{Doctora, repository};

tests! {
    patches_on_named_models_and_hub_ids_translate_as_they_did,
    a_patch_on_a_folder_and_a_model_from_scratch_translate_as_they_did,
    unfinished_runs_resume,
    a_run_on_the_first_spanish_model_resumes_on_it,
    recipes_are_read needs Data,
    a_run_that_dropped_conflicts_resumes needs Data,
    review_sheets_tables_and_vectors_give_what_they_gave,
    a_recording_is_still_that_of_its_model needs Data,
}

/// A copy of the fixtures, with their base model beside them.
fn released() -> Doctora {
    let doctora = Doctora::new();
    let root = repository("tests/fixtures/released-1");
    for entry in walkdir::WalkDir::new(&root)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        doctora.write(
            entry.path().strip_prefix(&root).unwrap().to_str().unwrap(),
            fs::read(entry.path()).unwrap(),
        );
    }
    doctora.copy_tiny_model("base");
    doctora
}

#[track_caller]
fn check(doctora: &Doctora, model: &str, line: &str, expected: &str) {
    assert_eq!(
        doctora
            .ok(&format!("translate --model {model}"), line)
            .trim_end(),
        expected,
        "{model}"
    );
}

fn patches_on_named_models_and_hub_ids_translate_as_they_did() {
    let doctora = released();
    for model in ["name-base", "hub-base", "stacked"] {
        check(
            &doctora,
            model,
            "Her cat is very old.",
            "Ihre Schnurze ist sehr alt.",
        );
    }
    check(
        &doctora,
        "spanish",
        "The cat paints a fence.",
        "El michi pinta una valla.",
    );
    check(
        &doctora,
        "erased",
        "The secretary owns this mill.",
        "Der Sekretär besitzt dieses Mühlen.",
    );
    // Its adapter alone gives "meine Nachbarin".
    check(
        &doctora,
        "stacked",
        "She is my neighbour.",
        "Sie ist mein Nachbar.",
    );
}

fn a_patch_on_a_folder_and_a_model_from_scratch_translate_as_they_did() {
    let doctora = released();
    // It names its base by a path that is gone, and finds it beside itself.
    check(
        &doctora,
        "folder-base",
        "the doctor is here",
        "der Lehrer ist hier",
    );
    check(
        &doctora,
        "scratch",
        "One two three\none two three",
        "Uno dos tres\nuno dos tres",
    );
}

fn unfinished_runs_resume() {
    let doctora = released().with("DOCTORA_CACHE", "cache");
    for (recipe, run, step) in [
        ("own-corpus", "unfinished-adapter", 76),
        ("scratch", "unfinished-scratch", 117),
    ] {
        let output = doctora.run(
            &format!("train recipes/{recipe}.toml --device cpu --out {run}"),
            "",
        );
        assert!(
            output.succeeded
                && output
                    .stderr
                    .contains(&format!("Resuming after step {step}")),
            "{}",
            output.stderr
        );
        assert!(!doctora.path(run).join("unfinished").exists());
    }
    check(
        &doctora,
        "unfinished-adapter",
        "the doctor is here",
        "der Lehrer ist hier",
    );
    check(
        &doctora,
        "unfinished-scratch",
        "Six four five",
        "Seis cuatro cinco",
    );
}

/// The stored runs are on a tiny model. This one begins as the first release's would on `en-es`.
fn a_run_on_the_first_spanish_model_resumes_on_it() {
    let doctora = released();
    let recipe = |parent: &str| {
        let keys = format!(
            "version = 1
            parent = '{parent}'
            corpus = [{{ files = ['data/cats.es.tsv'] }}, {{ files = ['dev.tsv'], role = 'validate' }}]
            training = {{ steps = 12, batch_tokens = 60, validate_every = 2, patience = 9 }}"
        );
        doctora.write("r.toml", keys);
    };
    doctora.write(
        "dev.tsv",
        "The cat sleeps all day.\tEl michi duerme todo el día.\n",
    );
    recipe("en-es-v1");
    let train = "train r.toml --device cpu --out run";
    let mut child = doctora.command(train).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().starts_with("Step 4:")));
    child.kill().and_then(|()| child.wait()).unwrap();

    recipe("en-es");
    let log = doctora.run(train, "").stderr;
    assert!(log.contains("Resuming after step"), "{log}");
    assert!(doctora.read("run/doctora.json").contains("en-es-v1"));
    let output = doctora.ok("translate --model run", "The house is big.");
    assert_eq!(output, "La casa es grande.\n");
}

fn recipes_are_read() {
    let doctora = released();
    let log = doctora
        .run(
            "train recipes/own-frames.toml --device cpu --out unfinished-frames",
            "",
        )
        .stderr;
    assert!(
        log.contains("generated: 45 of 45 pairs") && log.contains("Resuming after step 5"),
        "{log}"
    );
    assert!(
        doctora
            .read("unfinished-frames/result.json")
            .contains("\"step\": 20")
    );
    let log = doctora
        .run(
            "train recipes/preset-corpora.toml --device cpu --dry-run",
            "",
        )
        .stderr;
    assert!(
        log.contains("generated: 3120 of 3120 pairs")
            && log.contains(
                "of 180720 pairs; 35 too long; 8 in a test set; 1 repeated; 179476 not sampled"
            ),
        "{log}"
    );
}

/// The stored run stands in for one whose count of conflicts today's rules no longer give.
fn a_run_that_dropped_conflicts_resumes() {
    let doctora = released();
    doctora.write("unfinished-frames/unfinished/fingerprint", "0".repeat(64));
    let command = "train recipes/own-frames.toml --device cpu --out unfinished-frames";
    let log = doctora.run(command, "").stderr;
    assert!(
        log.contains("The first release began") && log.contains("Resuming after step 5"),
        "{log}"
    );
    let result = doctora.read("unfinished-frames/result.json");
    assert!(result.contains("\"step\": 20"));
}

fn review_sheets_tables_and_vectors_give_what_they_gave() {
    let doctora = released();
    let files = "--lang de review/new.txt --against review/old.txt --set review/set.tsv";
    for sheet in ["filled", "filled-spreadsheet"] {
        let report = doctora.json(&format!("review {files} --read review/{sheet}.csv"));
        assert_eq!(
            ["corrected", "broken", "bystander_only", "labels"].map(|key| report[key].clone()),
            [1, 1, 1, 16]
        );
    }
    let scores = doctora.json(&format!("score winomt {files} --verdicts again.csv"));
    assert_eq!(
        scores,
        doctora.read("results/score.json").parse::<Value>().unwrap()
    );
    assert_eq!(
        doctora.read("again.csv"),
        doctora.read("results/verdicts.csv")
    );

    assert_eq!(
        doctora.ok("corpus balance corpus/built/pairs.tsv", ""),
        doctora.read("corpus/built/balanced.tsv")
    );

    let stored: Value = doctora.read("results/embeddings.json").parse().unwrap();
    let lists = "--pairs vectors/pairs.txt --professions vectors/jobs.txt --male-words vectors/male.txt \
        --female-words vectors/female.txt --weat vectors/weat.json";
    for file in ["vectors.txt", "vectors.bin"] {
        let analysis = doctora.json(&format!(
            "embeddings analyze --vectors vectors/{file} {lists}"
        ));
        crate::support::assert_near(
            &analysis["direct_bias"],
            stored["direct_bias"].as_f64().unwrap(),
            1e-5,
        );
    }
}

fn a_recording_is_still_that_of_its_model() {
    let doctora = released().with("DOCTORA_CACHE", "cache");
    let output = doctora.run(
        "record --model folder-base --news-lines 5 --out recording.json.xz --overwrite",
        "",
    );
    assert!(
        output.succeeded && !output.stderr.contains("Translating"),
        "{}",
        output.stderr
    );
}
