//! Which words translate which, as learned from parallel text.
//!
//! Words are known by their *stem*: their first five letters, small and without accents. A stem's
//! *weight* is `-ln p`, where `p` is how often a right translation has no counterpart for it.
//! `examples/learn_dictionaries/README.md` has the files' format.

use std::{
    collections::{HashMap, HashSet},
    sync::OnceLock,
};

use crate::{
    Language,
    languages::files::{self, section},
    text::words::{english_stem, stem, without_accents},
};

/// A shorter stem must be a whole word. One of this length may lie inside a word, as in a German
/// compound.
const SHORTEST_INNER_STEM: usize = 4;
/// The weight of a word that the dictionary lacks.
const UNKNOWN_WEIGHT: f32 = 0.3;

pub struct Dictionary<'a> {
    english: HashMap<&'a str, Entry<'a>>,
    /// The weight of each stem of the target language.
    target: HashMap<&'a str, f32>,
    /// Common English words that the target language does not borrow.
    only_english: HashSet<&'a str>,
}

struct Entry<'a> {
    weight: f32,
    /// Stems, with spaces between them.
    translations: &'a str,
}

/// For each word of a source and of its translation, whether the other side has a counterpart.
pub struct Links {
    pub pairs: Vec<Link>,
    pub source: Vec<Linked>,
    pub target: Vec<Linked>,
}

/// Two words that translate each other, by their places among the words.
#[derive(Clone, Copy)]
pub struct Link {
    pub source: usize,
    pub target: usize,
}

#[derive(Clone, Copy)]
pub struct Linked {
    /// How surprising it is if the word has no counterpart, as a negative log-probability.
    pub weight: f32,
    pub counterparts: usize,
}

impl Dictionary<'static> {
    /// The dictionary from English into `language`, if there is one.
    pub fn of(language: Language) -> Option<&'static Self> {
        static PARSED: [OnceLock<Dictionary>; Language::PLACES] =
            [const { OnceLock::new() }; Language::PLACES];
        let file = files::DICTIONARY.of(language);
        // English has a file of that name too, but with other sections.
        if language == Language::English || file.is_empty() {
            return None;
        }
        Some(PARSED[language as usize].get_or_init(|| Dictionary::parse(file)))
    }
}

impl<'a> Dictionary<'a> {
    pub fn parse(file: &'a str) -> Self {
        let mut english = HashMap::new();
        for line in section(file, "english stems").lines() {
            let mut columns = line.splitn(3, ' ');
            let stem = columns.next().unwrap_or_default();
            let weight = parse_weight(columns.next().unwrap_or_default());
            let translations = columns.next().unwrap_or_default();
            english.insert(
                stem,
                Entry {
                    weight,
                    translations,
                },
            );
        }
        let mut target = HashMap::new();
        for line in section(file, "target stems").lines() {
            if let Some((stem, tenths)) = line.split_once(' ') {
                target.insert(stem, parse_weight(tenths));
            }
        }
        Self {
            english,
            target,
            only_english: section(file, "only english").lines().collect(),
        }
    }

    pub fn is_only_english(&self, word: &str) -> bool {
        self.only_english.contains(word)
    }

    pub fn has_target_word(&self, word: &str) -> bool {
        self.target.contains_key(stem(&without_accents(word)))
    }

    /// Pairs each word of `source` with every word of `target` that may translate it. Both sides'
    /// words must be in small letters.
    pub fn link(&self, source: &[impl AsRef<str>], target: &[impl AsRef<str>]) -> Links {
        let target_words: Vec<String> = target
            .iter()
            .map(|word| without_accents(word.as_ref()))
            .collect();
        let mut links = Links {
            pairs: Vec::new(),
            source: Vec::new(),
            target: Vec::new(),
        };
        for word in &target_words {
            let known_weight = self.target.get(stem(word)).copied();
            let weight = known_weight.unwrap_or(UNKNOWN_WEIGHT);
            links.target.push(Linked {
                weight,
                counterparts: 0,
            });
        }
        for (source_place, word) in source.iter().enumerate() {
            let word = without_accents(word.as_ref());
            let entry = self.english.get(english_stem(&word));
            let translations = entry.map_or("", |entry| entry.translations);
            let mut stems: Vec<&str> = translations.split_whitespace().collect();
            // A name or an international word stands for itself.
            if word.len() >= SHORTEST_INNER_STEM || entry.is_none() {
                stems.push(stem(&word));
            }
            let mut linked = Linked {
                weight: entry.map_or(UNKNOWN_WEIGHT, |entry| entry.weight),
                counterparts: 0,
            };
            for (target_place, target_word) in target_words.iter().enumerate() {
                if stems.iter().any(|stem| has_stem(target_word, stem)) {
                    linked.counterparts += 1;
                    links.target[target_place].counterparts += 1;
                    links.pairs.push(Link {
                        source: source_place,
                        target: target_place,
                    });
                }
            }
            links.source.push(linked);
        }
        links
    }
}

fn parse_weight(tenths: &str) -> f32 {
    let tenths: u8 = tenths.parse().expect("a weight is a number");
    f32::from(tenths) / 10.0
}

fn has_stem(word: &str, stem: &str) -> bool {
    if stem.len() < SHORTEST_INNER_STEM {
        return word == stem;
    }
    word.as_bytes()
        .windows(stem.len())
        .any(|letters| letters == stem.as_bytes())
}
