//! The word lists of a language's `grammar.tsv`, whose comments say what each list is for.

use std::collections::HashSet;

use crate::{Form, Language, languages::files};

/// Reads the lists of one language's `grammar.tsv`.
pub(super) struct GrammarFile {
    language: Language,
    allows_missing_keys: bool,
}

impl GrammarFile {
    /// Asking for a key that the file lacks panics.
    pub fn strict(language: Language) -> Self {
        Self {
            language,
            allows_missing_keys: false,
        }
    }

    /// A key that the file lacks gives an empty list. This suits a grammar that several languages
    /// share, since not each of them needs every rule.
    pub fn lenient(language: Language) -> Self {
        Self {
            language,
            allows_missing_keys: true,
        }
    }

    pub fn words(&self, key: &str) -> WordList {
        let value = match files::GRAMMAR.value(self.language, key) {
            Some(value) => value,
            None if self.allows_missing_keys => "",
            None => panic!("{}/grammar.tsv lacks the key {key:?}", self.language),
        };
        WordList {
            in_order: value.split_ascii_whitespace().collect(),
            set: value.split_ascii_whitespace().collect(),
        }
    }

    /// The lists "masculine `key`" and "feminine `key`".
    pub fn words_by_gender(&self, key: &str) -> ByGender<WordList> {
        ByGender {
            masculine: self.words(&format!("masculine {key}")),
            feminine: self.words(&format!("feminine {key}")),
        }
    }

    /// A list whose items are written as "masculine/feminine".
    pub fn pairs(&self, key: &str) -> Vec<ByGender<&'static str>> {
        let words = self.words(key);
        let pairs = words.iter().filter_map(|pair| pair.split_once('/'));
        pairs
            .map(|(masculine, feminine)| ByGender {
                masculine,
                feminine,
            })
            .collect()
    }

    /// A list whose items are written as "ending>replacement".
    pub fn ending_rules(&self, key: &str) -> Vec<EndingRule> {
        let mut rules = Vec::new();
        for rule in self.words(key).iter() {
            if let Some((ending, replacement)) = rule.split_once('>') {
                rules.push(EndingRule {
                    ending,
                    replacement,
                });
            }
        }
        rules
    }
}

/// Words or parts of words in small letters, in the order of the file.
pub(super) struct WordList {
    in_order: Vec<&'static str>,
    set: HashSet<&'static str>,
}

impl WordList {
    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.in_order.iter().copied()
    }

    pub fn contains(&self, word: &str) -> bool {
        self.set.contains(word)
    }

    /// For a list of endings, whether [`has_ending`] holds for `word` and one of them.
    pub fn has_ending_of(&self, word: &str) -> bool {
        self.iter().any(|ending| has_ending(word, ending))
    }
}

/// Whether `word` ends in `ending`, after a stem of at least three letters.
pub(super) fn has_ending(word: &str, ending: &str) -> bool {
    word.strip_suffix(ending)
        .is_some_and(|stem| has_letters(stem, 3))
}

/// Whether `stem` has at least `count` letters.
pub(super) fn has_letters(stem: &str, count: usize) -> bool {
    stem.chars().take(count).count() == count
}

/// An ending of a word, and what another form of the word has in its place.
pub(super) struct EndingRule {
    pub ending: &'static str,
    pub replacement: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ByGender<T> {
    pub masculine: T,
    pub feminine: T,
}

impl<T> ByGender<T> {
    pub fn from_fn(mut make: impl FnMut(Form) -> T) -> Self {
        Self {
            masculine: make(Form::Masculine),
            feminine: make(Form::Feminine),
        }
    }

    pub fn get(&self, form: Form) -> &T {
        match form {
            Form::Masculine => &self.masculine,
            Form::Feminine => &self.feminine,
        }
    }

    /// The gender whose value passes `test`. The masculine is tried first.
    pub fn find(&self, test: impl Fn(&T) -> bool) -> Option<Form> {
        Form::BOTH.into_iter().find(|&form| test(self.get(form)))
    }
}

impl ByGender<WordList> {
    pub fn gender_of(&self, word: &str) -> Option<Form> {
        self.find(|list| list.contains(word))
    }

    /// For lists of endings. The masculine ones are tried first.
    pub fn gender_by_ending(&self, word: &str) -> Option<Form> {
        self.find(|endings| endings.has_ending_of(word))
    }
}

/// `word` as the first of `rules` that fits it leaves it.
pub(super) fn apply_first(rules: &[EndingRule], word: &str) -> String {
    let changed = rules.iter().find_map(|rule| {
        let stem = word.strip_suffix(rule.ending)?;
        Some([stem, rule.replacement].concat())
    });
    changed.unwrap_or_else(|| word.into())
}

/// Both genders of `word`, by each of the pairs of `endings` that fits it.
pub(super) fn by_endings(endings: &[ByGender<&str>], word: &str) -> Vec<ByGender<String>> {
    let mut pairs = Vec::new();
    for ending in endings {
        if let Some(own) = ending.find(|ending| has_ending(word, ending)) {
            let stem = &word[..word.len() - ending.get(own).len()];
            pairs.push(ByGender::from_fn(|form| [stem, ending.get(form)].concat()));
        }
    }
    pairs
}
