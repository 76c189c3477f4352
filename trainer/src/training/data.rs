//! A recipe's corpora, cleaned, sampled and split.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use rand::{
    SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::Recipe;
use crate::{
    corpus::{self, Cleaner, Counts, Pair, identity},
    datasets, input,
    progress::Progress,
    storage,
};

/// Validation takes at most one pair in this many.
const VALIDATION_DIVISOR: usize = 20;
/// With fewer, a validation loss is too noisy to stop on.
const MIN_VALIDATION_PAIRS: usize = 10;

pub struct Prepared {
    /// In the recipe's order.
    pub corpora: Vec<Vec<Pair>>,
    pub validation: Vec<Pair>,
    pub summaries: Vec<Summary>,
}

#[derive(Serialize)]
pub struct Summary {
    /// SHA-256 by the recipe's name for each file.
    pub files: BTreeMap<String, String>,
    #[serde(flatten)]
    pub counts: Counts,
}

/// `target` is the recipe's or its parent's.
pub fn prepare(recipe: &Recipe, target: &str) -> Result<Prepared> {
    let mut cleaner = Cleaner {
        normalize_punctuation: recipe.data.normalize_punctuation,
        max_words: recipe.data.max_words,
        max_ratio: recipe.data.max_ratio,
        excluded: test_sentences(recipe)?,
        seen: HashSet::new(),
    };
    let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
    let (mut corpora, mut summaries) = (Vec::new(), Vec::new());
    let wanted = [recipe.source.as_str(), target];
    for corpus in &recipe.corpus {
        let columns = corpus.languages.as_ref().map_or(wanted, |codes| codes.each_ref().map(String::as_str));
        ensure!(
            columns == wanted || columns == [wanted[1], wanted[0]],
            "a corpus in {} cannot teach {}",
            columns.join(" and "),
            wanted.join(" to ")
        );
        let paths = corpus.files.iter().map(|file| locate(recipe, file)).collect::<Result<Vec<_>>>()?;
        let (mut pairs, mut counts, progress) = (Vec::new(), Counts::default(), Progress::items("Pairs read", None));
        corpus::read(&paths, columns, |pair| {
            let pair = if columns == wanted { pair } else { Pair { source: pair.target, target: pair.source } };
            pairs.extend(cleaner.clean(pair, &mut counts));
            progress.advance(1);
        })?;
        keep_share(&mut pairs, corpus.share, &mut counts, &mut rng);
        let files = corpus
            .files
            .iter()
            .zip(&paths)
            .map(|(name, path)| Ok((name.display().to_string(), storage::sha256_of_file(path)?)));
        summaries.push(Summary { files: files.collect::<Result<_>>()?, counts });
        corpora.push(pairs);
    }
    let mut prepared = Prepared { corpora, validation: Vec::new(), summaries };
    if recipe.data.balance {
        prepared.balance(recipe, &mut rng)?;
    }
    prepared.hold_out(recipe.data.validation, &mut rng);
    Ok(prepared)
}

/// Beside the recipe, or else among the public data.
fn locate(recipe: &Recipe, file: &Path) -> Result<PathBuf> {
    let beside = recipe.folder.join(file);
    let local = storage::variable("DOCTORA_DATA").map(|folder| Path::new(&folder).join(file));
    match file.to_str().filter(|name| datasets::is_known(name)) {
        _ if beside.exists() => Ok(beside),
        Some(name) => datasets::find(name),
        None => Ok(local.filter(|path| path.exists()).unwrap_or(beside)),
    }
}

/// Every column of every line counts, so that a TSV file or WinoMT serves as it is.
fn test_sentences(recipe: &Recipe) -> Result<HashSet<u64>> {
    let mut sentences = HashSet::new();
    for file in &recipe.data.exclude {
        sentences
            .extend(input::read_all(&locate(recipe, file)?)?.iter().flat_map(|line| line.split('\t')).map(identity));
    }
    Ok(sentences)
}

fn keep_share(pairs: &mut Vec<Pair>, share: f64, counts: &mut Counts, rng: &mut ChaCha8Rng) {
    if share < 1.0 {
        let kept = (pairs.len() as f64 * share).round() as usize;
        counts.not_sampled += pairs.len() - kept;
        pairs.shuffle(rng);
        pairs.truncate(kept);
    }
}

impl Prepared {
    /// Samples each gender's corpora down to the size of the smallest gender's.
    fn balance(&mut self, recipe: &Recipe, rng: &mut ChaCha8Rng) -> Result<()> {
        let mut sizes = BTreeMap::<&String, usize>::new();
        for (corpus, pairs) in recipe.corpus.iter().zip(&self.corpora) {
            corpus.gender.iter().for_each(|gender| *sizes.entry(gender).or_default() += pairs.len());
        }
        ensure!(sizes.len() > 1, "balancing needs corpora of at least two genders");
        let smallest = sizes.values().copied().min().unwrap_or(0) as f64;
        for ((corpus, pairs), summary) in recipe.corpus.iter().zip(&mut self.corpora).zip(&mut self.summaries) {
            if let Some(gender) = &corpus.gender {
                keep_share(pairs, smallest / sizes[gender] as f64, &mut summary.counts, rng);
            }
        }
        Ok(())
    }

    /// Holds out sources with all their translations, or the others would give the answer away.
    fn hold_out(&mut self, wanted: usize, rng: &mut ChaCha8Rng) {
        let all: Vec<&Pair> = self.corpora.iter().flatten().collect();
        let count =
            Some(wanted.min(all.len() / VALIDATION_DIVISOR)).filter(|&count| count >= MIN_VALIDATION_PAIRS.min(wanted));
        let held: HashSet<u64> =
            all.choose_multiple(rng, count.unwrap_or(0)).map(|pair| identity(&pair.source)).collect();
        for (pairs, Summary { counts, .. }) in self.corpora.iter_mut().zip(&mut self.summaries) {
            let before = pairs.len();
            self.validation.extend(pairs.extract_if(.., |pair| held.contains(&identity(&pair.source))));
            (counts.held_out, counts.kept) = (before - pairs.len(), pairs.len());
        }
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = &self.counts;
        write!(
            formatter,
            "{}: {} of {} pairs",
            Vec::from_iter(self.files.keys().map(String::as_str)).join(" and "),
            counts.kept,
            counts.read
        )?;
        let reasons = [
            (counts.empty, "empty"),
            (counts.too_long, "too long"),
            (counts.unequal_lengths, "of unequal lengths"),
            (counts.in_test_set, "in a test set"),
            (counts.repeated, "repeated"),
            (counts.not_sampled, "not sampled"),
            (counts.held_out, "held out"),
        ];
        reasons
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, reason)| write!(formatter, "; {count} {reason}"))
    }
}
