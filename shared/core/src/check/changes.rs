//! Turns a person's showings into changes of the translation's text.

use std::ops::Range;

use serde::Serialize;

use super::{Wording, review::Review};
use crate::{
    Form, Language,
    gender::{Certainty, Inflection, Showing, Slot, inclusive},
};

/// New text for some bytes of a translation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub span: Range<usize>,
    pub text: String,
}

/// `text` with `changes` made. Of two that overlap, the one that comes first in the list counts.
pub fn apply(text: &str, changes: &[Change]) -> String {
    let mut changed = text.to_owned();
    for change in in_order(changes).iter().rev() {
        changed.replace_range(change.span.clone(), &change.text);
    }
    changed
}

/// `changes` in the order of the text, without those that overlap an earlier one of the list.
pub(super) fn in_order(changes: &[Change]) -> Vec<Change> {
    let mut kept: Vec<Change> = Vec::new();
    for change in changes {
        let overlaps = |other: &Change| {
            other.span.start < change.span.end && change.span.start < other.span.end
        };
        if !kept.iter().any(overlaps) {
            kept.push(change.clone());
        }
    }
    kept.sort_by_key(|change| change.span.start);
    kept
}

/// The ways to write one showing. The rules prefer the first.
pub(super) struct Decision {
    pub options: Vec<Vec<Change>>,
}

impl Review<'_> {
    /// What must be decided to write a person in `wording`. It is `None` if a word that must change
    /// has no known form in it.
    pub fn decisions(&self, identity: usize, wording: Wording) -> Option<Vec<Decision>> {
        let mut decisions = Vec::new();
        for showing in self.showings(identity) {
            let mut options = self.options(showing, wording);
            if options.first().is_some_and(Vec::is_empty) {
                continue;
            }
            match showing.certainty {
                Certainty::Sure if options.is_empty() => return None,
                Certainty::Sure => options.retain(|option| !option.is_empty()),
                Certainty::Likely => options.push(Vec::new()),
                Certainty::Doubtful => options.insert(0, Vec::new()),
            }
            decisions.push(Decision { options });
        }
        Some(decisions)
    }

    /// The changes that the rules prefer, which need no model.
    pub fn proposal(&self, identity: usize, wording: Wording) -> Option<Vec<Change>> {
        let decisions = self.decisions(identity, wording)?;
        let preferred = decisions
            .into_iter()
            .flat_map(|mut decision| decision.options.swap_remove(0));
        Some(in_order(&preferred.collect::<Vec<_>>()))
    }

    fn options(&self, showing: &Showing, wording: Wording) -> Vec<Vec<Change>> {
        let mut options = Vec::new();
        for inflection in &showing.inflections {
            if let Some(changes) = self.changes(inflection, wording)
                && !options.contains(&changes)
            {
                options.push(changes);
            }
        }
        options
    }

    pub(super) fn changes(&self, inflection: &Inflection, wording: Wording) -> Option<Vec<Change>> {
        let mut changes = Vec::new();
        for slot in &inflection.slots {
            let text = written(slot, wording, self.language)?;
            let own = &self.segment.translation[slot.span.clone()];
            // A tag between a phrase's words was read as spaces, and must not be written over.
            if own.contains(['<', '[', '*', '_', '\n']) && slot.text(slot.form) != Some(own) {
                return None;
            }
            if text != own {
                changes.push(Change {
                    span: slot.span.clone(),
                    text,
                });
            }
        }
        Some(changes)
    }
}

fn written(slot: &Slot, wording: Wording, language: Language) -> Option<String> {
    match wording.form() {
        Some(form) => slot.text(form).map(String::from),
        None => Some(inclusive::join(
            slot.text(Form::Masculine)?,
            slot.text(Form::Feminine)?,
            language,
        )),
    }
}
