//! Truecasing, added pieces, and a vocabulary of the decoder's own.

use super::toy_task;
use crate::support::Doctora;

tests! {
    a_truecased_model_restores_capitals,
    added_pieces_and_a_new_target_vocabulary_are_learned,
    a_decoder_that_copies_writes_names_in_the_sources_tokens,
    a_decoder_that_copies_gives_the_same_text_on_a_gpu needs Vulkan,
    coarse_steps_leave_few_values_and_the_model_works,
}

fn a_truecased_model_restores_capitals() {
    let doctora = toy_task("target = 'es'\ndata.truecase = true", "steps = 400");
    let capital = |text: &str| text[..1].to_uppercase() + &text[1..];
    let lines = doctora.read("pairs.tsv");
    doctora.write(
        "pairs.tsv",
        String::from_iter(
            lines
                .lines()
                .map(|line| Vec::from_iter(line.split('\t').map(capital)).join("\t") + "\n"),
        ),
    );
    doctora.ok("train toy.toml --device cpu", "");
    assert!(!doctora.read("toy/tokenizer.json").contains("Uno"));
    assert_eq!(
        doctora.ok(
            "translate --model toy",
            "One two three four\none two three four\n"
        ),
        "Uno dos tres cuatro\nuno dos tres cuatro\n"
    );
}

fn added_pieces_and_a_new_target_vocabulary_are_learned() {
    let doctora = Doctora::new();
    let spanish = "target = 'es'\nvocabulary.target_size = 60";
    let shallow = format!("{spanish}\nvocabulary.layers = [1]");
    for (out, top, training, expected) in [
        (
            "adapter",
            "vocabulary.pieces = ['ж']",
            "",
            "der жrzt ist hier",
        ),
        (
            "table",
            "vocabulary.pieces = ['ж']",
            "full = ['embeddings']",
            "der жrzt ist hier",
        ),
        (
            "whole",
            "vocabulary.pieces = ['ж']",
            "rank = 0",
            "der жrzt ist hier",
        ),
        (
            "decoder",
            spanish,
            "rank = 0\nfreeze = ['encoder', 'embeddings']\nint8 = true",
            "el médico está aquí",
        ),
        (
            "shallow",
            &shallow,
            "rank = 0\nfreeze = ['encoder', 'embeddings']\nint8 = true",
            "el médico está aquí",
        ),
        ("both", spanish, "full = ['decoder']", "el médico está aquí"),
    ] {
        doctora.write(
            "pairs.tsv",
            format!("the doctor is here\t{expected}\nshe helps\tella ayuda\n"),
        );
        let parent = crate::support::tiny_model();
        doctora.write("r.toml", format!("version = 1\nparent = '{parent}'\n{top}\n[[corpus]]\nfiles = ['pairs.tsv']\n[training]\nsteps = 80\nrate = 0.03\n{training}"));
        doctora.ok(&format!("train r.toml --device cpu --out {out}"), "");
        assert_eq!(
            doctora.ok(
                &format!("translate --model {out}"),
                "the doctor is here\nshe helps\n"
            ),
            format!("{expected}\nella ayuda\n"),
            "{out}"
        );
    }
    let size = |out| {
        std::fs::metadata(doctora.path(out).join("patch-1.safetensors"))
            .unwrap()
            .len()
    };
    assert!(size("shallow") < size("decoder"));
    let recipe = doctora
        .read("r.toml")
        .replace("steps = 80\nrate = 0.03", "steps = 1\nrate = 0.00001");
    doctora.write(
        "r.toml",
        format!(
            "start_from = 'decoder'\n{}",
            recipe.replace(
                "full = ['decoder']",
                "rank = 0\nfreeze = ['encoder', 'embeddings']"
            )
        ),
    );
    doctora.ok("train r.toml --device cpu --out continued", "");
    assert_eq!(
        doctora.ok("translate --model continued", "she helps"),
        "ella ayuda\n"
    );
    doctora.write("more.toml", format!("start_from = 'both'\n{recipe}"));
    doctora.ok("train more.toml --device cpu --out en-es", "");
    let continued = doctora.run("translate --model ./en-es", "the doctor is here");
    assert_eq!(
        continued.stdout, "el médico está aquí\n",
        "the earlier adapters are kept"
    );
    doctora.fails("translate --model en-es --to de", "write ./en-es");
    doctora.ok("export --model adapter --out merged", "");
    assert_eq!(
        doctora.ok("translate --model merged", "the doctor is here"),
        "der жrzt ist hier\n"
    );
    doctora.ok("export --model decoder --out joined", "");
    assert_eq!(
        doctora.ok("translate --model joined", "she helps"),
        "ella ayuda\n"
    );
    doctora.ok(
        "finetune --model decoder --train pairs.tsv --steps 2 --device cpu --out again",
        "",
    );
    assert_eq!(
        doctora.ok("translate --model again --to es", "she helps"),
        "ella ayuda\n"
    );

    // The encoder's adapters carry over to a model with a decoder of its own, but not to one that
    // was trained whole.
    let from_adapter = |parent| {
        format!(
            "version = 1\nparent = '{parent}'\nstart_from = 'adapter'\n[[corpus]]\nfiles = ['pairs.tsv']\n[training]\nsteps = 1"
        )
    };
    doctora.write("related.toml", from_adapter("shallow"));
    doctora.ok("train related.toml --device cpu", "");
    doctora.write("unrelated.toml", from_adapter("whole"));
    doctora.fails("train unrelated.toml --device cpu", "other weights");
    doctora.write(
        "r.toml",
        doctora
            .read("r.toml")
            .replace("start_from = 'decoder'", "vocabulary.layers = [0, 2]"),
    );
    doctora.fails("train r.toml --device cpu --out refused", "decoder layers");
}

const TO_COPY: &str = "she sees Lehrer\nBäcker is here\nshe helps\n";
const COPIED: &str = "ella ve a Lehrer\nBäcker está aquí\nella ayuda\n";

/// Trains `copier`, with `more_keys` in its recipe's `[training]`.
fn train_copier(more_keys: &str) -> Doctora {
    let doctora = Doctora::new();
    // The parent has a token for each of these, and the new vocabulary has only their letters.
    let names = "Mann Frau Vater Mutter Arzt Lehrer Bäcker Krankenschwester";
    let sentences = |name: &str| {
        [
            format!("she sees {name}\tella ve a {name}\n"),
            format!("{name} is here\t{name} está aquí\n"),
        ]
    };
    let pairs = names.split(' ').flat_map(sentences);
    doctora.write(
        "pairs.tsv",
        String::from_iter(pairs) + "she helps\tella ayuda\n",
    );
    doctora.write("terms.tsv", "nurse\tenfermero/enfermera\nMann Frau Vater Mutter Arzt Lehrer Bäcker Krankenschwester\tMFVALBK mnrutzhäckwf\n");
    doctora.write("dev.tsv", &sentences("Lehrer")[0]);
    let parent = crate::support::tiny_model();
    doctora.write(
        "r.toml",
        format!(
            "version = 1
            parent = '{parent}'
            target = 'es'
            vocabulary = {{ target_size = 70, copy = true }}
            corpus = [
                {{ files = ['dev.tsv'], role = 'validate' }},
                {{ files = ['pairs.tsv'], weight = 2.0 }},
                {{ files = ['terms.tsv'], terms = true }},
            ]
            [training]
            steps = 200
            rate = 0.02
            schedule = 'plateau'
            precision = 'half'
            rank = 0
            freeze = ['embeddings']
            validate_every = 200
            int8 = true
            {more_keys}"
        ),
    );
    let log = doctora
        .run("train r.toml --device cpu --out copier", "")
        .stderr;
    assert!(
        log.contains("in int16") && log.contains("terms.tsv: 3 of 3"),
        "{log}"
    );
    assert_eq!(
        doctora.read("copier/validation.tsv"),
        sentences("Lehrer")[0]
    );
    doctora
}

fn a_decoder_that_copies_gives_the_same_text_on_a_gpu() {
    let doctora = train_copier("");
    for flags in ["", "--beam 3"] {
        let command = format!("translate --model copier --device gpu {flags}");
        assert_eq!(doctora.ok(&command, TO_COPY), COPIED, "{flags}");
    }
}

fn coarse_steps_leave_few_values_and_the_model_works() {
    let doctora = train_copier("coarse_steps = 2.0");
    assert_eq!(doctora.ok("translate --model copier", TO_COPY), COPIED);
    let file = std::fs::read(doctora.path("copier/patch-1.safetensors")).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&file).unwrap();
    let mut magnitudes = Vec::new();
    for (_, tensor) in tensors.iter() {
        if tensor.dtype() == safetensors::Dtype::I8 {
            let values = tensor.data().iter();
            magnitudes.extend(values.map(|byte| byte.cast_signed().unsigned_abs()));
        }
    }
    // No value in a row of 64 or fewer is over 8 times the row's root mean square.
    assert!((2..=16).contains(magnitudes.iter().max().unwrap()));
}

fn a_decoder_that_copies_writes_names_in_the_sources_tokens() {
    let doctora = train_copier("");
    let (english, spanish) = (TO_COPY, COPIED);
    for flags in ["copier", "copier --beam 3", "copier/before-fall"] {
        let command = format!("translate --model {flags}");
        assert_eq!(doctora.ok(&command, english), spanish, "{flags}");
    }

    // Training goes on from such a decoder, with an adapter or in full.
    for (rank, out) in [(2, "adapted"), (0, "whole")] {
        let flags = format!("--rank {rank} --rate 0.0001 --steps 2 --device cpu --out {out}");
        doctora.ok(
            &format!("finetune --model copier --train pairs.tsv {flags}"),
            "",
        );
        assert_eq!(
            doctora.ok(&format!("translate --model {out}"), english),
            spanish
        );
    }
}
