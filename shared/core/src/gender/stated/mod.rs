//! The reader, which finds the people of an English text and says whose gender is *stated*, that
//! is, shown by the English. "My niece is a surgeon" states the surgeon's gender, and "My niece has
//! a surgeon" does not. It goes by grammar alone, so where only the meaning could tell whom a
//! pronoun is about, it answers [`Statement::Possible`].
//!
//! [`mentions`] finds the words for people, and [`subjects`] whom each clause is about. [`links`]
//! then joins the mentions that grammar makes one person ("my *niece* is a *surgeon*"), and
//! [`pronouns`] shares out the pronouns. Where a model is at hand, [`weighing`] adds the verdicts of
//! the learned reader, which does go by meaning.

mod cast;
mod identities;
mod links;
mod mentions;
mod nouns;
mod pronouns;
mod subjects;
#[cfg(test)]
mod tests;
mod text;
mod verdicts;
mod weighing;

use std::ops::Range;

pub(super) use self::cast::{Cast, CastWord, Role};
pub(crate) use self::cast::{OpenPronoun, Part};
pub use self::verdicts::{GenderWord, Questions, Verdict};
use crate::Form;

/// One place where an English text speaks of somebody.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// The noun, name or pronoun, in bytes.
    pub span: Range<usize>,
    pub gender: Statement,
    /// The word that shows the gender, in bytes. A gender that the user chose has none.
    pub cue: Option<Range<usize>>,
    pub naming: Naming,
    /// It is the same for all the places that surely speak of one person or group.
    pub identity: usize,
    pub is_plural: bool,
    /// Whether the text seems to call this one person "they".
    pub is_singular_they: bool,
}

/// What an English text says about one person's gender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    /// The text leaves no doubt: "The doctor packed her bag".
    Stated(Form),
    /// A first name suggests this gender, or a pronoun that might be about somebody else does.
    Possible(Form),
    /// Nothing shows a gender. Singular "they" shows none either.
    Unstated,
}

/// The kind of word that speaks of a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// A noun that fits any gender, such as "pilot".
    Noun,
    /// A noun or title such as "aunt" or "Mr", with any name after it.
    GenderedNoun,
    Name,
    /// A word such as "committee" or "everybody", whose gender in a translation is that of its noun.
    Group,
    /// "He", "her" and the like.
    Pronoun,
    /// "I", "our" and the like.
    Speaker,
    /// "You" and the like.
    Listener,
    /// "They" and the like, which may also be things.
    They,
}

/// The genders that the user has chosen for "I" and "we", and for "you". They do not apply inside
/// quotation marks, where somebody else speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Voices {
    pub speaker: Option<Form>,
    pub listener: Option<Form>,
}

/// The people whom `text` names with a noun that fits any gender, in order.
pub fn find_people(text: &str) -> Vec<Person> {
    let mut people = find_everybody(text, Voices::default());
    people.retain(|person| person.naming == Naming::Noun);
    people
}

/// Whether the "her" at this byte of `text` owns nothing, though a word follows: "made her happy".
pub(super) fn is_object_her(text: &str, start: usize) -> bool {
    let text = text::Text::new(text, &[]);
    let index = text.words.partition_point(|word| word.span.start < start);
    mentions::is_object_her(&text, index)
}

/// Every noun, name and pronoun for a person in `text`, in order.
pub fn find_everybody(text: &str, voices: Voices) -> Vec<Person> {
    find_everybody_with(text, voices, &[])
}

/// As [`find_everybody`], with the learned reader's verdicts on `text`.
pub fn find_everybody_with(text: &str, voices: Voices, verdicts: &[Verdict]) -> Vec<Person> {
    Cast::read(text, voices, verdicts).people
}
