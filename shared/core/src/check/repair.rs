//! Decides who must change, and lets a model choose among the ways to change them.

use std::convert::Infallible;

use super::{
    Finding, Wording,
    changes::{Change, Decision, apply, in_order},
    review::{Character, Review},
};
use crate::{
    Form,
    gender::{Certainty, Naming, Statement, Verdict},
};

/// How much likelier the model must find an option than the one that the rules prefer, as a
/// logarithm.
const LEAD_OVER_RULES: f32 = 2.0;

/// A translation model, which says how well each of several translations suits a source.
#[allow(
    async_fn_in_trait,
    reason = "no caller sends its futures between threads"
)]
pub trait Judge {
    type Error;

    /// The log-probability of each of `translations`, which may also be mere beginnings. `unstated`
    /// is the gender that the model should expect for people whose gender `source` leaves open.
    async fn likelihoods(
        &self,
        source: &str,
        unstated: Form,
        translations: &[String],
    ) -> Result<Vec<f32>, Self::Error>;

    /// The learned reader's verdicts on the words of `source`. A model without one has none.
    async fn read(&self, _source: &str) -> Result<Vec<Verdict>, Self::Error> {
        Ok(Vec::new())
    }
}

/// Has no opinion, and so leaves every choice to the rules.
pub struct NoJudge;

impl Judge for NoJudge {
    type Error = Infallible;

    async fn likelihoods(
        &self,
        _: &str,
        _: Form,
        translations: &[String],
    ) -> Result<Vec<f32>, Infallible> {
        Ok(vec![0.0; translations.len()])
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repair {
    /// In order, and with no two overlapping.
    pub changes: Vec<Change>,
    /// The people who may need a change, and were left as they are.
    pub unsure: Vec<Finding>,
}

/// How one person should be written.
struct Aim {
    identity: usize,
    wording: Wording,
}

impl Review<'_> {
    pub async fn repair<J: Judge>(&self, judge: &J) -> Result<Repair, J::Error> {
        let mut repair = Repair::default();
        let mut aims = self.aims_of_rivals(judge).await?;
        for character in &self.characters {
            if aims.iter().any(|aim| aim.identity == character.identity) {
                continue;
            }
            match self.wording_for(character) {
                Some(wording) => aims.push(Aim {
                    identity: character.identity,
                    wording,
                }),
                None => repair
                    .unsure
                    .extend(self.finding(character).filter(|finding| finding.is_suspect)),
            }
        }

        let mut decisions = Vec::new();
        let mut inclusive = Vec::new();
        for Aim { identity, wording } in aims.into_iter().filter(|aim| self.needs_change(aim)) {
            match self.decisions(identity, wording) {
                // A model knows no inclusive spellings, so the rules alone choose those.
                Some(_) if wording == Wording::Inclusive => {
                    inclusive.extend(self.proposal(identity, wording).unwrap_or_default())
                }
                Some(own) => decisions.extend(own),
                None => {
                    let character = self
                        .characters
                        .iter()
                        .find(|character| character.identity == identity);
                    repair
                        .unsure
                        .extend(character.and_then(|character| self.finding(character)));
                }
            }
        }
        repair.changes = in_order(&[self.decide(&decisions, judge).await?, inclusive].concat());
        Ok(repair)
    }

    fn wording_for(&self, character: &Character) -> Option<Wording> {
        match character.gender {
            Statement::Stated(form) => Some(form.into()),
            _ if self.is_somebody_known(character.identity) => None,
            // Whether or not the hint is right, the person gets this gender.
            Statement::Possible(form) => self.choices.unstated.filter(|&own| own == form.into()),
            Statement::Unstated => {
                let is_risky = |wording: &Wording| {
                    wording
                        .form()
                        .is_some_and(|form| self.may_be_stated(character.identity, form.other()))
                };
                self.choices.unstated.filter(|wording| !is_risky(wording))
            }
        }
    }

    /// A translator may know the gender of "President Macron", or of "The Pianist" in a title.
    fn is_somebody_known(&self, identity: usize) -> bool {
        let mut mentions = self.portrayal.people.iter().zip(&self.portrayal.parts);
        mentions.any(|(person, part)| {
            person.identity == identity && part.is_proper && !person.is_singular_they
        })
    }

    /// Whether the translation has given a person this gender because of a cue that grammar does not
    /// tie to them: "This is my niece. Twelve years old, and already a brilliant knitter!"
    pub fn may_be_stated(&self, identity: usize, form: Form) -> bool {
        let people = &self.portrayal.people;
        let own = &people[identity];
        let has_cue = people.iter().any(|other| {
            let has_gender = matches!(other.gender, Statement::Stated(cued) | Statement::Possible(cued) if cued == form);
            // One man makes a group masculine: "she and her brother are teachers".
            let may_be_in_group = own.is_plural && form == Form::Masculine;
            has_gender && other.cue.is_some() && (other.is_plural == own.is_plural || may_be_in_group)
        });
        // In a quotation, "I" and "you" are people whom the text may describe.
        let is_voice = matches!(own.naming, Naming::Speaker | Naming::Listener)
            && !self.segment.source.contains(['"', '“']);
        has_cue && !is_voice && !self.portrayal.parts[identity].is_counterpart
    }

    /// The person whom an open pronoun means gets its gender, and the others count as unstated.
    async fn aims_of_rivals<J: Judge>(&self, judge: &J) -> Result<Vec<Aim>, J::Error> {
        let mut aims: Vec<Aim> = Vec::new();
        let mut referents = Vec::new();
        for pronoun in &self.portrayal.open_pronouns {
            let Some(rivals) = self.rivals_for(pronoun) else {
                continue;
            };
            let all_suit_it = rivals
                .iter()
                .all(|&rival| !self.is_shown_as(rival, pronoun.form.other()));
            if all_suit_it
                && self
                    .choices
                    .unstated
                    .is_none_or(|unstated| unstated == pronoun.form.into())
            {
                continue;
            }
            let referent = match self.preferred_referent(pronoun) {
                Some(identity) => Some(identity),
                None => self.referent(pronoun, &rivals, judge).await?,
            };
            let Some(referent) = referent.filter(|referent| !referents.contains(referent)) else {
                continue;
            };
            referents.push(referent);
            aims.retain(|aim| aim.identity != referent);
            aims.push(Aim {
                identity: referent,
                wording: pronoun.form.into(),
            });
            for identity in rivals {
                // Another pronoun may be about this one: "The lawyer told her client that he ...".
                if self.portrayal.people[identity].gender
                    == Statement::Possible(pronoun.form.other())
                {
                    continue;
                }
                let wording = self.choices.unstated.or(self.shown_wording(identity));
                if let Some(wording) = wording
                    && !aims.iter().any(|aim| aim.identity == identity)
                {
                    aims.push(Aim { identity, wording });
                }
            }
        }
        Ok(aims)
    }

    /// The gender that the translation has given a person.
    fn shown_wording(&self, identity: usize) -> Option<Wording> {
        Form::BOTH
            .into_iter()
            .find(|&form| self.is_shown_as(identity, form))
            .map(Wording::from)
    }

    fn needs_change(&self, aim: &Aim) -> bool {
        let mut sure = self
            .showings(aim.identity)
            .filter(|showing| showing.certainty == Certainty::Sure);
        sure.any(|showing| {
            showing.inflections[0].slots.iter().any(|slot| {
                let own = &self.segment.translation[slot.span.clone()];
                // A made-up feminine shows the right gender, and still needs its real form.
                let is_made_up = slot
                    .text(slot.form)
                    .is_some_and(|text| text.len() != own.len());
                aim.wording.form() != Some(slot.form) || is_made_up
            })
        })
    }

    /// Starts from what the rules prefer, and puts one decision after another to the model.
    async fn decide<J: Judge>(
        &self,
        decisions: &[Decision],
        judge: &J,
    ) -> Result<Vec<Change>, J::Error> {
        let changes_of = |chosen: &[usize]| {
            let options = decisions
                .iter()
                .zip(chosen)
                .flat_map(|(decision, &option)| &decision.options[option]);
            in_order(&options.cloned().collect::<Vec<_>>())
        };
        let mut chosen = vec![0; decisions.len()];
        let unstated = self
            .choices
            .unstated
            .and_then(Wording::form)
            .unwrap_or_default();
        for (index, decision) in decisions.iter().enumerate() {
            if decision.options.len() == 1 {
                continue;
            }
            let mut versions = Vec::new();
            for option in 0..decision.options.len() {
                chosen[index] = option;
                versions.push(apply(self.segment.translation, &changes_of(&chosen)));
            }
            let mut scores = judge
                .likelihoods(self.segment.source, unstated, &versions)
                .await?;
            scores[0] += LEAD_OVER_RULES;
            let best =
                (0..scores.len()).max_by(|&left, &right| scores[left].total_cmp(&scores[right]));
            chosen[index] = best.unwrap_or(0);
        }
        Ok(changes_of(&chosen))
    }
}
