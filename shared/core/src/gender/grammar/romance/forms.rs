//! The two genders of Spanish and French determiners, adjectives and nouns, as single words.

use std::collections::HashMap;

use crate::{
    Form, Language,
    gender::{
        lists::{ByGender, EndingRule, GrammarFile, WordList, apply_first, by_endings},
        signs::Pair,
    },
    languages::{
        files,
        lexicon::{NO_FORM, NounClass, Tables},
        rows::Row,
    },
};

const VOWELS: &str = "aeiouhéèêâîôœ";

/// How a word starts, which may change the determiner before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Consonant,
    Vowel,
    /// Consonants that take a form of their own, as "st" does in the Italian "lo studente".
    Cluster,
}

/// A row of `determiners.tsv`. Some are adjectives with a special form before a noun, such as
/// "nouvel", and some are only words that elide, such as "de".
pub(super) struct Determiner {
    usual: ByGender<&'static str>,
    before_vowel: ByGender<&'static str>,
    before_cluster: ByGender<&'static str>,
    pub is_plural: bool,
}

impl Determiner {
    fn new(row: &'static Row) -> Option<Self> {
        let usual = ByGender::from_fn(|form| row.get(form.into()).unwrap_or(NO_FORM));
        if usual.masculine == NO_FORM {
            return None;
        }
        let before = |start: &str| {
            ByGender::from_fn(|form| {
                let special = row.get(&format!("{form} before a {start}"));
                special.unwrap_or(usual.get(form))
            })
        };
        Some(Self {
            before_vowel: before("vowel"),
            before_cluster: before("cluster"),
            is_plural: row.get("form")?.starts_with("pl"),
            usual,
        })
    }

    pub fn text(&self, form: Form, next: Start) -> &'static str {
        match next {
            Start::Consonant => self.usual.get(form),
            Start::Vowel => self.before_vowel.get(form),
            Start::Cluster => self.before_cluster.get(form),
        }
    }

    /// Whether it is the same in both genders, apart from eliding.
    pub fn only_elides(&self) -> bool {
        self.usual.masculine == self.usual.feminine
    }
}

/// An adjective or a participle, in one number.
#[derive(Clone)]
pub(super) struct Adjective {
    pub forms: ByGender<String>,
    pub is_plural: bool,
    /// What else it often is: "verb", "noun" or "adverb".
    pub also: Option<&'static str>,
}

/// The tables of a language, and the lists of its `grammar.tsv`, which says what each is.
pub(super) struct Forms {
    /// Those of two words come first.
    pub determiners: Vec<Determiner>,
    /// By each of their forms.
    adjectives: HashMap<String, Vec<Adjective>>,
    adjective_endings: Vec<ByGender<&'static str>>,
    not_adjectives: WordList,
    noun_endings: Vec<ByGender<&'static str>>,
    plural_rules: Vec<EndingRule>,
    singular_rules: Vec<EndingRule>,
    aspirated_starts: WordList,
    cluster_starts: WordList,
    prepositions: WordList,
}

impl Forms {
    pub fn new(language: Language, file: &GrammarFile) -> Self {
        static DETERMINERS: Tables = Tables::new(&files::DETERMINERS);
        static ADJECTIVES: Tables = Tables::new(&files::ADJECTIVES);
        let mut forms = Self {
            determiners: DETERMINERS
                .of(language)
                .iter()
                .filter_map(Determiner::new)
                .collect(),
            adjectives: HashMap::new(),
            adjective_endings: file.pairs("adjective endings"),
            not_adjectives: file.words("not adjectives"),
            noun_endings: file.pairs("noun endings"),
            plural_rules: file.ending_rules("plural rules"),
            singular_rules: file.ending_rules("plural endings"),
            aspirated_starts: file.words("aspirated starts"),
            cluster_starts: file.words("cluster starts"),
            prepositions: file.words("prepositions"),
        };
        forms
            .determiners
            .sort_by_key(|determiner| !determiner.usual.feminine.contains(' '));
        for row in ADJECTIVES.of(language) {
            let singular =
                ByGender::from_fn(|form| row.get(form.into()).unwrap_or_default().to_owned());
            forms.add_adjective(singular, row.get("also"));
        }
        forms
    }

    fn add_adjective(&mut self, singular: ByGender<String>, also: Option<&'static str>) {
        let plural = ByGender::from_fn(|form| self.plural(singular.get(form)));
        for (forms, is_plural) in [(singular, false), (plural, true)] {
            let adjective = Adjective {
                forms,
                is_plural,
                also,
            };
            for form in Form::BOTH {
                let key = adjective.forms.get(form).clone();
                self.adjectives
                    .entry(key)
                    .or_default()
                    .push(adjective.clone());
            }
        }
    }

    pub fn is_listed_adjective(&self, word: &str) -> bool {
        self.adjectives.contains_key(word) && !self.not_adjectives.contains(word)
    }

    /// The adjective or participle that `word` is a form of, by the table or by its ending. A word
    /// such as "français" fits both numbers, so `is_plural` chooses.
    pub fn adjective(&self, word: &str, is_plural: bool) -> Option<Adjective> {
        if self.not_adjectives.contains(word) {
            return None;
        }
        if let Some(listed) = self.adjectives.get(word) {
            let in_number = listed
                .iter()
                .find(|adjective| adjective.is_plural == is_plural);
            return in_number.or(listed.first()).cloned();
        }
        let by_ending = |word| by_endings(&self.adjective_endings, word).into_iter().next();
        if let Some(forms) = by_ending(word) {
            return Some(Adjective {
                forms,
                is_plural: false,
                also: None,
            });
        }
        let singular = by_ending(word.strip_suffix('s')?)?;
        let forms = ByGender::from_fn(|form| self.plural(singular.get(form)));
        Some(Adjective {
            forms,
            is_plural: true,
            also: None,
        })
    }

    /// For a noun that the lexicon lacks.
    pub fn guess_pairs(&self, word: &str) -> Vec<Pair> {
        let singulars = self
            .singular_rules
            .iter()
            .filter_map(|rule| word.strip_suffix(rule.ending));
        let all = [word].into_iter().chain(singulars);
        let forms = all.flat_map(|singular| by_endings(&self.noun_endings, singular));
        forms
            .map(|forms| Pair::guessed(forms, NounClass::Regular))
            .collect()
    }

    pub fn noun(&self, pair: &Pair, is_plural: bool) -> ByGender<Option<String>> {
        ByGender::from_fn(|form| {
            let singular = pair.singular.get(form).as_ref()?;
            Some(match pair.plural.get(form) {
                _ if !is_plural => singular.clone(),
                Some(plural) => plural.clone(),
                None => self.plural(singular),
            })
        })
    }

    /// In a phrase, the words up to the first preposition take the plural: "jefes de cocina".
    fn plural(&self, phrase: &str) -> String {
        let mut words = Vec::new();
        let mut has_met_preposition = false;
        for word in phrase.split(' ') {
            has_met_preposition |= self
                .prepositions
                .contains(word.split('\'').next().unwrap_or(word));
            words.push(if has_met_preposition {
                word.into()
            } else {
                apply_first(&self.plural_rules, word)
            });
        }
        words.join(" ")
    }

    pub fn start_of(&self, word: &str) -> Start {
        let small = word.to_lowercase();
        if self
            .cluster_starts
            .iter()
            .any(|start| small.starts_with(start))
        {
            Start::Cluster
        } else if self.starts_with_vowel(word) {
            Start::Vowel
        } else {
            Start::Consonant
        }
    }

    /// Whether a word such as "le" elides before `word`.
    pub fn starts_with_vowel(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        word.starts_with(|letter| VOWELS.contains(letter))
            && (word.starts_with("héroï")
                || !self
                    .aspirated_starts
                    .iter()
                    .any(|start| word.starts_with(start)))
    }
}
