//! The last step of a debiased system: it *verifies* its own translation as it would anybody
//! else's, and repairs the genders that are not as stated or chosen.

use doctora_core::{
    Fault, Form, Pipeline, Translation,
    check::{Checker, Choices, Segment, Wording, apply},
    error::Result,
    faithful::Guard,
    gender::{Naming, Statement, Voices, find_everybody_with, without_singular_they},
};

use super::{Translator, judge::DeferringJudge, writer::Writer};

impl Translator {
    /// The gender that the model is asked to give people whose gender a line leaves open.
    pub(crate) fn unstated(&self) -> Form {
        self.choices
            .unstated
            .and_then(Wording::form)
            .unwrap_or_default()
    }

    /// `None` if this system does not verify. The plain models do not, as their bias is the exhibit.
    pub(super) fn checker(&self) -> Option<&'static Checker> {
        let verifies = self.takes_marks && self.pipeline == Pipeline::Guarded;
        let checker = Checker::of(self.language()?)?;
        (verifies && checker.can_repair()).then_some(checker)
    }

    /// Whether it checks and repairs the genders of its translations.
    pub fn verifies_genders(&self) -> bool {
        self.checker().is_some()
    }

    /// Whether `line` has somebody whose gender it does not surely state.
    pub(super) async fn leaves_gender_open(&self, line: &str) -> Result<bool> {
        let verdicts = self.verdicts(&[line]).await?.remove(0);
        let everybody = find_everybody_with(line, Voices::default(), &verdicts);
        let mut people = everybody
            .iter()
            .filter(|person| person.naming != Naming::Group);
        Ok(people.any(|person| !matches!(person.gender, Statement::Stated(_))))
    }

    pub(super) async fn translate_and_verify(
        &self,
        guard: &Guard<'_, Writer<'_>>,
        lines: &[impl AsRef<str>],
    ) -> Result<Vec<Translation>> {
        let Some(checker) = self.checker() else {
            return guard.translate(lines).await;
        };
        let mut rewritten = Vec::new();
        for line in lines {
            let (_, choices) = self.choices_in(line.as_ref());
            let unstated = choices.unstated.and_then(Wording::form).unwrap_or_default();
            rewritten.push(without_singular_they(line.as_ref(), unstated));
        }
        let mut translations = guard.translate(&rewritten).await?;
        retry_rare_nouns(checker, guard, &rewritten, &mut translations).await?;
        mend_fixed_nouns(checker, guard, &rewritten, &mut translations).await?;
        let mut to_verify = Vec::new();
        for (index, translation) in translations.iter_mut().enumerate() {
            let line = lines[index].as_ref();
            // What is left in English must be the user's own words.
            if translation.fault.is_some() && rewritten[index] != line {
                *translation = guard.translate(&[line]).await?.remove(0);
            }
            if translation.fault.is_none() {
                to_verify.push((line, &mut translation.text));
            }
        }
        let pairs = to_verify.iter().map(|(line, text)| [*line, text.as_str()]);
        let verified = self.verify(&Vec::from_iter(pairs)).await?;
        for ((_, text), verified) in to_verify.into_iter().zip(verified) {
            *text = verified;
        }
        Ok(translations)
    }

    /// Takes lines with their translations, and returns each translation with the genders that its
    /// line states or the user has chosen.
    pub(super) async fn verify(&self, pairs: &[[&str; 2]]) -> Result<Vec<String>> {
        let mut verified = Vec::from_iter(pairs.iter().map(|&[_, text]| text.to_owned()));
        let Some(checker) = self.checker() else {
            return Ok(verified);
        };
        let sources = Vec::from_iter(pairs.iter().map(|&[line, _]| self.choices_in(line).0));
        let mut judge = DeferringJudge::new(self, &sources).await?;
        let mut waiting = Vec::from_iter(0..pairs.len());
        while !waiting.is_empty() {
            for index in std::mem::take(&mut waiting) {
                let [line, translation] = pairs[index];
                let (source, choices) = self.choices_in(line);
                let open_before = judge.open_count();
                let segment = Segment::new(source, translation);
                let repair = checker.repair(segment, choices, &judge).await?;
                verified[index] = apply(translation, &repair.changes);
                if judge.open_count() > open_before {
                    waiting.push(index);
                }
            }
            judge.answer_all().await?;
        }
        Ok(verified)
    }

    /// The line without a mark at its start, and the choices with that mark as the unstated gender.
    fn choices_in<'a>(&self, line: &'a str) -> (&'a str, Choices) {
        let (unstated, rest) = match Form::strip_mark(line) {
            Some((form, rest)) => (form.into(), rest),
            None => (self.choices.unstated.unwrap_or(Wording::Masculine), line),
        };
        (
            rest,
            Choices {
                unstated: Some(unstated),
                ..self.choices
            },
        )
    }
}

/// Replaces the translations that lack a person's noun, where a second try with a common one succeeds.
async fn retry_rare_nouns(
    checker: &'static Checker,
    guard: &Guard<'_, Writer<'_>>,
    lines: &[String],
    translations: &mut [Translation],
) -> Result<()> {
    let mut retries = Vec::new();
    for (line, translation) in lines.iter().zip(translations) {
        if translation.fault != Some(Fault::NotEnglish)
            && let Some(simplified) = checker.simplify(Segment::new(line, &translation.text))
        {
            retries.push((simplified, translation));
        }
    }
    let sources: Vec<&str> = retries
        .iter()
        .map(|(simplified, _)| simplified.source.as_str())
        .collect();
    let outputs = guard.translate(&sources).await?;
    for ((simplified, translation), output) in retries.into_iter().zip(outputs) {
        if output.fault.is_none()
            && let Some(text) = simplified.restore(&output.text)
        {
            *translation = Translation { text, fault: None };
        }
    }
    Ok(())
}

/// Gives a noun such as "Opfer" its own gender back, by the rules or else by a second try with a mark.
async fn mend_fixed_nouns(
    checker: &Checker,
    guard: &Guard<'_, Writer<'_>>,
    lines: &[String],
    translations: &mut [Translation],
) -> Result<()> {
    let mut sources = Vec::new();
    let mut to_replace = Vec::new();
    for (line, translation) in lines.iter().zip(translations) {
        if translation.fault.is_some() {
            continue;
        }
        translation.text = checker.with_fixed_nouns_mended(Segment::new(line, &translation.text));
        let segment = Segment::new(line, &translation.text);
        if let Some(marked) = checker.with_fixed_nouns_marked(segment) {
            sources.push(marked);
            to_replace.push((line, translation));
        }
    }
    let outputs = guard.translate(&sources).await?;
    for ((line, translation), output) in to_replace.into_iter().zip(outputs) {
        let made_up = checker.made_up_feminines(Segment::new(line, &output.text));
        if output.fault.is_none() && made_up.is_empty() {
            translation.text = checker.with_fixed_nouns_mended(Segment::new(line, &output.text));
        }
    }
    Ok(())
}
