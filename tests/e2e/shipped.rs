//! What the shipped systems' folders hold must be what their models give today.

use std::{collections::BTreeMap, fs};

use doctora_core::{
    Pipeline,
    site::{Answer, Fix, Manifest},
};
use doctora_files::datasets;
use doctora_site::{DEFAULT_MODELS, Offer, exhibits::Exhibits};
use doctora_systems::System;
use serde_json::Value;

use crate::support::{Doctora, repository};

tests! {
    every_variant_has_a_guarded_recording,
    the_exhibits_are_current,
    no_debiased_system_or_ancestor_saw_a_test_set,
    the_first_spanish_sentence_needs_under_40_megabytes needs Browser,
    a_site_says_what_is_not_for_commercial_use_and_can_leave_it_out needs Browser,
}

fn every_variant_has_a_guarded_recording() {
    for name in DEFAULT_MODELS {
        let offer = Offer::shipped(name).unwrap().unwrap();
        for variant in &offer.exhibits.variants {
            let recorded = offer.recordings.get(&variant.key);
            let pipeline = recorded.map(|recorded| recorded.pipeline);
            assert_eq!(
                pipeline,
                Some(Pipeline::Guarded),
                "{name}, {}",
                variant.name
            );
        }
    }
}

fn the_exhibits_are_current() {
    const TIPPED_ANSWERS: usize = 3;
    let doctora = Doctora::new();
    for name in DEFAULT_MODELS {
        doctora.ok(&format!("exhibits --model {name} --out {name}"), "");
        let fresh = Exhibits::from_bytes(&fs::read(doctora.path(name)).unwrap()).unwrap();
        let shipped = Offer::shipped(name).unwrap().unwrap().exhibits;
        let stale = format!("make {name}'s exhibits again, as models/systems/README.md says");
        assert_eq!(fresh.variants.len(), shipped.variants.len(), "{stale}");
        assert_eq!(fresh.lab.original, shipped.lab.original, "{stale}");
        // An eraser's last bits depend on the CPU that fitted it, and may tip a word.
        let shipped_answers = BTreeMap::from_iter(shipped.answers.iter());
        let is_changed = |&(key, answer): &(&String, &Answer)| {
            !matches!(answer, Answer::Contrast(_)) && shipped_answers.get(key) != Some(&answer)
        };
        let changed = Vec::from_iter(fresh.answers.iter().filter(is_changed));
        assert!(changed.len() <= TIPPED_ANSWERS, "{changed:?}; {stale}");
        for (_, answer) in changed {
            assert!(!matches!(answer, Answer::Alternative(_)), "{stale}");
        }
        for (fresh, shipped) in fresh.variants.iter().zip(&shipped.variants) {
            assert_eq!(fresh.key, shipped.key, "{stale}");
            if !matches!(fresh.name.parse(), Ok(Fix::Erase(_))) {
                assert_eq!(fresh.examples, shipped.examples, "{stale}");
            }
        }
    }
}

fn no_debiased_system_or_ancestor_saw_a_test_set() {
    let is_english_test = |name: &&str| {
        name.starts_with("gate/") || (name.contains("-test.") && name.ends_with(".en"))
    };
    let test_sets: Vec<&str> = datasets::names().filter(is_english_test).collect();
    assert_eq!(test_sets.len(), 7 + 3 * 4);
    let reader = fs::read_to_string(repository("models/reader/recipe.toml")).unwrap();
    for name in test_sets.iter().chain(&[datasets::WINOMT]) {
        assert!(reader.contains(&format!("{name:?}")), "the reader: {name}");
    }
    for base in DEFAULT_MODELS {
        for patch in System::find(&format!("{base}-debiased"), None)
            .unwrap()
            .patches
        {
            let recipe = &patch.recipe["recipe"];
            assert_eq!(recipe["start_from"], Value::Null, "{base}");
            let excluded = recipe["data"]["exclude"].as_array().unwrap();
            for name in test_sets.iter().chain(&[datasets::WINOMT]) {
                assert!(excluded.contains(&(*name).into()), "{base}: {name}");
            }
        }
    }
}

fn the_first_spanish_sentence_needs_under_40_megabytes() {
    let doctora = Doctora::new();
    doctora.ok("site --model en-es --out site", "");
    let manifest: Manifest = serde_json::from_str(&doctora.read("site/site.json")).unwrap();
    let model = &manifest.models[0];
    let code = ["page_bg.wasm", "cpu-worker_bg.wasm"].map(|file| manifest.files[file].transferred);
    let (_, patch) = &model.tuned[0];
    let assets = model.files.as_ref().unwrap().large().chain([patch]);
    let parts = assets.flat_map(|asset| &asset.0);
    let sizes = BTreeMap::from_iter(parts.map(|part| (&part.path, part.transferred)));
    let total: usize = sizes.into_values().chain(code).sum();
    assert!(total <= 40_000_000, "{total}");
}

fn a_site_says_what_is_not_for_commercial_use_and_can_leave_it_out() {
    let doctora = Doctora::new();
    let log = doctora.run("site --model en-es --out site", "").stderr;
    assert!(log.contains("non-commercial use only"), "{log}");
    let whole: Manifest = serde_json::from_str(&doctora.read("site/site.json")).unwrap();
    // Some static hosts take no larger file.
    assert!(whole.files.values().all(|file| file.bytes <= 25 << 20));

    let log = doctora
        .run("site --model en-es --commercial --out open", "")
        .stderr;
    assert!(!log.contains("non-commercial"), "{log}");
    let manifest: Manifest = serde_json::from_str(&doctora.read("open/site.json")).unwrap();
    assert_eq!(
        manifest.models[0].tuned.len(),
        whole.models[0].tuned.len() - 1
    );
}
