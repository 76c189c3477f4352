//! The pronouns of a language's `pronouns.tsv`, and their signs.

use super::{Certainty, Inflection, Kind, Role, Sense, Sentence, Sign};
use crate::{
    Form, Language,
    gender::{
        grammar::Grammar,
        lists::ByGender,
        words::{Places, fold},
    },
    languages::{files, lexicon::Tables, rows::Row},
};

/// A row of the table. `models/languages/README.md` explains the columns.
pub(in crate::gender) struct Pronoun {
    pub role: Role,
    forms: ByGender<&'static str>,
    rivals: ByGender<&'static str>,
    is_plural: bool,
    /// Whether it stands just before its verb, and is spelt like an article.
    pub is_clitic: bool,
    /// Whether it needs a preposition before it.
    pub is_stressed: bool,
    /// Whether it is the end of a verb, as in "verla".
    is_ending: bool,
}

impl Pronoun {
    fn new(row: &'static Row) -> Self {
        let cell = |column: &str| row.get(column).unwrap_or_default();
        let has_flag = |flag| cell("flags").split(' ').any(|own| own == flag);
        Self {
            role: cell("role").parse().expect("the role is known"),
            forms: ByGender::from_fn(|form| cell(form.into())),
            rivals: ByGender::from_fn(|form| cell(&format!("{form} also"))),
            is_plural: has_flag("plural"),
            is_clitic: has_flag("clitic"),
            is_stressed: has_flag("stressed"),
            is_ending: has_flag("ending"),
        }
    }

    /// The gender of `word` and the word in the other gender, if it is this pronoun.
    fn read(&self, word: &str) -> Option<(Form, String)> {
        let form = if self.is_ending {
            self.forms
                .find(|ending| word.len() > ending.len() && word.ends_with(ending))?
        } else {
            self.forms
                .find(|own| own.len() == word.len() && fold(own) == word)?
        };
        let stem = &word[..word.len() - self.forms.get(form).len()];
        Some((form, [stem, self.forms.get(form.other())].concat()))
    }
}

pub(super) struct Pronouns(Vec<Pronoun>);

impl Pronouns {
    pub fn new(language: Language) -> Self {
        static TABLES: Tables = Tables::new(&files::PRONOUNS);
        Self(TABLES.of(language).iter().map(Pronoun::new).collect())
    }

    /// A German possessive before a noun for a person. Its slot is its stem alone.
    pub fn owner_in_phrase(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        // The first row for an owner has the bare stems.
        let stems = self.0.iter().find(|pronoun| pronoun.role == Role::Owner)?;
        let word = &sentence.words[index];
        let form = stems.forms.find(|stem| word.text.starts_with(stem))?;
        if sentence.has_inner_capital(index) || word.is_inclusive || !word.text.is_ascii() {
            return None;
        }
        let stem = word.span.start..word.span.start + stems.forms.get(form).len();
        let slot = sentence.slot(stem, form, Some(stems.forms.get(form.other())));
        let rivals = stems.rivals.get(form).split_whitespace().collect();
        let inflection = Inflection {
            sense: Sense::Pronoun(Role::Owner),
            is_plural: Some(false),
            slots: vec![slot],
        };
        Some(pronoun_sign(
            index,
            Kind::Pronoun {
                is_rare: false,
                rivals,
            },
            vec![inflection],
        ))
    }

    /// It has an inflection for each row that fits the word `index`.
    pub fn sign_at(
        &self,
        sentence: &Sentence,
        index: usize,
        grammar: &dyn Grammar,
    ) -> Option<Sign> {
        let mut inflections = Vec::new();
        let mut rivals = Vec::new();
        let mut is_rare = true;
        for pronoun in &self.0 {
            let Some((form, other)) = pronoun.read(sentence.at(index)) else {
                continue;
            };
            let slot = sentence.slot(sentence.span(index..index + 1), form, Some(&other));
            if let Some(slot) = grammar.pronoun_slot(sentence, index, pronoun, slot) {
                inflections.push(Inflection {
                    sense: Sense::Pronoun(pronoun.role),
                    is_plural: Some(pronoun.is_plural),
                    slots: vec![slot],
                });
                rivals.extend(pronoun.rivals.get(form).split_whitespace());
                is_rare &= pronoun.is_clitic && !grammar.is_before_verb(sentence, index);
            }
        }
        if inflections.is_empty() {
            return None;
        }
        Some(pronoun_sign(
            index,
            Kind::Pronoun { is_rare, rivals },
            inflections,
        ))
    }
}

fn pronoun_sign(index: usize, kind: Kind, inflections: Vec<Inflection>) -> Sign {
    Sign {
        kind,
        words: index..index + 1,
        head: index,
        subject: None,
        certainty: Certainty::Sure,
        inflections,
    }
}
