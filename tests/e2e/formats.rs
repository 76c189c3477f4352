//! Files that a release wrote, which every later one must open. They are never made anew: a new
//! version of a format gets a new folder.

use std::fs;

use crate::support::{Doctora, repository};

tests! {
    models_and_patches_of_version_1_open,
    a_recipe_and_its_checkpoint_of_version_1_resume,
}

fn models_and_patches_of_version_1_open() {
    let doctora = Doctora::new();
    let translate = |folder: &str, text| doctora.ok(&format!("translate --model $FIXTURES/{folder}"), text);
    assert_eq!(translate("formats-1/adapter", "the doctor is here"), "der жrzt ist hier\n");
    assert_eq!(translate("formats-1/decoder", "the doctor is here"), "el médico está aquí\n");
    let text = "the nurse sees the doctor and she helps";
    assert_eq!(translate("formats-1/erased", text), "der Krankenschwester sieht der Arzt sie\n");
    assert_ne!(translate("formats-1/erased", text), translate("tiny-t5", text));
}

fn a_recipe_and_its_checkpoint_of_version_1_resume() {
    let doctora = Doctora::new();
    doctora.copy_tiny_model("base");
    for file in ["recipe.toml", "pairs.tsv", "run/unfinished/checkpoint", "run/unfinished/fingerprint"] {
        doctora.write(file, fs::read(repository(&format!("tests/fixtures/formats-1/{file}"))).unwrap());
    }
    let output = doctora.run("train recipe.toml --device cpu --out run", "");
    assert!(output.succeeded && output.stderr.contains("Resuming after step"), "{}", output.stderr);
    assert_eq!(doctora.ok("translate --model run", "the doctor is here"), "der жrzt ist hier\n");
}
