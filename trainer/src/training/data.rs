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

use super::recipe::{Corpus, Recipe, Role};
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
    /// Held out of each.
    pub validation: Vec<Vec<Pair>>,
    pub summaries: Vec<Summary>,
}

#[derive(Serialize)]
pub struct Summary {
    /// Where it was downloaded from; `None` if local files were used.
    pub url: Option<String>,
    /// SHA-256 by the recipe's name for each file, or by its language.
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
        let Source { url, names, paths } = Source::find(recipe, corpus, columns)?;
        let (mut pairs, mut counts, progress) = (Vec::new(), Counts::default(), Progress::items("Pairs read", None));
        corpus::read(&paths, columns, |pair| {
            let pair = if columns == wanted { pair } else { Pair { source: pair.target, target: pair.source } };
            pairs.extend(cleaner.clean(pair, &mut counts));
            progress.advance(1);
        })?;
        keep_share(&mut pairs, corpus.share, &mut counts, &mut rng);
        let files = names.into_iter().zip(&paths).map(|(name, path)| Ok((name, storage::sha256_of_file(path)?)));
        summaries.push(Summary { url, files: files.collect::<Result<_>>()?, counts });
        corpora.push(pairs);
    }
    let mut prepared = Prepared { corpora, validation: Vec::new(), summaries };
    if recipe.data.balance {
        prepared.balance(recipe, &mut rng)?;
    }
    prepared.hold_out(recipe, &mut rng);
    Ok(prepared)
}

struct Source {
    url: Option<String>,
    names: Vec<String>,
    paths: Vec<PathBuf>,
}

impl Source {
    fn find(recipe: &Recipe, corpus: &Corpus, columns: [&str; 2]) -> Result<Self> {
        let paths = corpus.files.iter().map(|file| locate(recipe, file)).collect::<Result<Vec<_>>>()?;
        let is_local = !paths.is_empty() && paths.iter().all(|path| path.exists());
        let Some(upstream) = corpus.upstream.as_ref().filter(|_| !is_local) else {
            return Ok(Self {
                url: None,
                names: corpus.files.iter().map(|name| name.display().to_string()).collect(),
                paths,
            });
        };
        let paths = upstream.fetch(columns)?;
        let names = if paths.len() == 2 { columns.map(String::from).into() } else { vec![columns.join("-")] };
        Ok(Self { url: Some(upstream.url.clone()), names, paths })
    }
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
    fn hold_out(&mut self, recipe: &Recipe, rng: &mut ChaCha8Rng) {
        let trained = self.corpora.iter().zip(&recipe.corpus).filter(|(_, corpus)| corpus.role != Role::Consolidate);
        let (all, wanted): (Vec<&Pair>, _) = (trained.flat_map(|(pairs, _)| pairs).collect(), recipe.data.validation);
        let count =
            Some(wanted.min(all.len() / VALIDATION_DIVISOR)).filter(|&count| count >= MIN_VALIDATION_PAIRS.min(wanted));
        let held: HashSet<u64> =
            all.choose_multiple(rng, count.unwrap_or(0)).map(|pair| identity(&pair.source)).collect();
        for (pairs, Summary { counts, .. }) in self.corpora.iter_mut().zip(&mut self.summaries) {
            let before = pairs.len();
            self.validation.push(pairs.extract_if(.., |pair| held.contains(&identity(&pair.source))).collect());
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
            self.url.clone().unwrap_or_else(|| Vec::from_iter(self.files.keys().map(String::as_str)).join(" and ")),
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
