//! Reads, cleans and samples the corpora of a *recipe* (a run's TOML file), and holds out pairs for
//! validation. A corpus's *role* says what it is for. It is learned, or it keeps the model near its
//! *parent*, the model that the run goes on from: *replay* keeps the parent's predictions, *reread*
//! its encoder's states, and *consolidate* the weights that matter to it.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
};

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{
    Form, Language,
    gender::{Detector, Reading, Statement, find_people},
    text::other_language,
};
use doctora_data::corpus::{Cleaner, Counts, Exclusions, Pair, Swapper, identity};
use doctora_files::progress::Progress;
use rand::{
    Rng, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::{
    recipe::{Corpus, Recipe, Role},
    sources::Sources,
    summary::Summary,
};

/// Validation takes at most one pair in this many.
const VALIDATION_DIVISOR: usize = 20;
/// With fewer pairs than this, a validation loss is too noisy to stop on.
const MIN_VALIDATION_PAIRS: usize = 10;
/// At most this many pairs of a corpus are looked at to tell its languages.
const LANGUAGE_SAMPLE: usize = 500;

pub struct PreparedCorpus<'a> {
    /// The corpus's entry in the recipe.
    pub settings: &'a Corpus,
    pub pairs: Vec<Pair>,
    /// The pairs that were taken out of `pairs` for validation.
    pub held_out: Vec<Pair>,
    pub summary: Summary,
}

/// Prepares each corpus, in the recipe's order. `target` is the target language, which is the
/// recipe's or else its parent's.
pub fn prepare<'a>(recipe: &'a Recipe, target: &str) -> Result<Vec<PreparedCorpus<'a>>> {
    let sources = Sources { recipe, target };
    let mut cleaner = Cleaner {
        normalize_punctuation: recipe.data.normalize_punctuation,
        max_words: recipe.data.max_words,
        max_ratio: recipe.data.max_ratio,
        excluded: Exclusions::read(&sources.excluded_files()?)?.sentences,
        seen: HashSet::new(),
    };
    let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
    let detector = target.parse().ok().and_then(Detector::new);

    let mut corpora = Vec::new();
    for settings in &recipe.corpus {
        let mut corpus = PreparedCorpus::read(settings, &sources, &mut cleaner, &mut rng)?;
        if !settings.generated && !settings.terms {
            check_languages(&corpus.pairs, &recipe.source, target)
                .with_context(|| corpus.summary.origin.name())?;
        }
        corpus.keep_share(corpus.wanted_share(), &mut rng);
        if recipe.data.drop_conflicts && settings.role.is_replayed() {
            corpus.drop_conflicts(detector.as_ref());
        }
        ensure!(
            settings.role == Role::Learn || !corpus.pairs.is_empty(),
            "no pair is left of a corpus to replay, reread, consolidate or validate"
        );
        corpora.push(corpus);
    }

    if recipe.data.balance {
        balance(&mut corpora, &mut rng)?;
    }
    let mut validation_sources =
        choose_validation_sources(&corpora, recipe.data.validation, &mut rng);
    for corpus in &corpora {
        if corpus.settings.role == Role::Validate {
            validation_sources.extend(corpus.pairs.iter().map(|pair| identity(&pair.source)));
        }
    }
    for corpus in &mut corpora {
        corpus.hold_out(&validation_sources);
    }
    if recipe.data.swap > 0.0 {
        add_swapped_pairs(&mut corpora, recipe.data.swap, &mut rng);
    }
    Ok(corpora)
}

impl<'a> PreparedCorpus<'a> {
    fn read(
        settings: &'a Corpus,
        sources: &Sources,
        cleaner: &mut Cleaner,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self> {
        // A corpus to reread or consolidate may repeat pairs of the other corpora. So the cleaner's
        // memory of those pairs is set aside while this corpus is read.
        let may_repeat_others = matches!(settings.role, Role::Consolidate | Role::Reread);
        let set_aside = may_repeat_others.then(|| mem::take(&mut cleaner.seen));

        let mut pairs = Vec::new();
        let mut counts = Counts::default();
        let progress = Progress::items("Pairs read", None);
        let origin = sources.read(settings, rng, |pair| {
            if settings.terms {
                pairs.extend(cleaner.clean_term(&pair, &mut counts));
            } else {
                pairs.extend(cleaner.clean(pair, &mut counts));
            }
            progress.advance(1);
        })?;

        if let Some(seen) = set_aside {
            cleaner.seen = seen;
        }
        Ok(Self {
            settings,
            pairs,
            held_out: Vec::new(),
            summary: Summary {
                origin,
                counts,
                swapped: 0,
            },
        })
    }

    /// The share of the pairs to keep: the corpus's `share`, or less if that many would exceed its
    /// `limit`.
    fn wanted_share(&self) -> f64 {
        let within_limit = match self.settings.limit {
            Some(limit) => limit.get() as f64 / self.pairs.len() as f64,
            None => 1.0,
        };
        self.settings.share.min(within_limit)
    }

    fn keep_share(&mut self, share: f64, rng: &mut ChaCha8Rng) {
        if share < 1.0 {
            let kept = (self.pairs.len() as f64 * share).round() as usize;
            self.summary.counts.not_sampled += self.pairs.len() - kept;
            self.pairs.shuffle(rng);
            self.pairs.truncate(kept);
        }
    }

    fn drop_conflicts(&mut self, detector: Option<&Detector>) {
        let count_before = self.pairs.len();
        self.pairs.retain(|pair| !conflicts(pair, detector));
        self.summary.counts.conflicting = count_before - self.pairs.len();
    }

    /// Moves to `held_out` every pair whose source has its [`identity`] in `sources`. All of a
    /// source's translations go, because any that stayed would give the answer away.
    fn hold_out(&mut self, sources: &HashSet<u64>) {
        self.held_out = self
            .pairs
            .extract_if(.., |pair| sources.contains(&identity(&pair.source)))
            .collect();
        self.summary.counts.held_out = self.held_out.len();
        self.summary.counts.kept = self.pairs.len();
    }
}

/// Pairs that lie the wrong way round, or are for another language, would teach the model to write
/// that language.
fn check_languages(pairs: &[Pair], source: &str, target: &str) -> Result<()> {
    let check_side = |side: &str, lines: &[String], code: &str| {
        let Some(expected) = Language::from_code(code) else {
            return Ok(());
        };
        let Some(found) = other_language(lines, expected) else {
            return Ok(());
        };
        let is_reversed = [source, target].contains(&found.into());
        let remedy = if is_reversed {
            format!(
                "if the columns are the wrong way round, head them {target} and {source}, \
                 or swap them"
            )
        } else {
            "choose a model for that language, or other pairs".into()
        };
        bail!(
            "the {side} are in {}, not in {}; {remedy}",
            found.name(),
            expected.name()
        )
    };

    let sample = pairs.iter().step_by(pairs.len() / LANGUAGE_SAMPLE + 1);
    let sources: Vec<String> = sample.clone().map(|pair| pair.source.clone()).collect();
    let translations: Vec<String> = sample.map(|pair| pair.target.clone()).collect();
    check_side("translations", &translations, target)?;
    check_side("sources", &sources, source)
}

/// Whether the pair names a person and may be about a woman, by its English or its translation.
/// There the parent may guess a feminine form or wrongly write a masculine one, and replaying the
/// pair would preserve that bias. `detector` reads the people's genders in the translation.
fn conflicts(pair: &Pair, detector: Option<&Detector>) -> bool {
    let people = find_people(&pair.source);
    if people.is_empty() {
        return false;
    }
    let may_name_a_woman = people.iter().any(|person| {
        matches!(
            person.gender,
            Statement::Stated(Form::Feminine) | Statement::Possible(Form::Feminine)
        )
    });
    if may_name_a_woman || has_feminine_pronoun(&pair.source) {
        return true;
    }

    let Some(detector) = detector else {
        return false;
    };
    let spans: Vec<_> = people.into_iter().map(|person| person.span).collect();
    let mentions = detector.detect(&pair.source, &spans, &pair.target);
    mentions
        .iter()
        .any(|mention| mention.reading == Reading::Female)
}

fn has_feminine_pronoun(english: &str) -> bool {
    english
        .split(|character: char| !character.is_alphabetic())
        .any(|word| matches!(word.to_lowercase().as_str(), "she" | "her"))
}

/// Adds a second version of `share` of the learned sentences with names or numbers, in which others
/// take their place on both sides.
fn add_swapped_pairs(corpora: &mut [PreparedCorpus], share: f64, rng: &mut ChaCha8Rng) {
    let swapper = Swapper::new(corpora.iter().flat_map(|corpus| &corpus.pairs));
    for corpus in corpora {
        if corpus.settings.role != Role::Learn || corpus.settings.terms {
            continue;
        }
        let mut swapped = Vec::new();
        for pair in &corpus.pairs {
            if rng.random_bool(share) {
                swapped.extend(swapper.swap(pair, rng));
            }
        }
        corpus.summary.swapped = swapped.len();
        corpus.pairs.extend(swapped);
    }
}

/// Samples each gender's corpora down to the size of the smallest gender's.
fn balance(corpora: &mut [PreparedCorpus], rng: &mut ChaCha8Rng) -> Result<()> {
    let mut pairs_by_gender = BTreeMap::<&String, usize>::new();
    for corpus in corpora.iter() {
        if let Some(gender) = &corpus.settings.gender {
            *pairs_by_gender.entry(gender).or_default() += corpus.pairs.len();
        }
    }
    ensure!(
        pairs_by_gender.len() > 1,
        "balancing needs corpora of at least two genders"
    );

    let fewest = pairs_by_gender.values().copied().min().unwrap_or(0);
    for corpus in corpora {
        if let Some(gender) = &corpus.settings.gender {
            let share = fewest as f64 / pairs_by_gender[gender] as f64;
            corpus.keep_share(share, rng);
        }
    }
    Ok(())
}

/// Draws up to `wanted` of the pairs that are to be learned, and returns the [`identity`] of each
/// one's source.
fn choose_validation_sources(
    corpora: &[PreparedCorpus],
    wanted: usize,
    rng: &mut ChaCha8Rng,
) -> HashSet<u64> {
    let learned: Vec<&Pair> = corpora
        .iter()
        .filter(|corpus| corpus.settings.role == Role::Learn)
        .flat_map(|corpus| &corpus.pairs)
        .collect();
    let count = wanted.min(learned.len() / VALIDATION_DIVISOR);
    // Too few pairs are not worth holding out. If the recipe itself asks for fewer than the
    // minimum, that number is the minimum.
    if count < MIN_VALIDATION_PAIRS.min(wanted) {
        return HashSet::new();
    }
    learned
        .choose_multiple(rng, count)
        .map(|pair| identity(&pair.source))
        .collect()
}
