//! Turns sentence pairs into the examples of tokens that the learner takes. A pair's *focus* is the
//! words of its translation that show a gender, such as "Die Ärztin" in "Die Ärztin kam". They
//! always count in the loss, and the other words, the *background*, may count only at random.

use anyhow::Result;
use doctora_data::corpus::{Pair, identity};
use doctora_engine::Translator;
use doctora_files::{progress::Progress, say};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{batches::WeightedCorpus, data::PreparedCorpus, recipe::Role};
use crate::learner::{Example, ExampleMaker};

/// Decides which of a target's tokens count in the loss.
#[derive(Clone, Copy)]
pub struct Weighing {
    /// The probability that a word outside a pair's focus counts.
    pub background: f64,
    /// The parent's vocabulary ends here.
    pub first_new_token: u32,
}

/// All of a run's examples, by what they are for.
#[derive(Default)]
pub struct Examples {
    /// These are trained on.
    pub corpora: Vec<WeightedCorpus>,
    /// These tell elastic weight consolidation which of the parent's weights matter.
    pub to_consolidate: Vec<Example>,
    pub validation: Vec<Example>,
}

impl Examples {
    /// Tokenizes a corpus, and files its examples by what they are for.
    pub fn add(
        &mut self,
        corpus: &PreparedCorpus,
        translator: &Translator,
        weighing: Weighing,
    ) -> Result<()> {
        let role = corpus.settings.role;
        let examples = tokenize(translator, &corpus.pairs, role, weighing)?;
        let held_out = tokenize(translator, &corpus.held_out, role, weighing)?;

        self.validation.extend(held_out);
        match role {
            Role::Validate => {}
            Role::Consolidate => self.to_consolidate.extend(examples),
            Role::Learn | Role::Replay | Role::Reread => self.corpora.push(WeightedCorpus {
                examples,
                weight: corpus.settings.weight,
            }),
        }
        Ok(())
    }

    pub fn has_any_to_train_on(&self) -> bool {
        self.corpora
            .iter()
            .any(|corpus| !corpus.examples.is_empty())
    }
}

fn tokenize(
    translator: &Translator,
    pairs: &[Pair],
    role: Role,
    weighing: Weighing,
) -> Result<Vec<Example>> {
    let progress = &Progress::items("Pairs tokenized", Some(pairs.len() as u64));
    // A maker remembers the tokens of each word, so each thread takes one long run of pairs.
    let pairs_per_thread = pairs.len().div_ceil(rayon::current_num_threads()).max(1);
    let examples = pairs.par_chunks(pairs_per_thread).flat_map_iter(|chunk| {
        let mut maker = ExampleMaker::new(translator);
        chunk.iter().filter_map(move |pair| {
            progress.advance(1);
            make_example(&mut maker, pair, role, weighing).transpose()
        })
    });
    let examples: Vec<Example> = examples.collect::<Result<_>>()?;

    let too_long = pairs.len() - examples.len();
    if too_long > 0 {
        say!("warning: {too_long} pairs have too many tokens for the model, and are left out");
    }
    Ok(examples)
}

/// `None` if the pair has too many tokens for the model.
fn make_example(
    maker: &mut ExampleMaker,
    pair: &Pair,
    role: Role,
    weighing: Weighing,
) -> Result<Option<Example>> {
    // A corpus to reread only holds the encoder to its first states, so it needs no translations.
    let target = match role {
        Role::Reread => "",
        _ => &pair.target,
    };
    let Some(mut example) = maker.example(&pair.source, target)? else {
        return Ok(None);
    };
    example.is_replay = role.is_replayed();
    example.ignored = ignored_tokens(maker, &example, pair, target, weighing.background)?;
    // The parent would write its unknown token for a new piece, so the piece is learned instead.
    let is_old = |&token: &u32| token < weighing.first_new_token;
    if example.is_replay && !example.target.iter().all(is_old) {
        example.is_replay = false;
        example.ignored = example.target.iter().map(is_old).collect();
    }
    for person in &pair.people {
        example.people.push(maker.locate(&pair.source, person)?);
    }
    Ok(Some(example))
}

/// For each token of `target`, whether the loss leaves it out. The loss counts the words in the
/// pair's focus, and each other word with the probability `background`. If the pair has no focus,
/// or no token would count, the result is empty and every token counts.
fn ignored_tokens(
    maker: &ExampleMaker,
    example: &Example,
    pair: &Pair,
    target: &str,
    background: f64,
) -> Result<Vec<bool>> {
    if pair.focus.is_empty() {
        return Ok(Vec::new());
    }
    // With a seed from the pair itself, the draws do not depend on how the threads share the work.
    let mut rng = ChaCha8Rng::seed_from_u64(identity(&pair.source));
    let ignored = maker.by_word(example, target, |word| {
        !pair.focus.has(word) && !rng.random_bool(background)
    })?;
    let counts_any_token = ignored.contains(&false);
    Ok(if counts_any_token {
        ignored
    } else {
        Vec::new()
    })
}
