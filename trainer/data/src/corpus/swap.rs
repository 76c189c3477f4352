//! Makes pairs that teach a model to copy. In "Lumen sold 40 lamps" and "Lumen vendió 40 lámparas",
//! the name and the number are replaced on both sides, at random, so only copying gets them right.
//!
//! First names stay, because the words around them agree with their gender.

use std::{
    collections::{BTreeSet, HashSet},
    sync::LazyLock,
};

use doctora_core::languages::files;
use rand::{Rng, seq::IndexedRandom};

use super::Pair;

/// A shorter word in capitals, such as "A" or "No", may be on both sides by chance.
const MIN_NAME_LETTERS: usize = 3;

static FIRST_NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let rows = files::pairs(files::FIRST_NAMES.english());
    rows.flat_map(|(_, names)| names.split(' ')).collect()
});

pub struct Swapper {
    /// The names of the corpora. Each comes once, so most of them are rare.
    names: Vec<String>,
    /// The words that the guard gives a model in place of links and hard names.
    stand_ins: Vec<&'static str>,
}

impl Swapper {
    pub fn new<'a>(pairs: impl Iterator<Item = &'a Pair>) -> Self {
        let shared = pairs.flat_map(shared_words);
        let names: BTreeSet<&str> = shared.filter(|word| is_name(word)).collect();
        let rows = files::pairs(files::STAND_INS.english());
        let stand_ins = rows
            .filter(|(kind, _)| ["surname", "thing"].contains(kind))
            .flat_map(|(_, words)| words.split(' '));
        Self {
            names: names.into_iter().map(String::from).collect(),
            stand_ins: stand_ins.collect(),
        }
    }

    /// `None` if the pair's sides share no name and no number.
    pub fn swap(&self, pair: &Pair, rng: &mut impl Rng) -> Option<Pair> {
        let shared = shared_words(pair);
        if shared.is_empty() {
            return None;
        }
        let mut source = runs(&pair.source);
        let mut target = runs(&pair.target);
        let replacements: Vec<String> = shared
            .iter()
            .map(|word| self.replacement(word, rng))
            .collect();
        for run in source.iter_mut().chain(&mut target) {
            if let Some(place) = shared.iter().position(|word| word == run) {
                *run = &replacements[place];
            }
        }
        Some(Pair::new(source.concat(), target.concat()))
    }

    fn replacement(&self, word: &str, rng: &mut impl Rng) -> String {
        if is_number(word) {
            let digit = |place| rng.random_range(if place == 0 { '2'..='9' } else { '0'..='9' });
            return (0..word.len()).map(digit).collect();
        }
        let mut name = || self.names.choose(rng).map_or(word, String::as_str);
        let (first, second) = (name(), name());
        match rng.random_range(0..4) {
            0 => self
                .stand_ins
                .choose(rng)
                .map_or(word, |&stand_in| stand_in)
                .into(),
            1 => blend(first, second),
            _ => first.into(),
        }
    }
}

/// A word that nobody knows: the start of one name with the end of another.
fn blend(first: &str, second: &str) -> String {
    let start = first.chars().take(first.chars().count().div_ceil(2));
    let end = second.chars().skip(second.chars().count() / 2);
    start.chain(end).collect()
}

/// The names and numbers that both sides have.
fn shared_words(pair: &Pair) -> Vec<&str> {
    let in_target = runs(&pair.target);
    let mut shared = runs(&pair.source);
    shared.retain(|word| (is_name(word) || is_number(word)) && in_target.contains(word));
    shared
}

/// `text` in runs of letters and digits, and single other characters.
fn runs(text: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word_length = rest.find(|letter: char| !letter.is_alphanumeric());
        let length = word_length.unwrap_or(rest.len()).max(first.len_utf8());
        let (run, after) = rest.split_at(length);
        runs.push(run);
        rest = after;
    }
    runs
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && word.chars().count() >= MIN_NAME_LETTERS
        && !FIRST_NAMES.contains(word)
}

/// "1" takes a singular, and "000" is part of a longer number, so neither counts.
fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit()) && word != "1" && !word.starts_with('0')
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn pair(source: &str, target: &str) -> Pair {
        Pair::new(source.into(), target.into())
    }

    #[test]
    fn shared_names_and_numbers_change_alike_on_both_sides_and_nothing_else_does() {
        let original = pair(
            "Mary left Lumen, 40 days in Spain.",
            "Mary dejó Lumen, 40 días en España.",
        );
        let other = pair("Ask Okafor.", "Pregunta a Okafor.");
        let swapper = Swapper::new([&original, &other].into_iter());
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut seen = HashSet::new();
        for _ in 0..50 {
            let Pair { source, target, .. } = swapper.swap(&original, &mut rng).unwrap();
            let middle = source.strip_prefix("Mary left ").unwrap();
            let middle = middle.strip_suffix(" days in Spain.").unwrap();
            assert_eq!(target, format!("Mary dejó {middle} días en España."));
            let (name, number) = middle.split_once(", ").unwrap();
            assert!((20..100).contains(&number.parse().unwrap()));
            seen.insert(name.to_owned());
        }
        for name in ["Okafor", "Lumfor"] {
            assert!(seen.contains(name), "{seen:?}");
        }
        assert!(swapper.stand_ins.iter().any(|&word| seen.contains(word)));
        assert_eq!(
            swapper.swap(&pair("No, 1 day.", "No, 1 día."), &mut rng),
            None
        );
    }
}
