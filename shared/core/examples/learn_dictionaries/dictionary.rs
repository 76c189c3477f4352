//! One target language's file.

use std::collections::{BTreeSet, HashMap};

use doctora_core::text::{
    dictionary::{Dictionary, Linked},
    words::{english_stem, stem, without_accents},
};

use crate::{Counts, Pair, alignment::align, section};

/// A stem gets an entry if it occurs at least once in so many pairs.
const PAIRS_PER_OCCURRENCE: usize = 50_000;
const MIN_LINK_COUNT: f32 = 1.3;
/// Two stems are linked if the product of their probabilities, each given the other, reaches this.
const MIN_MUTUAL_PROBABILITY: f32 = 0.0005;
/// A rare word's usual translation is linked even where that is a common word.
const USUAL_PROBABILITY: f32 = 0.3;
const MAX_WEIGHT: f32 = 3.0;
/// A rare word's links were fitted to its few sentences, so every word starts with some misses.
const PRIOR_MISSES: f32 = 3.0;
const PRIOR_OCCURRENCES: f32 = 4.0;
/// A word is only English if it occurs so often in English, and is so many times rarer in the
/// translations.
const MIN_ENGLISH_COUNT: usize = 15;
const TIMES_RARER: f64 = 20.0;

/// One language's sentences, with each stem as a number.
#[derive(Default)]
struct Side {
    sentences: Vec<Vec<u32>>,
    stems: Vec<Stem>,
}

#[derive(Default)]
struct Stem {
    text: String,
    occurrences: usize,
    /// How often the other side had no counterpart for it.
    misses: usize,
    translations: BTreeSet<String>,
}

pub fn learn(pairs: &[Pair], source_counts: &Counts, target_counts: &Counts) -> String {
    let mut source = Side::new(pairs.iter().map(|pair| &pair.source), english_stem);
    let mut target = Side::new(pairs.iter().map(|pair| &pair.target), stem);
    link_stems(&mut source, &target);

    // The weights come from how often these links fail on right translations.
    let unweighted = source.section("english stems");
    let dictionary = Dictionary::parse(&unweighted);
    for (index, pair) in pairs.iter().enumerate() {
        let links = dictionary.link(&pair.source, &pair.target);
        source.count_misses(index, &links.source);
        target.count_misses(index, &links.target);
    }
    let sections = [
        source.section("english stems"),
        target.section("target stems"),
        section("only english", only_english(source_counts, target_counts)),
    ];
    sections.join("\n")
}

/// Gives each stem of `source` its translations, by aligning the sentences in both directions.
fn link_stems(source: &mut Side, target: &Side) {
    let mut backward = HashMap::new();
    for rendering in align(&target.sentences, &source.sentences) {
        backward.insert((rendering.written, rendering.given), rendering.probability);
    }
    for rendering in align(&source.sentences, &target.sentences) {
        let mutual = rendering.probability * backward[&(rendering.given, rendering.written)];
        let is_likely =
            mutual >= MIN_MUTUAL_PROBABILITY || rendering.probability >= USUAL_PROBABILITY;
        if is_likely && rendering.count >= MIN_LINK_COUNT {
            let stem = &mut source.stems[rendering.given as usize];
            let translation = &target.stems[rendering.written as usize];
            stem.translations.insert(translation.text.clone());
        }
    }
}

/// Words that are common in English, and far rarer in the translations.
fn only_english(source: &Counts, target: &Counts) -> Vec<String> {
    let mut words = Vec::new();
    for (word, &count) in &source.words {
        let is_rare_in_target = TIMES_RARER * target.share(word) < source.share(word);
        if word.len() > 1 && count >= MIN_ENGLISH_COUNT && is_rare_in_target {
            words.push(word.clone());
        }
    }
    words
}

impl Stem {
    /// Its line in the file: the stem, its weight in tenths, and its translations.
    fn line(&self) -> String {
        let miss_rate =
            (self.misses as f32 + PRIOR_MISSES) / (self.occurrences as f32 + PRIOR_OCCURRENCES);
        // Without `abs`, a weight of zero could be written as "-0".
        let weight = (-miss_rate.ln()).clamp(0.0, MAX_WEIGHT).abs();
        let mut line = format!("{} {:.0}", self.text, 10.0 * weight);
        for translation in &self.translations {
            line.push(' ');
            line.push_str(translation);
        }
        line
    }
}

impl Side {
    fn new<'a>(
        sentences: impl Iterator<Item = &'a Vec<String>>,
        stem_of: fn(&str) -> &str,
    ) -> Self {
        let mut side = Self::default();
        let mut numbers = HashMap::new();
        for words in sentences {
            let mut sentence = Vec::new();
            for word in words {
                let text = stem_of(&without_accents(word)).to_owned();
                let number = *numbers.entry(text.clone()).or_insert_with(|| {
                    side.stems.push(Stem {
                        text,
                        ..Stem::default()
                    });
                    side.stems.len() - 1
                });
                side.stems[number].occurrences += 1;
                sentence.push(number as u32);
            }
            side.sentences.push(sentence);
        }
        side
    }

    fn count_misses(&mut self, sentence: usize, words: &[Linked]) {
        for (&number, word) in self.sentences[sentence].iter().zip(words) {
            if word.counterparts == 0 {
                self.stems[number as usize].misses += 1;
            }
        }
    }

    fn section(&self, name: &str) -> String {
        let is_common =
            |stem: &&Stem| stem.occurrences * PAIRS_PER_OCCURRENCE >= self.sentences.len();
        let lines = self.stems.iter().filter(is_common).map(Stem::line);
        section(name, lines.collect())
    }
}
