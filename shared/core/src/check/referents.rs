//! Asks a model whom a pronoun means, where grammar leaves that open: "The baker paid the tailor
//! because she was glad".
//!
//! The learned reader answers first. If there is none, or it has no preference, the translation model
//! does. For each rival, the translation is written with that person alone in the pronoun's gender, and
//! the model says how likely it is. The same is done with every gender swapped, and the two are
//! added. Each noun is then feminine as often as masculine, so the model's stereotypes cancel out.

use super::{Judge, changes::apply, review::Review};
use crate::{
    Form,
    gender::{OpenPronoun, swap_genders},
};

/// How much likelier the model must find one rival than the next, as a logarithm.
const LEAD_OF_MODEL: f32 = 1.0;
/// How far the learned reader's probability must be ahead, to overrule another translator.
const LEAD_OF_READER: f32 = 0.5;
/// Where unstated people get a chosen gender, one rival must get the pronoun's, so a slight
/// preference is better than none.
const SLIGHT_LEAD: f32 = 0.05;

impl Review<'_> {
    /// The identity of the person whom the learned reader clearly prefers.
    pub fn preferred_referent(&self, pronoun: &OpenPronoun) -> Option<usize> {
        let preferred = pronoun.preferred?;
        let least_lead = match self.choices.unstated {
            Some(_) => SLIGHT_LEAD,
            None => LEAD_OF_READER,
        };
        (preferred.lead >= least_lead).then(|| self.portrayal.people[preferred.person].identity)
    }

    /// The identity of the rival whom the translation model prefers. `None` if that is close, or if
    /// one of the rivals cannot be written in both genders.
    pub async fn referent<J: Judge>(
        &self,
        pronoun: &OpenPronoun,
        rivals: &[usize],
        judge: &J,
    ) -> Result<Option<usize>, J::Error> {
        let source = self.segment.source;
        let mut scores = vec![0.0; rivals.len()];
        for (source, form) in [
            (source.to_owned(), pronoun.form),
            (swap_genders(source), pronoun.form.other()),
        ] {
            let versions = rivals
                .iter()
                .map(|&rival| self.beginning_with(rivals, rival, form));
            let Some(versions) = versions.collect::<Option<Vec<String>>>() else {
                return Ok(None);
            };
            let likelihoods = judge.likelihoods(&source, form.other(), &versions).await?;
            for (score, likelihood) in scores.iter_mut().zip(likelihoods) {
                *score += likelihood;
            }
        }
        let mut ranked: Vec<(usize, f32)> = rivals.iter().copied().zip(scores).collect();
        ranked.sort_by(|(_, left), (_, right)| right.total_cmp(left));
        let [(identity, best), (_, next), ..] = ranked[..] else {
            return Ok(None);
        };
        Ok((best - next >= LEAD_OF_MODEL).then_some(identity))
    }

    /// The translation up to the last rival's noun, with `chosen` in `form` and the other rivals in
    /// the other gender.
    fn beginning_with(&self, rivals: &[usize], chosen: usize, form: Form) -> Option<String> {
        let mut changes = Vec::new();
        let mut end = 0;
        for &rival in rivals {
            let own = if rival == chosen { form } else { form.other() };
            changes.extend(self.proposal(rival, own.into())?);
            end = end.max(
                self.showings(rival)
                    .find(|showing| showing.is_noun)?
                    .span
                    .end,
            );
        }
        changes.retain(|change| change.span.end <= end);
        Some(apply(&self.segment.translation[..end], &changes))
    }
}
