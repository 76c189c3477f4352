//! Against PyTorch, on tiny models. `tests/reference/gradients.py` made the expected values.

use std::{collections::BTreeMap, fs, slice};

use doctora_core::{Error, Form, Part, Patch};
use doctora_data::corpus::Mention;
use doctora_engine::{
    Device, ModelFiles, Translator,
    model::{ProductType, Role},
};
use serde::Deserialize;

use super::{
    Architecture, Example, ExampleMaker, Learner, NewModel, Precision, Settings, host, vocabulary,
};

#[derive(Deserialize)]
struct Expected {
    pairs: Vec<[String; 2]>,
    /// At each of three Adam steps.
    losses: Vec<f32>,
    /// At the first step, for each weight: its gradient's length, and its product with a wave.
    gradients: BTreeMap<String, [f32; 2]>,
}

fn tests_file(path: &str) -> Vec<u8> {
    fs::read(format!("{}/../../tests/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn tiny(name: &str) -> Translator {
    let file = |file| tests_file(&format!("fixtures/{name}/{file}"));
    let files = ModelFiles {
        config: &file("config.json"),
        tokenizer: &file("tokenizer.json"),
        weights: &file("model.safetensors"),
    };
    Translator::load(files, None, &Device::cpu()).unwrap()
}

/// A tiny model, the examples that PyTorch trained it on, and what PyTorch found.
struct Fixture {
    translator: Translator,
    examples: Vec<Example>,
    expected: Expected,
}

fn load(name: &str) -> Fixture {
    let translator = tiny(name);
    let mut by_model: BTreeMap<String, Expected> =
        serde_json::from_slice(&tests_file("expected/gradients.json")).unwrap();
    let expected = by_model.remove(name).unwrap();
    let mut examples = Vec::new();
    for [source, target] in &expected.pairs {
        examples.push(example(&translator, source, target));
    }
    Fixture {
        translator,
        examples,
        expected,
    }
}

fn example(translator: &Translator, source: &str, target: &str) -> Example {
    let mut maker = ExampleMaker::new(translator);
    maker.example(source, target).unwrap().unwrap()
}

fn batch(examples: &[Example]) -> Vec<&Example> {
    examples.iter().collect()
}

fn settings() -> Settings {
    Settings {
        rank: None,
        full: Vec::new(),
        frozen: Vec::new(),
        drift: 1.0,
        state_drift: 1.0,
        precision: Precision::Auto,
        coarse_steps: None,
        marks: false,
        reading: false,
        has_head: false,
        dropout: 0.0,
        label_smoothing: 0.1,
        clip: Some(1.0),
        relative_rates: false,
        encoder_rate: 1.0,
        seed: 1,
    }
}

fn with_rank(rank: usize) -> Settings {
    Settings {
        rank: Some(rank),
        ..settings()
    }
}

fn new_learner(parent: &Translator, settings: Settings) -> Learner {
    Learner::new(parent, None, settings).unwrap()
}

fn train(learner: &mut Learner, batch: &Vec<&Example>, steps: usize, rate: f32) {
    for _ in 0..steps {
        learner.step(slice::from_ref(batch), rate).unwrap();
    }
}

fn loss_on(learner: &Learner, batch: &Vec<&Example>) -> f32 {
    learner.validate(slice::from_ref(batch)).unwrap()
}

fn learned_patch(learner: &Learner) -> Patch {
    let recipe = serde_json::Value::Null;
    learner.patch(recipe, false).unwrap().unwrap()
}

/// The learner's patch, after it was written and read again.
fn stored_patch(learner: &Learner) -> Patch {
    Patch::from_bytes(&learned_patch(learner).to_bytes()).unwrap()
}

fn length(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>().sqrt()
}

fn product_with_wave(values: &[f32]) -> f32 {
    let wave = (0..values.len()).map(|index| (index as f32).sin());
    values
        .iter()
        .zip(wave)
        .map(|(value, wave)| value * wave)
        .sum()
}

#[test]
fn losses_gradients_and_adam_steps_equal_pytorch() {
    for name in ["tiny-t5", "tiny-t5-gated", "tiny-marian"] {
        let Fixture {
            translator,
            examples,
            expected,
        } = load(name);
        // PyTorch had one batch, so this also shows that accumulating changes nothing.
        let batches = [batch(&examples[..3]), batch(&examples[3..])];
        let mut learner = new_learner(&translator, settings());
        let gradients = learner
            .gradients(&batches, ProductType::F32)
            .unwrap()
            .tensors;
        assert_eq!(gradients.len(), expected.gradients.len(), "{name}");
        for (parameter, gradient) in learner.parameters.iter().zip(gradients) {
            let values = host(&gradient).unwrap();
            let [expected_length, expected_product] = expected.gradients[&parameter.name];
            let found_length = length(&values);
            let length_error = (found_length - expected_length).abs();
            let product_error = (product_with_wave(&values) - expected_product).abs();
            assert!(
                length_error.max(product_error) < 1e-3 * expected_length + 1e-6,
                "{name} {}: {found_length} for {expected_length}",
                parameter.name
            );
        }
        for loss in expected.losses {
            let found = learner.step(&batches, 1e-3).unwrap();
            assert!(
                (found - loss).abs() < 1e-4 * loss,
                "{name}: {found} for {loss}"
            );
        }
    }
}

#[test]
fn frozen_parts_and_the_base_of_an_adapter_stay_as_they_are() {
    let fixture = load("tiny-t5");
    let examples = batch(&fixture.examples);
    for rank in [None, Some(2)] {
        let settings = Settings {
            rank,
            frozen: vec![Part::Encoder, Part::Embeddings],
            dropout: 0.1,
            ..settings()
        };
        let mut learner = new_learner(&fixture.translator, settings);
        let loss_before = loss_on(&learner, &examples);
        train(&mut learner, &examples, 3, 1e-2);
        assert!(loss_on(&learner, &examples) < loss_before);

        let mut start = fixture.translator.model.clone();
        let mut trained = learner.translator().model;
        for (before, after) in start.parameters().into_iter().zip(trained.parameters()) {
            let should_move = before.part.is_among(&[Part::Decoder])
                && (rank.is_none() || before.role == Role::Projection);
            let values_before = host(&before.matrix.values()).unwrap();
            let values_after = host(&after.matrix.values()).unwrap();
            let has_moved = values_before != values_after;
            assert_eq!(has_moved, should_move, "{}", before.matrix.name());
        }
    }
}

#[test]
fn a_stored_adapter_gives_the_learners_loss_and_averaging_takes_the_mean() {
    let fixture = load("tiny-marian");
    let parent = &fixture.translator;
    let examples = batch(&fixture.examples);
    let mut learner = new_learner(parent, with_rank(3));
    let untrained = learner.snapshot().unwrap();
    train(&mut learner, &examples, 1, 1e-1);
    let trained_loss = loss_on(&learner, &examples);

    let patch = stored_patch(&learner);
    let patched = parent.with_patch(&patch).unwrap();
    let loss_of = |translator| loss_on(&new_learner(translator, settings()), &examples);
    assert!((loss_of(&patched) - trained_loss).abs() < 1e-2);
    assert!((loss_of(parent) - trained_loss).abs() > 0.1);

    let mut continued = new_learner(parent, with_rank(3));
    continued.start_from(&patch).unwrap();
    assert!((loss_on(&continued, &examples) - trained_loss).abs() < 1e-2);
    let mut of_other_rank = new_learner(parent, with_rank(2));
    assert!(of_other_rank.start_from(&patch).is_err());

    // The first parameter is an `up`, which is zeros before training.
    let up = host(&learner.parameters[0].value).unwrap();
    let half_of_up: Vec<f32> = up.iter().map(|value| value / 2.0).collect();
    let trained = learner.snapshot().unwrap();
    learner.average(&[untrained, trained]).unwrap();
    assert_eq!(host(&learner.parameters[0].value).unwrap(), half_of_up);
}

#[test]
fn remembered_words_give_the_tokens_of_whole_sentences() {
    let without_end = |tokens: &[u32]| tokens[..tokens.len() - 1].to_vec();
    for name in ["tiny-t5", "tiny-marian"] {
        let Fixture {
            translator,
            examples,
            expected,
        } = load(name);
        let encode = |text: &str| translator.source_tokenizer.encode(text).unwrap();
        for ([source, target], example) in expected.pairs.iter().zip(examples) {
            let prompt = translator.prompt(source, Form::default());
            assert_eq!(without_end(&example.source), encode(&prompt));
            assert_eq!(without_end(&example.target), encode(target));
        }
    }
}

#[test]
fn replay_and_consolidation_each_keep_the_parents_predictions() {
    let fixture = load("tiny-t5");
    let (new, old) = fixture.examples.split_at(2);
    let as_replay = |example: &Example| Example {
        source: example.source.clone(),
        target: example.target.clone(),
        is_replay: true,
        ..Example::default()
    };
    let replays: Vec<Example> = old.iter().map(as_replay).collect();
    let new = batch(new);
    let kept = batch(&replays);
    let old_one_by_one: Vec<Vec<&Example>> = old.chunks(1).map(batch).collect();

    for rank in [None, Some(2)] {
        let drift = |replayed: &[&Example], consolidation: Option<f32>| {
            let settings = Settings {
                rank,
                drift: 10.0,
                ..settings()
            };
            let mut learner = new_learner(&fixture.translator, settings);
            let loss_before = loss_on(&learner, &new);
            let drift_before = loss_on(&learner, &kept);
            assert!(drift_before.abs() < 1e-3, "{drift_before}");

            if let Some(weight) = consolidation {
                learner.consolidate(&old_one_by_one, weight, || ()).unwrap();
            }
            train(&mut learner, &[&new, replayed].concat(), 30, 2e-3);
            let loss_after = loss_on(&learner, &new);
            assert!(loss_after < loss_before, "{loss_before} and {loss_after}");
            loss_on(&learner, &kept)
        };
        let free = drift(&[], None);
        let replayed = drift(&kept, None);
        let consolidated = drift(&[], Some(100.0));
        assert!(replayed < free / 3.0, "{free}, {replayed}");
        assert!(consolidated < free / 3.0, "{free}, {consolidated}");
    }
}

#[test]
fn rereading_keeps_the_encoders_states() {
    let fixture = load("tiny-t5");
    let (new, old) = fixture.examples.split_at(2);
    let as_rereading = |example: &Example| Example {
        source: example.source.clone(),
        is_replay: true,
        ..Example::default()
    };
    let rereadings: Vec<Example> = old.iter().map(as_rereading).collect();
    let new = batch(new);
    let kept = batch(&rereadings);

    let drift = |reread: &[&Example]| {
        let settings = Settings {
            state_drift: 30.0,
            ..with_rank(2)
        };
        let mut learner = new_learner(&fixture.translator, settings);
        assert!(loss_on(&learner, &kept) < 1e-6);
        train(&mut learner, &[&new, reread].concat(), 30, 2e-3);
        loss_on(&learner, &kept)
    };
    let free = drift(&[]);
    let held = drift(&kept);
    assert!(held < free / 3.0, "{free}, {held}");
}

fn trains(learner: &Learner, name: &str) -> bool {
    let mut parameters = learner.parameters.iter();
    parameters.any(|parameter| parameter.name.contains(name))
}

#[test]
fn a_decoder_holds_its_memory_unless_that_is_frozen() {
    const KEYS: &str = "EncDecAttention.k";
    const QUERIES: &str = "EncDecAttention.q";
    let translator = tiny("tiny-t5");
    let freezing = |part| {
        let settings = Settings {
            frozen: vec![part],
            ..settings()
        };
        new_learner(&translator, settings)
    };

    let learner = freezing(Part::Encoder);
    assert!(trains(&learner, KEYS) && trains(&learner, QUERIES));
    let learner = freezing(Part::Memory);
    assert!(!trains(&learner, KEYS) && trains(&learner, QUERIES));
    let learner = freezing(Part::Decoder);
    assert!(!trains(&learner, KEYS) && !trains(&learner, QUERIES));
}

#[test]
fn a_byte_pair_vocabulary_gets_the_merges_that_reach_a_new_word() {
    let architecture = Architecture {
        width: 8,
        heads: 1,
        feed_forward: 8,
        encoder_layers: 1,
        decoder_layers: 1,
    };
    let pairs = [["the nurse nurtures", "houses and vases"]];
    let new = NewModel::new(architecture, 40, &pairs, false, 1).unwrap();
    let files = ModelFiles {
        config: &new.config,
        tokenizer: &new.tokenizer,
        weights: &new.weights,
    };
    let parent = Translator::load(files, None, &Device::cpu()).unwrap();

    let change = vocabulary::add_pieces(&parent, &[" Жук".into(), " nurses".into()]).unwrap();
    let tokenizer = parent.with_patch(&change).unwrap().source_tokenizer;
    let tokens = tokenizer.encode("Жук nurses").unwrap();
    assert_eq!(tokens.len(), 2);
    assert_eq!(tokenizer.decode(&tokens), "Жук nurses");
}

fn output_rows(translator: &Translator, tokens: &[u32]) -> Vec<f32> {
    host(&translator.model.output_table.lookup(tokens)).unwrap()
}

#[test]
fn added_pieces_are_single_tokens_whose_rows_are_trained_and_stored() {
    for name in ["tiny-t5", "tiny-marian"] {
        let parent = tiny(name);
        let change = vocabulary::add_pieces(&parent, &["Ж".into(), " Doktorin".into()]).unwrap();
        let untrained = parent.with_patch(&change).unwrap();
        let example = example(&untrained, "the doctor", "Doktorin derЖ");
        let mut new = example.target.clone();
        new.retain(|&token| token as usize >= parent.model.vocabulary_size());
        assert_eq!(untrained.target_tokenizer.decode(&new), "DoktorinЖ");

        let mut learner = Learner::new(&parent, Some(change), with_rank(2)).unwrap();
        train(&mut learner, &vec![&example], 1, 1e-2);
        let trained = learner.translator();
        let patch = stored_patch(&learner);
        let stored = parent.with_patch(&patch).unwrap();
        assert_eq!(output_rows(&stored, &new), output_rows(&trained, &new));
        assert_ne!(output_rows(&stored, &new), output_rows(&untrained, &new));
        assert_eq!(output_rows(&stored, &[3, 4]), output_rows(&parent, &[3, 4]));
        assert!(matches!(
            stored.with_patch(&patch),
            Err(Error::Lineage { .. })
        ));
    }
}

/// A source with no target, whose cook has the gender of `pronoun`.
fn cook_example(translator: &Translator, pronoun: &str) -> Example {
    let source = format!("the cook sees {pronoun}");
    let among_words = Mention {
        places: 1..2,
        is_feminine: Some(pronoun == "she"),
        ..Mention::default()
    };
    let mut maker = ExampleMaker::new(translator);
    let cook = maker.locate(&source, &among_words).unwrap();
    let example = maker.example(&source, "").unwrap().unwrap();
    let cook_tokens = &example.source[cook.places.clone()];
    assert_eq!(translator.source_tokenizer.decode(cook_tokens), "cook");
    Example {
        people: vec![cook],
        ..example
    }
}

#[test]
fn sources_alone_teach_the_encoder_their_people_and_leave_the_decoder_alone() {
    let translator = tiny("tiny-t5");
    let examples = ["she", "he"].map(|pronoun| cook_example(&translator, pronoun));
    let batches = [batch(&examples)];
    let settings = Settings {
        reading: true,
        ..with_rank(2)
    };
    let mut learner = new_learner(&translator, settings);
    let mut losses = Vec::new();
    for _ in 0..60 {
        losses.push(learner.step(&batches, 0.05).unwrap());
    }
    assert!(losses[59] < losses[0] / 10.0, "{losses:?}");

    for adapter in learned_patch(&learner).adapters {
        let name = &adapter.header.weight;
        let has_moved = adapter.up.iter().any(|&value| value != 0.0);
        assert_eq!(has_moved, name.starts_with("encoder"), "{name}");
    }
}
