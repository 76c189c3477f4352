//! Puts right the *fixed* nouns, which have one grammatical gender whoever they name. A model that has
//! learned to write "die Ärztin" for a woman also writes "die Opferin" for "das Opfer".
//!
//! The rules mend a singular. The tables lack these nouns' plurals, so a plural is translated again
//! with a masculine mark, for which the model writes the real word.

use std::ops::Range;

use super::{Change, Checker, Choices, Segment, apply, changes::in_order, review::Review};
use crate::{
    Form,
    languages::lexicon::{self, NounClass},
    text::words::words,
};

impl Checker {
    /// The segment's translation, with each fixed noun in the singular in its own gender.
    pub fn with_fixed_nouns_mended(&self, segment: Segment) -> String {
        let mends = Review::new(self, segment, Choices::default())
            .portrayal
            .mends;
        let changes = Vec::from_iter(mends.into_iter().map(|mend| Change {
            span: mend.span,
            text: mend.text,
        }));
        apply(segment.translation, &in_order(&changes))
    }

    /// The segment's English, with a masculine mark on each noun for which the translation has made
    /// up a feminine. `None` if there is no such noun.
    pub fn with_fixed_nouns_marked(&self, segment: Segment) -> Option<String> {
        let mut changes = Vec::new();
        for noun in self.made_up_feminines(segment) {
            let rest = &segment.source[noun.end..];
            let old_mark = Form::strip_mark(rest).map_or(0, |(_, after)| {
                rest[..rest.len() - after.len()].trim_end().len()
            });
            changes.push(Change {
                span: noun.end..noun.end + old_mark,
                text: Form::Masculine.mark().into(),
            });
        }
        (!changes.is_empty()).then(|| apply(segment.source, &changes))
    }

    /// The English nouns, in bytes, whose translation has a feminine ending that it does not take.
    pub fn made_up_feminines(&self, segment: Segment) -> Vec<Range<usize>> {
        let endings = Vec::from_iter(self.language.words("made-up feminine endings"));
        let mut stems = Vec::new();
        for word in words(segment.translation) {
            let own = endings
                .iter()
                .filter_map(|end| word.lower.strip_suffix(end));
            stems.extend(own.map(String::from));
        }
        if stems.is_empty() {
            return Vec::new();
        }
        // It may be the last part of a compound: "Vorstandsmitgliedin".
        let is_written = |fixed: &str| {
            let fixed = fixed.to_lowercase();
            stems.iter().any(|stem| stem.ends_with(&fixed))
        };
        let mut made_up = Vec::new();
        for noun in lexicon::nouns(self.language) {
            if noun.class == NounClass::Fixed && noun.masculine.is_some_and(is_written) {
                made_up.push(noun.english);
            }
        }
        if made_up.is_empty() {
            return Vec::new();
        }

        let portrayal = Review::new(self, segment, Choices::default()).portrayal;
        let mut spans = Vec::new();
        for (person, part) in portrayal.people.iter().zip(&portrayal.parts) {
            if made_up.iter().any(|english| part.is_noun(english)) {
                spans.push(person.span.clone());
            }
        }
        spans
    }
}
