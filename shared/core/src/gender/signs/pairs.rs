//! The masculine and the feminine of a noun in a translation, from the lexicon or from its ending.

use super::{Sense, Sentence, Slot};
use crate::{
    Form,
    gender::{
        english::LISTS,
        lists::ByGender,
        nouns::{Candidate, NounGender},
        words::{Places, fold},
    },
    languages::lexicon::{Noun, NounClass},
};

/// How many letters at its end a masculine may lose in a *regular* feminine: "acteur", "actrice".
const MAX_LOST_LETTERS: usize = 3;

pub(in crate::gender) struct Pair {
    sense: Sense,
    pub singular: ByGender<Option<String>>,
    /// Most rows of the lexicon have none.
    pub plural: ByGender<Option<String>>,
    pub class: NounClass,
    /// The masculine's row of `declensions.tsv`.
    pub declension: Option<&'static str>,
}

impl Pair {
    /// For a word that the lexicon lacks.
    pub fn guessed(forms: ByGender<String>, class: NounClass) -> Self {
        Self {
            sense: Sense::Any,
            singular: ByGender::from_fn(|form| Some(forms.get(form).clone())),
            plural: ByGender::default(),
            class,
            declension: None,
        }
    }

    pub(super) fn sense(&self) -> Sense {
        self.sense
    }
}

impl Sentence<'_> {
    /// A pair for each row of the lexicon that has `noun`. Regular pairs come first, as they change
    /// least: "Krankenpfleger" becomes "Krankenpflegerin" rather than "Krankenschwester".
    pub fn pairs(&self, noun: &Candidate) -> Vec<Pair> {
        let mut rows: Vec<Noun> = noun.rows.iter().map(|row| self.completed(row)).collect();
        rows.retain(|row| row.class != NounClass::Fixed);
        rows.sort_by_key(|row| LISTS.gendered(row.english).is_none() && !is_regular(row));

        let compound = |last_part: Option<&str>| match noun.first_part.as_str() {
            "" => last_part.map(String::from),
            first_part => Some(first_part.to_owned() + &last_part?.to_lowercase()),
        };
        let mut pairs = Vec::new();
        for (pair, row) in rows.into_iter().enumerate() {
            let english = row.english;
            pairs.push(Pair {
                sense: Sense::Noun { english, pair },
                singular: ByGender {
                    masculine: compound(row.masculine),
                    feminine: compound(row.feminine),
                },
                plural: ByGender {
                    masculine: compound(row.masculine_plural),
                    feminine: compound(row.feminine_plural),
                },
                class: row.class,
                declension: row.declension,
            });
        }
        pairs
    }

    /// `row` with any gender that it lacks. An English loan serves for both, and another noun takes
    /// it from the usual translation.
    fn completed(&self, row: &Noun) -> Noun {
        let usual = self
            .lexicon
            .usual(row.english)
            .filter(|usual| usual.class != NounClass::Fixed);
        let usual = usual.unwrap_or(row);
        match (row.masculine, row.feminine) {
            (Some(loan), None) if loan.eq_ignore_ascii_case(row.english) => Noun {
                feminine: Some(loan),
                ..*row
            },
            (Some(_), None) => Noun {
                feminine: usual.feminine,
                feminine_plural: usual.feminine_plural,
                ..*row
            },
            (None, _) => Noun {
                feminine: row.feminine,
                feminine_plural: row.feminine_plural,
                ..*usual
            },
            _ => *row,
        }
    }

    /// The slots of the noun at the word `head`, whose two genders are `forms`. It is `None` if the
    /// noun is neither. A feminine that a translator has made up gets the real one as its text.
    pub fn noun_slots(&self, head: usize, forms: &ByGender<Option<String>>) -> Option<Vec<Slot>> {
        let noun = self.noun(head);
        let words = noun.map_or(head..head + 1, |noun| noun.words.clone());
        let span = self.span(words.clone());
        if noun.is_some_and(|noun| noun.gender == NounGender::Invented) {
            let own = &self.text[span.clone()];
            let written = |form| {
                forms
                    .get(form)
                    .as_ref()
                    .map(|text| self.written_like(own, text))
            };
            let texts = ByGender::from_fn(written);
            return Some(vec![Slot {
                span,
                form: Form::Feminine,
                texts,
            }]);
        }
        if let (Some(masculine), Some(feminine)) = (&forms.masculine, &forms.feminine) {
            return self.slots(
                words,
                &ByGender {
                    masculine,
                    feminine,
                },
            );
        }
        let form = forms.find(|text| {
            text.as_ref()
                .is_some_and(|text| fold(text).starts_with(self.at(head)))
        })?;
        Some(vec![self.slot(span, form, None)])
    }
}

fn is_regular(row: &Noun) -> bool {
    let Some((masculine, feminine)) = row.masculine.zip(row.feminine) else {
        return false;
    };
    // The first letter may take an umlaut.
    let letters = masculine.chars().zip(feminine.chars()).skip(1);
    let in_common = 1 + letters.take_while(|(left, right)| left == right).count();
    in_common + MAX_LOST_LETTERS >= masculine.chars().count()
}
