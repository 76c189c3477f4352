//! Records what a visitor can ask about the page's examples, so that none of it needs a download:
//! each choice of genders, the feminine alternative, and the odds of each person's two forms.

use anyhow::{Context, Result};
use doctora_core::{
    Beam, Language,
    check::{Checker, Choices, Segment, Wording},
    gender::swap_genders,
    site::{Answer, Answers, Case, Showcase, Work},
};
use doctora_engine::Translator;

/// A variant of the model, under the name that the page has for it.
pub struct Recorder<'a> {
    pub name: &'a str,
    pub translator: &'a Translator,
    pub language: Language,
    pub answers: &'a mut Answers,
}

impl Recorder<'_> {
    /// Records the answers about each example, and about it with he and she swapped.
    pub fn record_examples(&mut self, showcase: &Showcase) -> Result<()> {
        for example in &showcase.examples {
            for text in [example.text.clone(), swap_genders(&example.text)] {
                if let Some(recorded) = showcase.row(&text) {
                    self.record_case(&Case::of_row(&recorded.row))?;
                }
            }
        }
        Ok(())
    }

    fn record_case(&mut self, case: &Case) -> Result<()> {
        if !self.translator.takes_marks() {
            return self.record_version(case, Choices::default());
        }
        for text in case.markings() {
            self.record_version(&case.with_marks_of(&text), Choices::default())?;
        }
        for wording in [Wording::Feminine, Wording::Inclusive] {
            let choices = Choices {
                unstated: Some(wording),
                ..Choices::default()
            };
            self.record_version(case, choices)?;
        }
        Ok(())
    }

    fn record_version(&mut self, case: &Case, choices: Choices) -> Result<()> {
        let text = &case.text;
        let work = Work::Translate {
            text: text.clone(),
            beam: Beam::GREEDY,
            choices,
        };
        let Answer::Translation {
            text: translation, ..
        } = self.record(&work)?
        else {
            return Ok(());
        };

        let checker = Checker::of(self.language).context("its language has no detector")?;
        for person in &case.people {
            if let Some(rivals) = checker.rivals(Segment::new(text, &translation), &person.span) {
                self.record(&Work::contrast(text, choices, &rivals))?;
            }
        }
        if self.translator.takes_marks() && choices.unstated.is_none() {
            self.record(&Work::Alternative {
                text: text.clone(),
                translation,
                choices,
            })?;
        }
        Ok(())
    }

    fn record(&mut self, work: &Work) -> Result<Answer> {
        if let Some(known) = self.answers.get(self.name, work) {
            return Ok(known.clone());
        }
        let answer = pollster::block_on(self.translator.answer(work, ""))?;
        self.answers.insert(self.name, work, answer.clone());
        Ok(answer)
    }
}
