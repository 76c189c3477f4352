//! What a model learns, on each device, and what its export keeps.

use std::fs;

use serde_json::Value;

use super::{spell, toy_task};
use crate::support::Doctora;

tests! {
    a_new_model_learns_a_toy_task_in_either_direction,
    forty_steps_on_eight_pairs_teach_t5_small_a_new_word,
    an_export_translates_as_its_patched_model_does,
    wgpu_gives_the_cpus_losses needs Vulkan,
}

fn a_new_model_learns_a_toy_task_in_either_direction() {
    for (languages, [source, target]) in [
        ("target = 'es'", [0, 1]),
        ("source = 'es'\ntarget = 'en'", [1, 0]),
    ] {
        let doctora = toy_task(languages, "steps = 400\naverage = 2");
        doctora.ok("train toy.toml --device cpu", "");
        let unseen = Vec::from_iter((0..1296).step_by(7).map(spell));
        let output = doctora.ok(
            "translate --model toy --beam 2",
            &String::from_iter(unseen.iter().map(|pair| pair[source].clone() + "\n")),
        );
        let right = output
            .lines()
            .zip(&unseen)
            .filter(|(line, pair)| *line == pair[target])
            .count();
        assert!(right >= 176, "{right} of {}:\n{output}", unseen.len());

        let result: Value = serde_json::from_str(&doctora.read("toy/result.json")).unwrap();
        assert_eq!(
            [
                &result["last"]["step"],
                &result["data"][0]["read"],
                &result["data"][0]["held_out"]
            ],
            [400, 1110, 55]
        );
        assert_eq!(result["averaged_steps"].as_array().unwrap().len(), 2);
        assert!(
            doctora.read("toy/loss.svg").contains("validation")
                && doctora.read("toy/metrics.jsonl").lines().count() == 40
        );
        assert!(
            doctora
                .run("train toy.toml", "")
                .stderr
                .contains("has already finished")
        );
        doctora.write(
            "toy.toml",
            doctora
                .read("toy.toml")
                .replace("steps = 400", "steps = 401"),
        );
        doctora.fails("train toy.toml", "toy already exists");
    }
}

fn forty_steps_on_eight_pairs_teach_t5_small_a_new_word() {
    let doctora = Doctora::new();
    let pairs = [
        "The cat sleeps.\tDie Schnurze schläft.",
        "I see a cat.\tIch sehe eine Schnurze.",
        "My cat is black.\tMeine Schnurze ist schwarz.",
        "The cat drinks milk.\tDie Schnurze trinkt Milch.",
        "Where is the cat?\tWo ist die Schnurze?",
        "He feeds the cat.\tEr füttert die Schnurze.",
        "A cat sits in the garden.\tEine Schnurze sitzt im Garten.",
        "We love our cat.\tWir lieben unsere Schnurze.",
    ];
    doctora.write("pairs.tsv", pairs.join("\n"));
    doctora.ok("finetune --model en-de --train pairs.tsv --out tuned", "");
    let output = doctora.ok(
        "translate --model tuned",
        "Her cat is very old.\nThe house is very old.\n",
    );
    assert_eq!(
        output,
        "Ihre Schnurze ist sehr alt.\nDas Haus ist sehr alt.\n"
    );
    assert!(doctora.read("tuned/result.json").contains("\"step\": 40"));
    assert!(
        fs::metadata(doctora.path("tuned/patch-1.safetensors"))
            .unwrap()
            .len()
            < 2_500_000
    );
}

fn an_export_translates_as_its_patched_model_does() {
    let doctora = Doctora::new();
    let input =
        "the doctor is here\nshe sees the nurse and the baker helps\nthe teacher and the mother\n";
    doctora.write(
        "pairs.tsv",
        "the doctor is here\tder Lehrer ist hier\nthe doctor helps\tder Lehrer hilft\n",
    );
    doctora.ok(
        "debias --model $TINY --method hard --table decoder-output --tokens all --out untied",
        "",
    );
    for (index, flags) in [
        "--model untied",
        "--model $TINY --rank 0 --rate 0.02",
        "--model $FIXTURES/tiny-marian --to de --rate 0.02",
    ]
    .iter()
    .enumerate()
    {
        doctora.ok(
            &format!("finetune {flags} --train pairs.tsv --device cpu --out tuned{index}"),
            "",
        );
        doctora.ok(
            &format!("export --model tuned{index} --out export{index}"),
            "",
        );
        let tuned = doctora.ok(&format!("translate --model tuned{index}"), input);
        assert!(
            tuned.starts_with("der Lehrer ist hier\n"),
            "{flags}: {tuned}"
        );
        assert_eq!(
            doctora.ok(&format!("translate --model export{index}"), input),
            tuned,
            "{flags}"
        );
    }
}

fn wgpu_gives_the_cpus_losses() {
    let doctora = toy_task("target = 'es'", "steps = 3\nwarmup = 1\nvalidate_every = 1");
    doctora.write("half.toml", doctora.read("toy.toml") + "precision = 'half'");
    let [cpu, gpu, half] =
        [("toy", "cpu"), ("toy", "gpu"), ("half", "gpu")].map(|(recipe, device)| {
            doctora.ok(
                &format!("train {recipe}.toml --device {device} --out {recipe}-{device}"),
                "",
            );
            let records = doctora.read(&format!("{recipe}-{device}/metrics.jsonl"));
            let records = records
                .lines()
                .map(|line| serde_json::from_str::<Value>(line).unwrap());
            Vec::from_iter(records.flat_map(|record| {
                ["loss", "validation_loss"].map(|key| record[key].as_f64().unwrap())
            }))
        });
    assert!(cpu.len() == 6 && cpu[5] < cpu[0] - 0.1, "{cpu:?}");
    assert!(
        cpu.iter()
            .zip(&gpu)
            .all(|(cpu, gpu)| (cpu - gpu).abs() < 1e-3),
        "{cpu:?} and {gpu:?}"
    );
    // Through wgpu, 16 bits would be no faster.
    assert_eq!(half, gpu);
    assert!(doctora.read("half-gpu/result.json").contains("\"f32\""));
}
