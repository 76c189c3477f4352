//! Judges a translation by its words, without the model.
//!
//! A *defect*, such as a loop, rules a translation out. *Doubt* ranks the others, and 0 is best. It
//! is the summed *weight* of the words on either side that have no counterpart on the other, plus a
//! fixed cost for each stray word. A word's weight, from the dictionary, is higher the more rarely
//! a right translation lacks its counterpart. A model *recites* when it writes text that it knows
//! by heart, such as a hotel review. *Spans* (names, links, numbers) are masked with zeros here.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

use super::{names::is_first_name, passage::Passage, sense, split::sentences, stand_ins::Restored};
use crate::{
    Language,
    languages::files,
    text::{
        dictionary::{Dictionary, Linked},
        english::{Class, class},
        words::{Word, opens_sentence, words},
    },
};

static REVIEW_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| files::words(files::REVIEW_WORDS.english()).collect());

/// What a stray word adds to the doubt: one that is left in English, recited or repeated.
const STRAY_WORD: f32 = 2.5;
/// What a lost person, or a negation on one side alone, adds to it.
const CHANGE_OF_SENSE: f32 = 4.0;
/// Right translations mostly have a doubt below `USUAL_DOUBT + USUAL_DOUBT_PER_WEIGHT * weight`,
/// where `weight` is that of all the words on both sides.
const USUAL_DOUBT: f32 = 3.0;
const USUAL_DOUBT_PER_WEIGHT: f32 = 0.15;
/// A translation is doubtful if at least one word in this many is English. A rarer English word is
/// mostly a term that no other try would translate either.
const FEW_WORDS: usize = 14;
/// A shorter word that both sides have is no sign of copying.
const SHORTEST_COPIED_WORD: usize = 3;
/// A shorter word may rightly be repeated.
const SHORTEST_LONG_WORD: usize = 5;
/// A translation loops if it has twice the bytes of its source, and more than this many besides.
const SPARE_BYTES: usize = 30;
/// A translation also loops if its [`most_repeats`] exceeds its source's by this much.
const LOOP_REPEATS: usize = 2;
/// A source sentence that reaches this limit has so few counterparts that it may have been dropped.
const BARE_SENTENCE: Limit = Limit {
    share: 0.7,
    weight: 2.5,
};
/// No word at all has a counterpart. That counts even in a text too short for the other limits.
const NOTHING_MATCHES: Limit = Limit {
    share: 1.0,
    weight: 1.2,
};
/// A translation is about something else if both sides reach their limit.
const UNRELATED_SOURCE: Limit = Limit {
    share: 0.6,
    weight: 2.5,
};
const UNRELATED_TARGET: Limit = Limit {
    share: 0.6,
    weight: 6.0,
};

/// Why a translation cannot be returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    Loops,
    English,
    Unrelated,
    /// It has fewer sentences than its source, or no words at all.
    LostSentence,
    /// It lacks a span, or has one too often.
    LostSpan,
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub defect: Option<Defect>,
    /// How unlikely a right translation is to lack and to add so many words, as a negative
    /// log-probability.
    pub doubt: f32,
    /// Whether it is worth trying for a better one.
    pub is_doubtful: bool,
    /// Words that the model left in English, in small letters.
    pub english: Vec<String>,
}

/// The weight of some words, and of those among them that have no counterpart.
#[derive(Clone, Copy)]
struct Tally {
    all: f32,
    unmatched: f32,
}

/// A tally reaches a limit if `unmatched >= weight` and `unmatched >= share * all`.
struct Limit {
    share: f32,
    weight: f32,
}

impl Tally {
    fn of(words: &[Linked]) -> Self {
        let unmatched = words.iter().filter(|word| word.counterparts == 0);
        Self {
            all: words.iter().map(|word| word.weight).sum(),
            unmatched: unmatched.map(|word| word.weight).sum(),
        }
    }

    fn reaches(self, limit: Limit) -> bool {
        self.unmatched >= limit.weight && self.unmatched >= limit.share * self.all
    }
}

/// Judges `translation` against `passage`. In a language without a dictionary, only its shape is
/// judged: its length, repeats, sentences and spans.
pub fn verify(passage: &Passage, translation: &Restored, language: Option<Language>) -> Verdict {
    let dictionary = language.and_then(Dictionary::of);
    let source = &passage.masked();
    let target = &translation.masked;
    let mut verdict = match dictionary {
        Some(dictionary) => judge_words(source, target, dictionary),
        None => Verdict::default(),
    };
    let source_sentences = sentences(source).len();
    let target_sentences = sentences(target).len();
    if loops(source, target) {
        verdict.defect = Some(Defect::Loops);
    } else if target_sentences < source_sentences || !target.contains(char::is_alphabetic) {
        verdict.defect.get_or_insert(Defect::LostSentence);
        // Only a dictionary can tell sentences that were run together from one that was dropped.
        verdict.is_doubtful |= dictionary.is_none();
    } else if !translation.lost.is_empty() {
        verdict.defect.get_or_insert(Defect::LostSpan);
    }
    // A model may take what comes before a colon for its task, and leave it out.
    let has_lost_colon = target.matches(':').count() < source.matches(": ").count();
    // A model reads the gender mark `[+f]` as "* female", and may translate that and not obey it.
    let has_translated_mark = target.contains('*');
    if has_lost_colon || has_translated_mark {
        verdict.doubt += STRAY_WORD;
        verdict.is_doubtful = true;
    }
    if target_sentences > source_sentences {
        verdict.doubt += STRAY_WORD;
    }
    let changes = language.map_or(0, |language| sense::changes(source, target, language));
    verdict.doubt += CHANGE_OF_SENSE * changes as f32;
    verdict.is_doubtful |= changes > 0;
    verdict
}

fn judge_words(source: &str, target: &str, dictionary: &Dictionary) -> Verdict {
    let source_words = words(source);
    let target_words = words(target);
    let links = dictionary.link(&source_words, &target_words);
    let missing = Tally::of(&links.source);
    let added = Tally::of(&links.target);

    let english = english_words(source, &source_words, &target_words, dictionary);
    let recited = recited_words(&target_words, &links.target);
    // An English word counts twice, since it also passes for the translation of itself.
    let strays = 2 * english.len() + recited + repeats(&source_words, &target_words);
    let doubt = missing.unmatched + added.unmatched + STRAY_WORD * strays as f32;

    let usual_doubt = USUAL_DOUBT + USUAL_DOUBT_PER_WEIGHT * (missing.all + added.all);
    let is_doubtful = doubt > usual_doubt
        || recited > 0
        || FEW_WORDS * english.len() >= target_words.len()
        || has_bare_sentence(source, &source_words, &links.source);

    let is_known = |word: &Word| dictionary.has_target_word(&word.lower);
    let is_made_up = missing.reaches(NOTHING_MATCHES) && !target_words.iter().any(is_known);
    let is_about_something_else =
        missing.reaches(UNRELATED_SOURCE) && added.reaches(UNRELATED_TARGET);
    let defect = if has_english_sentence(target, &target_words, &english, dictionary) {
        Some(Defect::English)
    } else if is_made_up || is_about_something_else {
        Some(Defect::Unrelated)
    } else {
        None
    };
    Verdict {
        defect,
        doubt,
        is_doubtful,
        english,
    }
}

/// How many words have no counterpart in the source, and are first names or typical of the reviews
/// that a model has learned by heart.
fn recited_words(words: &[Word], links: &[Linked]) -> usize {
    words
        .iter()
        .zip(links)
        .filter(|(_, linked)| linked.counterparts == 0)
        .filter(|(word, _)| REVIEW_WORDS.contains(word.lower.as_str()) || is_first_name(word))
        .count()
}

/// Whether the translation has too little of some sentence of `source`.
fn has_bare_sentence(source: &str, words: &[Word], links: &[Linked]) -> bool {
    sentences(source).iter().any(|sentence| {
        let tally = Tally::of(&links[in_sentence(words, sentence)]);
        tally.reaches(BARE_SENTENCE) || tally.reaches(NOTHING_MATCHES)
    })
}

/// Whether at least half the words of some sentence of `target` are surely English.
fn has_english_sentence(
    target: &str,
    words: &[Word],
    english: &[String],
    dictionary: &Dictionary,
) -> bool {
    let is_sure =
        |word: &&Word| english.contains(&word.lower) && dictionary.is_only_english(&word.lower);
    for sentence in sentences(target) {
        let own_words = &words[in_sentence(words, &sentence)];
        let sure = own_words.iter().filter(is_sure).count();
        if sure > 0 && 2 * sure >= own_words.len() {
            return true;
        }
    }
    false
}

/// Which of `words` lie in `sentence`.
fn in_sentence(words: &[Word], sentence: &Range<usize>) -> Range<usize> {
    let before = |position: usize| words.partition_point(|word| word.range.start < position);
    before(sentence.start)..before(sentence.end)
}

/// The words of `target` that are English, or that it copies from the source and its language is
/// not known to borrow.
fn english_words(
    source: &str,
    source_words: &[Word],
    target: &[Word],
    dictionary: &Dictionary,
) -> Vec<String> {
    let mut english = Vec::new();
    for word in target {
        let mut originals = source_words
            .iter()
            .filter(|original| original.lower == word.lower)
            .peekable();
        let is_copied = originals.peek().is_some()
            && word.lower.len() >= SHORTEST_COPIED_WORD
            && class(&word.lower) == Class::Ordinary;
        // A title such as "The New York Times" rightly stays English.
        let is_title = |original: &Word| {
            original.is_capitalised && !opens_sentence(source, original.range.start)
        };
        if word.is_capitalised && originals.any(is_title) {
            continue;
        }
        if dictionary.is_only_english(&word.lower)
            || (is_copied && !dictionary.has_target_word(&word.lower))
        {
            english.push(word.lower.clone());
        }
    }
    english
}

/// How many more long words the translation repeats than its source does.
fn repeats(source: &[Word], target: &[Word]) -> usize {
    repeated_long_words(target).saturating_sub(repeated_long_words(source))
}

fn repeated_long_words(words: &[Word]) -> usize {
    let mut long_words: Vec<&String> = words
        .iter()
        .map(|word| &word.lower)
        .filter(|word| word.len() >= SHORTEST_LONG_WORD)
        .collect();
    let with_repeats = long_words.len();
    long_words.sort();
    long_words.dedup();
    with_repeats - long_words.len()
}

/// Whether `translation` is no text at all, or has fallen into a loop.
pub fn is_nonsense(source: &str, translation: &str) -> bool {
    !translation.contains(char::is_alphabetic) || loops(source, translation)
}

/// Whether the translation is far too long, or repeats itself much more than its source does.
fn loops(source: &str, target: &str) -> bool {
    let is_too_long = target.len() > 2 * source.len() + SPARE_BYTES;
    is_too_long
        || most_repeats(target) >= most_repeats(source) + LOOP_REPEATS
        || adds_a_repeated_sentence(source, target)
}

/// Whether `target` has more sentences than `source`, and the same one twice in a row.
fn adds_a_repeated_sentence(source: &str, target: &str) -> bool {
    let written = sentences(target);
    written.len() > sentences(source).len()
        && written
            .windows(2)
            .any(|pair| target[pair[0].clone()].trim() == target[pair[1].clone()].trim())
}

/// The most often that `text` has the same three tokens anywhere, or the same token in a row.
fn most_repeats(text: &str) -> usize {
    let tokens: Vec<&str> = text
        .split([' ', '-', '/'])
        .filter(|token| !token.is_empty())
        .collect();
    let mut triple_counts = HashMap::new();
    for triple in tokens.windows(3) {
        *triple_counts.entry(triple).or_insert(0) += 1;
    }
    let commonest_triple = triple_counts.into_values().max().unwrap_or(0);
    let runs = tokens.chunk_by(|left, right| left == right);
    let longest_run = runs.map(|run| run.len()).max().unwrap_or(0);
    commonest_triple.max(longest_run)
}
