//! The guard: the steps around a model that keep it from inventing, dropping or mangling text.
//!
//! In `- Open **notes.txt** now.` the bullet is *layout*, which is kept, and the rest is a *cell*,
//! which is translated. The asterisks are a *decoration*, which is taken out and put back, and
//! `notes.txt` is a *span*, which must come through unchanged. A cell without its decorations is a
//! *passage*. Each passage's translation is verified, and tried another way if it fails.
//!
//! The guard works on text alone, and reaches the model through [`Model`]. It favours no gender.

mod alignment;
mod attempts;
mod decorations;
mod guard;
mod layout;
mod names;
mod numbers;
mod passage;
mod sense;
mod spans;
mod split;
mod stand_ins;
#[cfg(test)]
mod tests;
mod verify;
mod ways;

use serde::{Deserialize, Serialize};

pub use self::verify::is_nonsense;
use self::{
    alignment::Alignment,
    layout::{Cell, Part, Setting},
    passage::Passage,
};
use crate::{Beam, Form, Language, text::dictionary::Dictionary};

/// The steps that a line takes around the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Pipeline {
    /// Whatever the model writes is returned.
    #[default]
    Unguarded,
    /// Links, names, numbers, markup and layout are kept, and each translation is verified.
    Guarded,
}

/// One line's translation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    pub text: String,
    /// If there is a fault, some or all of `text` is the source, left as it was.
    pub fault: Option<Fault>,
}

/// Why the guard left text untranslated.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    #[strum(to_string = "it is not English")]
    NotEnglish,
    #[strum(to_string = "the model gave no faithful translation")]
    Unverified,
}

/// What the guard needs of a translation model.
#[allow(
    async_fn_in_trait,
    reason = "no caller sends its futures between threads"
)]
pub trait Model {
    type Error;

    /// One output for each request, without the [`Decoding::beginning`] that it was made to start
    /// with.
    async fn translate(
        &self,
        requests: &[Request],
        decoding: Decoding,
    ) -> Result<Vec<String>, Self::Error>;

    /// Whether the model would lose its way in so much text.
    fn is_long(&self, text: &str) -> Result<bool, Self::Error>;
}

/// One text for the model to translate.
pub struct Request {
    pub text: String,
    /// Words that the output must not have.
    pub banned: Vec<String>,
    pub unstated: Form,
    /// The index of the line that it came from.
    pub line: usize,
}

/// How to search for the outputs of one batch.
#[derive(Clone, Copy)]
pub struct Decoding {
    pub beam: Beam,
    /// Text that every output is made to start with. It may be empty.
    pub beginning: &'static str,
}

/// A model, and what the guard needs to know to translate with it.
pub struct Guard<'a, M> {
    pub model: &'a M,
    /// The target language. If it has no dictionary, translations are not checked for their
    /// meaning.
    pub language: Option<Language>,
    /// Whether the model obeys the marks `[+f]` and `[+m]`, which tell it what gender to write.
    pub takes_marks: bool,
    pub unstated: Form,
    pub beam: Beam,
}

impl<M: Model> Guard<'_, M> {
    /// One translation for each of `lines`. Text that cannot be translated is left as it was, with
    /// a [`Fault`]; only the model's own errors fail the call.
    pub async fn translate(&self, lines: &[impl AsRef<str>]) -> Result<Vec<Translation>, M::Error> {
        let mut layouts = Vec::new();
        let mut passages = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let setting = Setting {
                takes_marks: self.takes_marks,
                unstated: self.unstated,
                line: index,
            };
            let parts = layout::parse(line.as_ref(), setting);
            passages.extend(self.passages_of(&parts));
            layouts.push(parts);
        }

        let mut translated_cells = self.translate_passages(passages).await?.into_iter();
        let mut translations = Vec::new();
        for parts in layouts {
            translations.push(self.assemble(parts, &mut translated_cells));
        }
        Ok(translations)
    }

    /// One passage for each cell of a line. A gender that only another cell shows is added as a
    /// mark.
    fn passages_of(&self, parts: &[Part]) -> Vec<Passage> {
        let mut passages = Vec::new();
        for part in parts {
            if let Part::Cell(cell) = part {
                passages.push(cell.passage.clone());
            }
        }
        if self.takes_marks {
            split::carry_genders(&mut passages);
        }
        passages
    }

    /// Puts a line together again. Each of its cells takes the next of `translated_cells`.
    fn assemble(
        &self,
        parts: Vec<Part>,
        translated_cells: &mut impl Iterator<Item = Translation>,
    ) -> Translation {
        let mut line = Translation::default();
        for part in parts {
            match part {
                Part::Kept(text) => line.text.push_str(&text),
                Part::Cell(cell) => {
                    let translation = translated_cells
                        .next()
                        .expect("each cell has a translation");
                    line.text.push_str(&self.decorate(&cell, &translation.text));
                    line.fault = line.fault.max(translation.fault);
                }
            }
        }
        line
    }

    /// `translation` with the cell's tags, emphasis and emoji put back. A cell that was left
    /// untranslated comes back just as it was typed.
    fn decorate(&self, cell: &Cell, translation: &str) -> String {
        if translation == cell.passage.text {
            return cell.original.clone();
        }
        if cell.decorations.is_empty() {
            return translation.into();
        }
        let dictionary = self.language.and_then(Dictionary::of);
        let alignment = Alignment::new(&cell.passage, translation, dictionary);
        decorations::restore(&cell.decorations, translation, &alignment)
    }
}
