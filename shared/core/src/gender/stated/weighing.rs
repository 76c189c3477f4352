//! Weighs the learned reader's verdicts against the rules. Where grammar settles a gender, the rules
//! stand. Everywhere else the verdicts decide, if there are any.

use super::{
    Naming, OpenPronoun,
    cast::Preference,
    identities::Identities,
    mentions::{Cue, Mention},
    text::Text,
};
use crate::Form;

/// From this probability on, a word that no rule knows is a noun for a person.
pub(super) const SURELY_A_PERSON: f32 = 0.8;
/// Under this one, a word that the rules take for such a noun is none.
pub(super) const SURELY_A_THING: f32 = 0.02;
/// From this probability on, a person's gender is stated.
const SURE: f32 = 0.9;
/// The network is too sure of itself where a pronoun may mean either of two nouns, so there it must
/// reach this.
const SURE_BETWEEN_NOUNS: f32 = 0.99;
/// Under this one, a gender that the text shows is somebody else's.
const UNLIKELY: f32 = 0.15;

/// The verdict on one noun's gender.
#[derive(Clone, Copy)]
struct Leaning {
    cue: Cue,
    probability: f32,
}

/// `None` without a verdict, and for a mention that is no noun of open gender.
fn leaning(text: &Text, mention: &Mention) -> Option<Leaning> {
    let verdict = text.verdict(mention.head.end - 1)?;
    let word = verdict.cue.as_ref()?;
    let cue = Cue {
        index: text.index_at(word.span.start)?,
        form: word.form,
    };
    (mention.naming == Naming::Noun).then_some(Leaning {
        cue,
        probability: verdict.is_stated,
    })
}

/// The probability that the text gives this noun this gender.
fn probability(text: &Text, mention: &Mention, form: Form) -> Option<f32> {
    let Leaning { cue, probability } = leaning(text, mention)?;
    Some(if cue.form == form { probability } else { 0.0 })
}

/// Whether the learned reader finds it unlikely that the text gives this noun this gender.
pub(super) fn is_doubted(text: &Text, mention: &Mention, form: Form) -> bool {
    probability(text, mention, form).is_some_and(|probability| probability < UNLIKELY)
}

/// States or suggests the genders that the rules have left open, and withdraws the suggestions that
/// are unlikely.
pub(super) fn weigh(
    text: &Text,
    mentions: &[Mention],
    open_pronouns: &[OpenPronoun],
    identities: &mut Identities,
) {
    let leanings = Vec::from_iter(mentions.iter().map(|mention| leaning(text, mention)));
    for person in 0..mentions.len() {
        let own = (0..mentions.len()).filter(|&mention| identities.first(mention) == person);
        let strongest = own
            .clone()
            .filter_map(|mention| leanings[mention])
            .max_by(|left, right| left.probability.total_cmp(&right.probability));
        let Some(Leaning { cue, probability }) = strongest else {
            continue;
        };
        // The network has not learned first names, so it has no say against one.
        let hint = own.clone().find_map(|mention| mentions[mention].hint);
        if identities.stated(person).is_some() || hint.is_some_and(|hint| hint.form != cue.form) {
            continue;
        }
        let is_between_nouns = open_pronouns.iter().any(|pronoun| {
            let mut candidates = pronoun.candidates.iter();
            candidates
                .clone()
                .any(|&candidate| identities.are_one(candidate, person))
                && candidates.all(|&candidate| mentions[candidate].naming == Naming::Noun)
        });
        let sure = if is_between_nouns {
            SURE_BETWEEN_NOUNS
        } else {
            SURE
        };
        if probability >= sure {
            identities.state(person, cue);
        } else if probability >= UNLIKELY {
            identities.suggest_instead(person, cue);
        } else if hint.is_none() && !mentions[person].is_plural {
            // A group of open gender may still have the text's man in it.
            identities.rule_out_cues(person);
        }
    }
}

/// The candidate that the learned reader prefers for a pronoun, if all of them are nouns.
pub(super) fn preferred(
    text: &Text,
    mentions: &[Mention],
    pronoun: &OpenPronoun,
) -> Option<Preference> {
    let mut ranked = Vec::new();
    for &candidate in &pronoun.candidates {
        let probability = probability(text, &mentions[candidate], pronoun.form)?;
        ranked.push((candidate, probability));
    }
    ranked.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    let [(best, first), (_, second), ..] = ranked[..] else {
        return None;
    };
    Some(Preference {
        person: best,
        lead: first - second,
    })
}
