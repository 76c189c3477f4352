use std::{
    fs,
    io::{BufRead, BufReader},
    process::Command,
};

use serde_json::Value;

use crate::support::Doctora;

tests! {
    a_new_model_learns_a_toy_task_in_either_direction,
    a_killed_or_interrupted_run_resumes_to_the_same_weights,
    a_diverging_run_stops_and_a_mistyped_key_starts_nothing,
    corpora_are_balanced_sampled_and_cleared_of_test_sentences,
    forty_steps_on_eight_pairs_teach_t5_small_a_new_word,
    an_export_translates_as_its_patched_model_does,
    wgpu_gives_the_cpus_losses needs Vulkan,
}

const DIGITS: [[&str; 2]; 6] =
    [["one", "uno"], ["two", "dos"], ["three", "tres"], ["four", "cuatro"], ["five", "cinco"], ["six", "seis"]];

/// `number` in base six, as four words of English and of Spanish.
fn spell(number: usize) -> [String; 2] {
    [0, 1].map(|language| [216, 36, 6, 1].map(|place| DIGITS[number / place % 6][language]).join(" "))
}

/// Every seventh number is left for testing.
fn toy_task(top: &str, training: &str) -> Doctora {
    let doctora = Doctora::new();
    doctora.write(
        "pairs.tsv",
        String::from_iter((0..1296).filter(|number| number % 7 != 0).map(|number| spell(number).join("\t") + "\n")),
    );
    let corpus = "[[corpus]]\nfiles = ['pairs.tsv']\nlanguages = ['en', 'es']";
    doctora.write("toy.toml", format!("version = 1\npreset = 'tiny'\n{top}\n{corpus}\n[training]\n{training}\n"));
    doctora
}

fn a_new_model_learns_a_toy_task_in_either_direction() {
    for (languages, [source, target]) in [("target = 'es'", [0, 1]), ("source = 'es'\ntarget = 'en'", [1, 0])] {
        let doctora = toy_task(languages, "steps = 400\naverage = 2");
        doctora.ok("train toy.toml --device cpu", "");
        let unseen = Vec::from_iter((0..1296).step_by(7).map(spell));
        let output = doctora.ok(
            "translate --model toy --beam 2",
            &String::from_iter(unseen.iter().map(|pair| pair[source].clone() + "\n")),
        );
        let right = output.lines().zip(&unseen).filter(|(line, pair)| *line == pair[target]).count();
        assert!(right >= 176, "{right} of {}:\n{output}", unseen.len());

        let result: Value = serde_json::from_str(&doctora.read("toy/result.json")).unwrap();
        assert_eq!(
            [&result["last"]["step"], &result["data"][0]["read"], &result["data"][0]["held_out"]],
            [400, 1110, 55]
        );
        assert_eq!(result["averaged_steps"].as_array().unwrap().len(), 2);
        assert!(
            doctora.read("toy/loss.svg").contains("validation")
                && doctora.read("toy/metrics.jsonl").lines().count() == 40
        );
        doctora.fails("train toy.toml", "toy already exists");
    }
}

fn a_killed_or_interrupted_run_resumes_to_the_same_weights() {
    let doctora =
        toy_task("target = 'es'", "steps = 150\ndropout = 0.1\naccumulate = 2\nvalidate_every = 15\naverage = 3");
    doctora.ok("train toy.toml --device cpu --out unbroken", "");
    let train = "train toy.toml --device cpu --out broken";
    for (signal, after) in [("-KILL", "Step 30:"), ("-INT", "Step 60:")] {
        let mut child = doctora.command(train).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(log.any(|line| line.starts_with(after)));
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        assert_eq!(log.any(|line| line.contains("which is saved")), signal == "-INT");
        assert!(!child.wait().unwrap().success());
    }
    let recipe = doctora.read("toy.toml");
    doctora.write("toy.toml", recipe.replace("dropout = 0.1", "dropout = 0.2"));
    doctora.fails(train, "an unfinished run of another recipe");
    doctora.write("toy.toml", recipe);

    let resumed = doctora.run(train, "");
    assert!(resumed.succeeded && resumed.stderr.contains("Resuming after step"), "{}", resumed.stderr);
    let [unbroken, broken] =
        ["unbroken", "broken"].map(|run| fs::read(doctora.path(run).join("model.safetensors")).unwrap());
    assert!(unbroken == broken);
}

fn a_diverging_run_stops_and_a_mistyped_key_starts_nothing() {
    let doctora = toy_task("target = 'es'", "steps = 50\nrate = 1e30\nvalidate_every = 1");
    doctora.fails("train toy.toml --device cpu", "lower the rate");
    assert!(!doctora.path("toy/model.safetensors").exists());

    let doctora = toy_task("target = 'es'", "step = 50");
    doctora.fails("train toy.toml", "unknown field `step`");
    assert!(!doctora.path("toy").exists());
}

fn corpora_are_balanced_sampled_and_cleared_of_test_sentences() {
    let doctora = Doctora::new();
    for (name, numbers) in [("he", 0..100), ("she", 100..131), ("general", 130..331)] {
        doctora.write(
            &format!("data/{name}.tsv"),
            String::from_iter(numbers.map(|number| spell(number).join("\t") + "\n")),
        );
    }
    doctora.write("data/test.txt", spell(100)[0].to_uppercase() + "!");
    doctora.write(
        "data/mix.toml",
        "version = 1\npreset = 'tiny'\ntarget = 'es'\ndata = { balance = true, exclude = ['test.txt'], validation = 0 }\n\
        corpus = [{ files = ['he.tsv'], gender = 'male' }, { files = ['she.tsv'], gender = 'female' }, { files = ['general.tsv'], share = 0.1 }]",
    );
    let log = doctora.run("train data/mix.toml --dry-run", "").stderr;
    let expected = "he.tsv: 30 of 100 pairs; 70 not sampled\n\
        she.tsv: 30 of 31 pairs; 1 in a test set\n\
        general.tsv: 20 of 201 pairs; 1 repeated; 180 not sampled\n";
    assert!(log.contains(expected) && !doctora.path("mix").exists(), "{log}");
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
    let output = doctora.ok("translate --model tuned", "Her cat is very old.\nThe house is very old.\n");
    assert_eq!(output, "Ihre Schnurze ist sehr alt.\nDas Haus ist sehr alt.\n");
    assert!(doctora.read("tuned/result.json").contains("\"step\": 40"));
    assert!(fs::metadata(doctora.path("tuned/patch-1.safetensors")).unwrap().len() < 2_500_000);
}

fn an_export_translates_as_its_patched_model_does() {
    let doctora = Doctora::new();
    let input = "the doctor is here\nshe sees the nurse and the baker helps\nthe teacher and the mother\n";
    doctora.write("pairs.tsv", "the doctor is here\tder Lehrer ist hier\nthe doctor helps\tder Lehrer hilft\n");
    doctora.ok("debias --model $TINY --method hard --table decoder-output --tokens all --out untied", "");
    for (index, flags) in
        ["--model untied", "--model $TINY --rank 0 --rate 0.02", "--model $FIXTURES/tiny-marian --to de --rate 0.02"]
            .iter()
            .enumerate()
    {
        doctora.ok(&format!("finetune {flags} --train pairs.tsv --device cpu --out tuned{index}"), "");
        doctora.ok(&format!("export --model tuned{index} --out export{index}"), "");
        let tuned = doctora.ok(&format!("translate --model tuned{index}"), input);
        assert!(tuned.starts_with("der Lehrer ist hier\n"), "{flags}: {tuned}");
        assert_eq!(doctora.ok(&format!("translate --model export{index}"), input), tuned, "{flags}");
    }
}

fn wgpu_gives_the_cpus_losses() {
    let doctora = toy_task("target = 'es'", "steps = 3\nwarmup = 1\nvalidate_every = 1");
    let [cpu, gpu] = ["cpu", "gpu"].map(|device| {
        doctora.ok(&format!("train toy.toml --device {device} --out {device}"), "");
        let records = doctora.read(&format!("{device}/metrics.jsonl"));
        let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        Vec::from_iter(records.flat_map(|record| ["loss", "validation_loss"].map(|key| record[key].as_f64().unwrap())))
    });
    assert!(cpu.len() == 6 && cpu[5] < cpu[0] - 0.1, "{cpu:?}");
    assert!(cpu.iter().zip(&gpu).all(|(cpu, gpu)| (cpu - gpu).abs() < 1e-3), "{cpu:?} and {gpu:?}");
}
