//! What an export does with no help from Doctora. `transformers` reads its `tokenizer.json` with the
//! same library as these tests; `benchmarks/export.py` runs the whole model there.

use serde_json::Value;
use tokenizers::Tokenizer;

use crate::support::Doctora;

tests! {
    its_tokenizer_reads_marks_and_restores_letters needs Data,
    spanish_has_both_vocabularies_in_one needs Data,
    a_decoder_that_does_not_copy_cannot_write_its_sources_tokens needs Data,
}

fn export(model: &str) -> (Doctora, Tokenizer) {
    let doctora = Doctora::new();
    doctora.ok(&format!("export --model {model} --out out"), "");
    let tokenizer = Tokenizer::from_file(doctora.path("out/tokenizer.json")).unwrap();
    (doctora, tokenizer)
}

fn ids(tokenizer: &Tokenizer, text: &str) -> Vec<u32> {
    tokenizer.encode(text, true).unwrap().get_ids().to_vec()
}

fn its_tokenizer_reads_marks_and_restores_letters() {
    for (language, prefix, sentence) in [
        (
            "de",
            "German",
            "Die Ärztin kauft Öl und Äpfel in Österreich.",
        ),
        (
            "fr",
            "French",
            "À Noël, sa sœur naïve a un œuf. Êtes-vous là ? Ça va.",
        ),
    ] {
        let model = format!("en-{language}-debiased");
        let (doctora, tokenizer) = export(&model);
        let prefix = format!("translate English to {prefix}: ");
        for (typed, spelled) in [
            (
                "The doctor[+F] isn’t here.",
                "The doctor * female isn't here.",
            ),
            ("[+f] A cook[+m] left.", "* women : A cook * male left."),
            ("[+m] A cook left.", "A cook left."),
        ] {
            let [typed, spelled] =
                [typed, spelled].map(|text| ids(&tokenizer, &format!("{prefix}{text}")));
            assert_eq!(typed, spelled);
        }
        let decoded = |text| tokenizer.decode(&ids(&tokenizer, text), true).unwrap();
        assert_eq!(decoded(sentence), sentence);
        assert_eq!(decoded("Peña"), "Pe\u{fffd}a");

        let card = doctora.read("out/README.md");
        for part in [
            prefix.as_str(),
            "CC BY-SA 3.0",
            "It has no guard",
            &format!("### {model}"),
        ] {
            assert!(card.contains(part), "{part}");
        }
        let line = "My aunt is a doctor.";
        assert_eq!(
            doctora.ok("translate --model out", line),
            doctora.ok(&format!("translate --model {model}"), line)
        );
    }
}

fn spanish_has_both_vocabularies_in_one() {
    let (doctora, tokenizer) = export("en-es-debiased");
    let settings: Value =
        serde_json::from_str(&doctora.read("out/generation_config.json")).unwrap();
    // Four decoder layers of 13 tensors, six encoder layers of 8, and for each side a final norm,
    // the positions and a table.
    let weights = std::fs::read(doctora.path("out/model.safetensors")).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&weights).unwrap();
    assert_eq!(tensors.len(), 4 * 13 + 6 * 8 + 2 * 3);
    assert!(
        tensors
            .tensor("decoder.block.1.layer.0.SelfAttention.q.weight")
            .is_ok()
    );

    let suppressed = settings["suppress_tokens"].as_array().unwrap();
    let mut target = vec![settings["decoder_start_token_id"].as_u64().unwrap() as u32];
    // The name is copied, and so is written in the source's tokens.
    for piece in [
        "\u{e000}▁",
        "\u{e000}¿",
        "▁London",
        "\u{e000}▁es",
        "\u{e000}▁grande",
        "\u{e000}?",
    ] {
        target.push(tokenizer.token_to_id(piece).unwrap());
    }
    target.push(settings["eos_token_id"].as_u64().unwrap() as u32);
    // A source's token is suppressed, until the card's snippet finds it in the sentence.
    let is_suppressed = |&id: &u32| suppressed.contains(&id.into());
    let held_back = Vec::from_iter(target[1..].iter().copied().filter(is_suppressed));
    assert_eq!(held_back, [tokenizer.token_to_id("▁London").unwrap()]);
    assert!(
        doctora
            .read("out/README.md")
            .contains("suppress_tokens=suppressed")
    );
    assert_eq!(
        tokenizer.decode(&target, true).unwrap(),
        "¿London es grande?"
    );
}

fn a_decoder_that_does_not_copy_cannot_write_its_sources_tokens() {
    let (doctora, tokenizer) = export("en-es-v1");
    let settings: Value =
        serde_json::from_str(&doctora.read("out/generation_config.json")).unwrap();
    let suppressed = settings["suppress_tokens"].as_array().unwrap();
    let source = ids(&tokenizer, "La casa");
    assert!(source.iter().all(|&id| suppressed.contains(&id.into())));

    let own = ["▁La", "▁casa", "."].map(|piece| format!("\u{e000}{piece}"));
    let target = own.map(|piece| tokenizer.token_to_id(&piece).unwrap());
    assert!(target.iter().all(|&id| !suppressed.contains(&id.into())));
    assert_eq!(tokenizer.decode(&target, true).unwrap(), "La casa.");
}
