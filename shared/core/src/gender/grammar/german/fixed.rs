//! Mends the phrase of a *fixed* noun, which has one grammatical gender whoever it names. A model
//! that has learned to follow a person's gender writes "der Opfer" and "die Opferin" for "das Opfer".

use strum::VariantArray;

use super::{
    German,
    declension::{Article, Case, Gender},
    phrases::Opening,
};
use crate::{
    Form,
    gender::{
        lists::ByGender,
        nouns::{Candidate, NounGender},
        signs::{Mend, Sentence},
        words::Places,
    },
};

impl German {
    /// It takes `noun` for a singular. `cases` are those that its place allows.
    pub(super) fn mends(
        &self,
        sentence: &Sentence,
        noun: &Candidate,
        opening: &Opening,
        cases: &[Case],
    ) -> Vec<Mend> {
        let Some(real) = noun.fixed_noun() else {
            return Vec::new();
        };
        let Some(gender) = self.declension.gender_of_fixed(real) else {
            return Vec::new();
        };
        let head = noun.words.start;
        let is_made_up = noun.gender == NounGender::Invented;
        // These slots have the right words as their masculine, and the written ones as their feminine.
        let slots_from = |written: Gender, case: Case| {
            let genders = ByGender {
                masculine: gender,
                feminine: written,
            };
            self.opening_slots(sentence, opening, &genders, case)
        };
        if !is_made_up && cases.iter().any(|&case| slots_from(gender, case).is_some()) {
            return Vec::new();
        }

        let written_as: &[Form] = if is_made_up {
            &[Form::Feminine]
        } else {
            &Form::BOTH
        };
        let mut readings = cases.iter().flat_map(|&case| {
            written_as.iter().filter_map(move |&form| {
                Some((Gender::Of(form), case, slots_from(Gender::Of(form), case)?))
            })
        });
        let Some((written, case, slots)) = readings.next() else {
            return Vec::new();
        };
        let mut mends = Mend::towards(Form::Masculine, &slots);
        if is_made_up {
            let takes_s = case == Case::Genitive && gender != Gender::Of(Form::Feminine);
            mends.push(Mend {
                span: sentence.span(head..head + 1),
                text: [real, if takes_s { "s" } else { "" }].concat(),
            });
        }
        if opening.article != Article::None || is_made_up {
            mends.extend(self.relative_pronoun_mend(sentence, head + 1, written, gender));
        }
        mends
    }

    /// For the word `index`, if it is a relative pronoun in the `written` gender.
    fn relative_pronoun_mend(
        &self,
        sentence: &Sentence,
        index: usize,
        written: Gender,
        gender: Gender,
    ) -> Option<Mend> {
        // Before a noun, the word is rather the next clause's article.
        if index + 1 >= sentence.words.len()
            || sentence.gap_before(index).trim() != ","
            || sentence.words[index + 1].capitalised
        {
            return None;
        }
        let relatives = &self.declension.relatives;
        let is_written = |&&case: &&Case| relatives.get(written, case) == sentence.at(index);
        let case = *Case::VARIANTS.iter().find(is_written)?;
        Some(Mend {
            span: sentence.span(index..index + 1),
            text: relatives.get(gender, case).into(),
        })
    }
}
