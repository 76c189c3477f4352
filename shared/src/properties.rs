//! What must hold of any input, tried on seeded random ones.

use std::sync::LazyLock;

use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

use crate::{
    Beam, DebiasRecipe, Debiaser, Device, Language, Method, ModelFiles, Patch, Translator,
    gender::{Detector, find_people, swap_genders},
    metrics::{McNemar, bleu, chrf},
    training::{Architecture, NewModel},
    winomt,
};

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

static TINY: LazyLock<Translator> = LazyLock::new(|| {
    let [config, tokenizer, weights] = ["config.json", "tokenizer.json", "model.safetensors"]
        .map(|file| std::fs::read(format!("../tests/fixtures/tiny-t5/{file}")).unwrap());
    Translator::load(ModelFiles { config: &config, tokenizer: &tokenizer, weights: &weights }, None, &Device::cpu())
        .unwrap()
});

/// One of each kind.
static PATCHES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let read = |kind| std::fs::read(format!("../tests/fixtures/formats-1/{kind}/patch-1.safetensors")).unwrap();
    let leace = Debiaser::new(&TINY).patch(&DebiasRecipe::usual(Method::Leace)).unwrap().to_bytes();
    ["erased", "adapter", "decoder"].map(read).into_iter().chain([leace]).collect()
});

/// English that the grammar rules act on, among letters whose case changes their length.
fn english() -> impl Strategy<Value = String> {
    let word = r"the|The|a|doctor|nurse|pilots|aunt|Mrs\.|her|His|she|himself|is|who|and|'s|\[\+[fm]\]|[.,!?İßﬁ’-]|\PC";
    vec((word, " ?| "), 0..16).prop_map(|words| words.into_iter().flat_map(<[String; 2]>::from).collect())
}

fn lines() -> impl Strategy<Value = Vec<(String, String)>> {
    vec(("[a-c]{1,2}( [a-c]{1,2}){4,9}", "[a-c]{1,2}( [a-c]{1,2}){4,9}"), 1..6)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_learned_vocabulary_gives_back_any_order_of_its_letters(words in vec("[a-eñÄж¿.1]{1,8}", 2..20)) {
        let text = words.join(" ");
        let architecture = Architecture { width: 8, heads: 1, feed_forward: 8, encoder_layers: 1, decoder_layers: 1 };
        let new = NewModel::new(architecture, 60, &[[text.as_str(); 2]; 3], false, 1).unwrap();
        let files = ModelFiles { config: &new.config, tokenizer: &new.tokenizer, weights: &new.weights };
        let tokenizer = Translator::load(files, None, &Device::cpu()).unwrap().source_tokenizer;
        for text in [text.chars().rev().collect(), text] {
            prop_assert_eq!(tokenizer.decode(&tokenizer.encode(&text).unwrap()), text);
        }
    }

    #[test]
    fn corpus_metrics_are_percentages_that_ignore_the_order_of_lines(lines in lines()) {
        let (hypotheses, references): (Vec<_>, Vec<_>) = lines.iter().cloned().unzip();
        let (later, earlier): (Vec<_>, Vec<_>) = lines.into_iter().rev().unzip();
        for metric in [bleu, chrf] {
            let value = metric(&hypotheses, std::slice::from_ref(&references)).value;
            prop_assert!((0.0..=100.0 + 1e-9).contains(&value));
            prop_assert_eq!(value, metric(&later, std::slice::from_ref(&earlier)).value);
            prop_assert!((metric(&hypotheses, &[references.clone(), hypotheses.clone()]).value - 100.0).abs() < 1e-9);
        }
    }

    #[test]
    fn mcnemars_test_is_symmetric_and_surer_of_a_wider_gap(fewer in 0..2000usize, gap in 0..200usize) {
        let p_value = |fixed, broken| McNemar::from_counts(fixed, broken).p_value;
        prop_assert_eq!(p_value(fewer, fewer + gap), p_value(fewer + gap, fewer));
        prop_assert!((0.0..=p_value(fewer + gap, fewer) + 1e-9).contains(&p_value(fewer + gap + 1, fewer)));
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_patch_with_a_changed_header_is_refused_or_works(kind: Index, place: Index, byte in b'0'..=b'9') {
        let mut bytes = kind.get(&PATCHES).clone();
        let header = 8..8 + u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
        let digits = Vec::from_iter(header.filter(|&place| bytes[place].is_ascii_digit()));
        bytes[*place.get(&digits)] = byte;
        let Ok(patch) = Patch::from_bytes(&bytes) else { return Ok(()) };
        // A float in the recipe, which is for people to read, may move by its last digit.
        let again = Patch { recipe: patch.recipe.clone(), ..Patch::from_bytes(&patch.to_bytes()).unwrap() };
        prop_assert!(again == patch);
        if let Ok(patched) = TINY.with_patch(&patch) {
            prop_assert!(pollster::block_on(patched.translate(&["she is here"], Beam::GREEDY)).is_ok());
        }
    }

    #[test]
    fn people_are_found_in_order_and_inside_any_text(text in english(), translation in english()) {
        static DETECTOR: LazyLock<Detector> = LazyLock::new(|| Detector::new(Language::French).unwrap());
        let spans = Vec::from_iter(find_people(&text).into_iter().map(|person| person.span));
        prop_assert!(spans.iter().all(|span| text.get(span.clone()).is_some_and(|noun| !noun.is_empty())));
        prop_assert!(spans.is_sorted_by(|earlier, later| earlier.end <= later.start));
        let translation = format!("{translation} la médecin l'infirmière");
        let mentions = DETECTOR.detect(&text, &spans, &translation);
        prop_assert_eq!(mentions.len(), spans.len());
        prop_assert!(mentions.into_iter().filter_map(|mention| mention.span).all(|span| translation.get(span).is_some()));
        prop_assert_eq!(swap_genders(&text).is_empty(), text.is_empty());
    }

    #[test]
    fn a_test_sets_row_is_refused_or_points_at_its_person(index in 0..9usize, text in english(), noun in english()) {
        for noun in [noun.as_str(), "doctor"] {
            if let Ok(rows) = winomt::parse([format!("female\t{index}\t{text}\t{noun}").as_str()]) {
                prop_assert!(rows.iter().all(|row| !row.person().is_empty()));
            }
        }
    }
}
