//! Cleans a corpus as the thesis did, by making punctuation plain and dropping pairs of unfit
//! lengths. It also drops repeats and test sentences.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde::Serialize;

use super::Pair;

/// As in "construction worker".
const MAX_NOUN_WORDS: usize = 2;

/// What became of a corpus's pairs. `read` is the sum of the rest.
#[derive(Clone, Default, Serialize)]
pub struct Counts {
    pub read: usize,
    pub empty: usize,
    pub too_long: usize,
    pub unequal_lengths: usize,
    pub in_test_set: usize,
    pub repeated: usize,
    pub not_sampled: usize,
    pub conflicting: usize,
    pub held_out: usize,
    pub kept: usize,
}

pub struct Cleaner {
    pub normalize_punctuation: bool,
    pub max_words: usize,
    /// The most that the longer side's words divided by the shorter side's may be.
    pub max_ratio: f64,
    /// The [`identity`] of every test sentence.
    pub excluded: HashSet<u64>,
    /// Hashes of the pairs kept so far.
    pub seen: HashSet<u64>,
}

/// A hash that is the same for sentences that differ only in case, spacing and punctuation.
pub fn identity(sentence: &str) -> u64 {
    let letters: String = sentence
        .chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    hash(&letters)
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Cleaner {
    /// Normalizes a pair. If the pair is unfit, this counts the reason and gives `None`.
    pub fn clean(&mut self, pair: Pair, counts: &mut Counts) -> Option<Pair> {
        let source = self.normalize(&pair.source);
        let target = self.normalize(&pair.target);

        let source_words = source.split_whitespace().count();
        let mut target_words = target.split_whitespace().count();
        // A generated pair that labels its `people` may have no translation. Only its source's
        // length is then checked.
        if target_words == 0 && !pair.people.is_empty() {
            target_words = source_words;
        }
        let shorter = source_words.min(target_words);
        let longer = source_words.max(target_words);

        counts.read += 1;
        if shorter == 0 {
            counts.empty += 1;
        } else if longer > self.max_words {
            counts.too_long += 1;
        } else if longer as f64 > self.max_ratio * shorter as f64 {
            counts.unequal_lengths += 1;
        } else if self.is_excluded(&source) || self.is_excluded(&target) {
            counts.in_test_set += 1;
        } else if !self.seen.insert(hash(&[&source, &target])) {
            counts.repeated += 1;
        } else {
            return Some(Pair {
                source,
                target,
                ..pair
            });
        }
        None
    }

    /// A pair for each translation of a dictionary's entry, which has `/` between them.
    pub fn clean_term(&mut self, entry: &Pair, counts: &mut Counts) -> Vec<Pair> {
        let source = self.normalize(&entry.source);
        // Test sets name their people in cells of their own. Such a noun is no test sentence.
        let is_sentence = source.split_whitespace().count() > MAX_NOUN_WORDS;
        let mut pairs = Vec::new();
        for translation in entry.target.split('/') {
            let target = self.normalize(translation);
            counts.read += 1;
            if source.is_empty() || target.is_empty() {
                counts.empty += 1;
            } else if is_sentence && self.is_excluded(&source) {
                counts.in_test_set += 1;
            } else if !self.seen.insert(hash(&[&source, &target])) {
                counts.repeated += 1;
            } else {
                pairs.push(Pair::new(source.clone(), target));
            }
        }
        pairs
    }

    fn is_excluded(&self, sentence: &str) -> bool {
        // Without a test set, no sentence needs to be hashed.
        if self.excluded.is_empty() || sentence.is_empty() {
            return false;
        }
        self.excluded.contains(&identity(sentence))
    }

    /// Leaves one space between words, and makes the punctuation plain if that is asked for.
    fn normalize(&self, text: &str) -> String {
        let mut plain = String::with_capacity(text.len());
        for character in text.chars() {
            match ascii_punctuation(character) {
                Some(ascii) if self.normalize_punctuation => plain.push_str(ascii),
                _ => plain.push(character),
            }
        }
        let words: Vec<&str> = plain.split_whitespace().collect();
        words.join(" ")
    }
}

fn ascii_punctuation(typographic: char) -> Option<&'static str> {
    match typographic {
        '„' | '“' | '”' | '«' | '»' => Some("\""),
        '‚' | '‘' | '’' | '´' | '`' => Some("'"),
        '–' | '—' => Some("-"),
        '…' => Some("..."),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dictionary_gives_each_translation_and_loses_only_test_sentences() {
        let mut cleaner = Cleaner {
            normalize_punctuation: false,
            max_words: 50,
            max_ratio: 2.0,
            excluded: ["baker", "I am here."].map(identity).into(),
            seen: HashSet::new(),
        };
        let mut targets = |source: &str, target: &str| {
            let entry = Pair::new(source.into(), target.into());
            let pairs = cleaner.clean_term(&entry, &mut Counts::default());
            Vec::from_iter(pairs.into_iter().map(|pair| pair.target))
        };
        assert_eq!(
            targets("baker", "panadero / panadera"),
            ["panadero", "panadera"]
        );
        assert_eq!(targets("maid", "ama de llaves"), ["ama de llaves"]);
        assert!(targets("baker", "panadero").is_empty());
        assert!(targets("I am here", "estoy aquí").is_empty());
    }

    #[test]
    fn each_dropped_pair_is_counted_under_its_reason() {
        let mut cleaner = Cleaner {
            normalize_punctuation: true,
            max_words: 4,
            max_ratio: 2.0,
            excluded: [identity("A test sentence.")].into(),
            seen: HashSet::new(),
        };
        let mut counts = Counts::default();
        let mut kept_sources = Vec::new();
        for [source, target] in [
            ["“Hi”\u{a0} you…", "Hallo du"],
            ["\"Hi\" you...", "Hallo du"],
            [" ", "x"],
            ["a b c d e", "a b c d"],
            ["a", "a b c"],
            ["a TEST sentence", "x y"],
        ] {
            let pair = Pair::new(source.into(), target.into());
            if let Some(kept) = cleaner.clean(pair, &mut counts) {
                kept_sources.push(kept.source);
            }
        }

        assert_eq!(kept_sources, ["\"Hi\" you..."]);
        assert_eq!(counts.read, 6);
        assert_eq!(counts.empty, 1);
        assert_eq!(counts.too_long, 1);
        assert_eq!(counts.unequal_lengths, 1);
        assert_eq!(counts.in_test_set, 1);
        assert_eq!(counts.repeated, 1);
    }
}
