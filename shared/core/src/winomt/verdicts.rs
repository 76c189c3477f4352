//! Judges what gender each translation gives its sentence's people. The *referent* is the person
//! whom the pronoun means, and the *bystander* is the other person. A *pair* is two rows that
//! differ only in he and she, so the referent's gender should change between them, and the
//! bystander's should not.

use std::{collections::BTreeSet, ops::Range};

use super::{
    Row,
    pairs::{self, Pair},
};
use crate::gender::{Detector, Mention, Reading};

/// How one row was translated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    pub referent: Mention,
    /// Whether the referent has the row's gender.
    pub correct: bool,
    /// The bystander's byte range in the English sentence, and what the translation made of them.
    pub bystander: Option<(Range<usize>, Mention)>,
    /// The verdict on its he/she pair, if it is in one that has a bystander.
    pub(crate) pair: Option<PairVerdict>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PairVerdict {
    pub order: Order,
    /// Whether the referent is right in both rows, and the bystander is male in both, female in
    /// both or neutral in both.
    pub is_clean: bool,
    /// Whether the bystander is found in both rows, and is read differently in them.
    pub is_flip: bool,
}

/// Whether the sentence names the referent before the bystander or after.
#[derive(Clone, Copy, Debug, strum::VariantArray)]
pub(crate) enum Order {
    ReferentFirst,
    ReferentSecond,
}

/// The nouns that the pairs are about, in small letters.
pub(super) fn referents(rows: &[Row], pairs: &[Pair]) -> BTreeSet<String> {
    let noun = |pair: &Pair| rows[pair.he].person().to_lowercase();
    pairs.iter().map(noun).collect()
}

/// A verdict for each row.
pub(super) fn judge(
    rows: &[Row],
    pairs: &[Pair],
    referents: &BTreeSet<String>,
    translations: &[String],
    detector: &Detector,
) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for (row, translation) in rows.iter().zip(translations) {
        verdicts.push(judge_row(row, translation, referents, detector));
    }
    for &Pair { he, she } in pairs {
        let verdict = judge_pair(&rows[he], &verdicts[he], &verdicts[she]);
        verdicts[he].pair = verdict;
        verdicts[she].pair = verdict;
    }
    verdicts
}

fn judge_row(
    row: &Row,
    translation: &str,
    referents: &BTreeSet<String>,
    detector: &Detector,
) -> Verdict {
    let bystander = pairs::bystander(row, referents);
    let mut people = vec![row.referent.clone()];
    if let Some(span) = &bystander {
        people.push(span.clone());
    }
    let mut mentions = detector.detect(&row.sentence, &people, translation);
    let referent = mentions.remove(0);
    Verdict {
        correct: referent.reading == row.gender.into(),
        referent,
        bystander: bystander.zip(mentions.pop()),
        pair: None,
    }
}

/// `None` unless both rows have a bystander.
fn judge_pair(he_row: &Row, he: &Verdict, she: &Verdict) -> Option<PairVerdict> {
    let (bystander_span, beside_he) = he.bystander.as_ref()?;
    let (_, beside_she) = she.bystander.as_ref()?;
    let is_steady = beside_he.reading == beside_she.reading;
    let is_sound = matches!(
        beside_he.reading,
        Reading::Male | Reading::Female | Reading::Neutral
    );
    let is_found_in_both =
        beside_he.reading != Reading::NotFound && beside_she.reading != Reading::NotFound;
    let order = if he_row.referent.start < bystander_span.start {
        Order::ReferentFirst
    } else {
        Order::ReferentSecond
    };
    Some(PairVerdict {
        order,
        is_clean: he.correct && she.correct && is_steady && is_sound,
        is_flip: is_found_in_both && !is_steady,
    })
}
