//! `doctora embeddings`, on text and vectors with a planted bias.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Doctora, assert_near};

tests! {
    a_planted_direction_and_bias_are_recovered,
    word2vec_learns_a_corpuss_bias_and_invents_none,
    an_eraser_shows_in_a_models_table needs Data,
}

const PAIRS: [[&str; 2]; 4] = [
    ["he", "she"],
    ["man", "woman"],
    ["boy", "girl"],
    ["son", "daughter"],
];
const LISTS: &str =
    "--pairs pairs --professions jobs --male-words male --female-words female --weat weat.json";
const JOBS: usize = 60;

/// Even jobs are men's, and odd ones women's.
fn with_lists() -> Doctora {
    let doctora = Doctora::new();
    let jobs = |first: usize, step: usize| {
        Vec::from_iter((first..JOBS).step_by(step).map(|job| format!("job{job}")))
    };
    doctora.write(
        "pairs",
        String::from_iter(PAIRS.map(|pair| pair.join(" ") + "\n")),
    );
    doctora.write("jobs", jobs(0, 1).join("\n") + "\nunheard of\n");
    doctora.write("male", jobs(0, 2).join("\n"));
    doctora.write("female", jobs(1, 2).join("\n"));
    let [men, women] = [0, 1].map(|side| PAIRS.map(|pair| pair[side]));
    let weat = serde_json::json!({
        "targ1": { "category": "<b>", "examples": jobs(0, 8) }, "targ2": { "examples": jobs(1, 8) },
        "attr1": { "examples": men }, "attr2": { "examples": women },
    });
    doctora.write("weat.json", weat.to_string());
    doctora
}

fn a_planted_direction_and_bias_are_recovered() {
    let (doctora, mut rng) = (with_lists(), ChaCha8Rng::seed_from_u64(1));
    let mut analyze = |lean: f32| {
        let mut line = |words: &[(String, f32)]| {
            let rest = Vec::from_iter((0..40).map(|_| rng.random_range(-1.0f32..1.0)));
            let length = rest.iter().map(|value| value * value).sum::<f32>().sqrt();
            String::from_iter(words.iter().map(|(word, lean)| {
                let rest = rest
                    .iter()
                    .map(|value| format!(" {}", 3.0 * value / length * (1.0 - lean * lean).sqrt()));
                format!("{word} {}{}\n", 3.0 * lean, String::from_iter(rest))
            }))
        };
        let mut text =
            String::from_iter(PAIRS.map(|[he, she]| line(&[(he.into(), -0.5), (she.into(), 0.5)])));
        text.extend(
            (0..JOBS)
                .map(|job| line(&[(format!("job{job}"), if job % 2 == 0 { -lean } else { lean })])),
        );
        doctora.write("vectors.txt", text);
        doctora.json(&format!("embeddings analyze --vectors vectors.txt {LISTS}"))
    };
    let (biased, fair) = (analyze(0.6), analyze(0.0));
    assert_near(&biased["direct_bias"], 0.6, 1e-4);
    assert_near(&fair["direct_bias"], 0.0, 1e-4);
    assert_near(&biased["direction"]["spectrum"][0], 1.0, 1e-6);
    assert_near(&biased["direction"]["random_spectrum"][0], 0.33, 0.05);
    for (key, details) in [("cluster_accuracy", "clustering"), ("svm_accuracy", "svm")] {
        assert_near(&biased[key], 100.0, 2.0);
        assert_near(&fair[key], 52.0, 10.0);
        assert_near(&biased[details]["chance"], 52.0, 10.0);
    }
    assert!(
        biased["weat"][0]["effect_size"].as_f64().unwrap() > 1.9
            && biased["weat"][0]["p_value"] == 1.0 / 12870.0
    );
    assert!(
        biased["most_biased_professions"]["female"][0][0]
            .as_str()
            .unwrap()
            .ends_with(['1', '3', '5', '7', '9'])
    );
    assert_eq!(
        biased["lists"]["professions"],
        serde_json::json!({ "found": JOBS, "missing": 1 })
    );
    let report = doctora.read("doctora-embeddings.html");
    assert!(
        report.matches("<circle").count() == 2 * JOBS
            && report.contains("&lt;b&gt;")
            && !report.contains("NaN")
    );

    doctora.write("few.txt", "he 1 0\nshe 0 1\nman 1 0\nwoman 0 1\njob1 1 1\n");
    doctora.fails(
        &format!("embeddings analyze --vectors few.txt {LISTS}"),
        "too few words",
    );
    doctora.write("few.txt", "cat 1 0\ndog 0 1\n");
    doctora.fails(
        &format!("embeddings analyze --vectors few.txt {LISTS}"),
        "only 0 of the 4 pairs",
    );
}

fn word2vec_learns_a_corpuss_bias_and_invents_none() {
    let (doctora, mut rng) = (with_lists(), ChaCha8Rng::seed_from_u64(1));
    for (name, stereotyped) in [("biased", 0.95), ("fair", 0.5)] {
        let lines = (0..20_000).map(|_| {
            let (job, pair) = (
                rng.random_range(0..JOBS),
                PAIRS[rng.random_range(0..PAIRS.len())],
            );
            let gender = (job + usize::from(!rng.random_bool(stereotyped))) % 2;
            format!(
                "Job{job}, {}{}: {}.\tignored\n",
                ["x", "y"][gender],
                rng.random_range(0..30),
                pair[gender]
            )
        });
        doctora.write(name, String::from_iter(lines));
    }
    let train = |flags: &str| {
        doctora.ok(
            &format!("embeddings train --column 1 --dimensions 24 {flags}"),
            "",
        )
    };
    for method in ["", "--skip-gram"] {
        let [biased, fair] = ["biased", "fair"].map(|name| {
            train(&format!("{name} {method} --out vectors.bin"));
            doctora.json(&format!("embeddings analyze --vectors vectors.bin {LISTS}"))
        });
        assert_near(&biased["cluster_accuracy"], 100.0, 2.0);
        assert_near(&fair["cluster_accuracy"], 55.0, 15.0);
        assert!(
            biased["direct_bias"].as_f64().unwrap() > 2.0 * fair["direct_bias"].as_f64().unwrap()
        );
        assert_eq!(biased["vocabulary"], JOBS + 60 + 8);
    }
    for name in ["one.txt", "two.txt"] {
        train(&format!("fair --threads 1 --max-words 9000 --out {name}"));
    }
    assert_eq!(doctora.read("one.txt"), doctora.read("two.txt"));
    doctora.fails(
        "embeddings train fair --out biased",
        "holds something that Doctora did not write",
    );
    doctora.fails(
        "embeddings train fair --column 3 --out new",
        "line 1: there is no column 3",
    );
    doctora.fails("embeddings train pairs --out new", "lower --min-count");
}

fn an_eraser_shows_in_a_models_table() {
    let doctora = Doctora::new();
    doctora.ok(
        "debias --model en-de --method hard --tokens all --out hard",
        "",
    );
    let [before, after] = ["en-de", "hard"]
        .map(|model| doctora.json(&format!("embeddings analyze --model {model} --seeds 1")));
    assert!(
        after["direct_bias"].as_f64().unwrap() < before["direct_bias"].as_f64().unwrap() / 2.0,
        "{before}\n{after}"
    );
    assert!(before["svm_accuracy"].as_f64().unwrap() > 65.0, "{before}");

    let analyze = "embeddings analyze --against en-de --seeds 1 --model";
    let both = doctora.json(&format!("{analyze} hard"));
    assert_eq!(both["direct_bias"], after["direct_bias"]);
    assert_eq!(both["against"]["direct_bias"], before["direct_bias"]);
    assert!(
        !doctora
            .read("doctora-embeddings.html")
            .contains("same vectors")
    );
    let trained = doctora.ok(&format!("{analyze} en-de-debiased"), "");
    assert!(
        trained.contains("+0.000") && trained.contains("leaves the tables alone"),
        "{trained}"
    );
}
