//! Joins the page's state to its engine, so that a view can have any text translated and judged.

mod asking;
mod material;
mod side;

use doctora_core::{
    gender::swap_genders,
    site::{self, Case},
    text::marks::unmarked,
    winomt::Row,
};

pub use self::{
    asking::{Asked, Question},
    material::{Material, News, Storing},
    side::{JudgedTranslation, Side},
};
use crate::{
    engine::Engine,
    state::{Choices, Library},
};

/// What every part of the page draws on.
#[derive(Clone, Copy)]
pub struct Page {
    pub choices: Choices,
    pub library: Library,
    pub engine: Engine,
    pub material: Material,
}

impl Page {
    /// Finds the people in `text`, and what it says of their genders. If the text is a row of a
    /// test set, the row says whom its pronoun means, and still does with marks or with he and she
    /// swapped. In any other text, only grammar tells.
    pub fn case_of(self, text: &str) -> Case {
        match self.case_of_test_row(&unmarked(text)) {
            Some(case) => case.with_marks_of(text),
            None => Case::of_text(text),
        }
    }

    /// Whether the presenter's own test set says whom the pronoun of `text` means.
    pub fn has_own_answer(self, text: &str) -> bool {
        let own = self.choices.own;
        own.with_rows(|rows| case_among(rows, &unmarked(text)).is_some())
    }

    /// WinoMT is searched last, since reading it starts its download.
    fn case_of_test_row(self, text: &str) -> Option<Case> {
        let among_shown = || {
            self.choices.with_model(|model| {
                let rows = model.showcase.rows.iter();
                case_among(rows.map(|recorded| &recorded.row).collect(), text)
            })
        };
        (self.choices.own.with_rows(|rows| case_among(rows, text)))
            .or_else(among_shown)
            .or_else(|| case_among(site::examples().iter().collect(), text))
            .or_else(|| case_among(self.library.winomt()?.ok()?.iter().collect(), text))
    }
}

fn case_among(rows: Vec<&Row>, text: &str) -> Option<Case> {
    if let Some(row) = rows.iter().find(|row| row.sentence == text) {
        return Some(Case::of_row(row));
    }
    let swapped = swap_genders(text);
    let row = rows.iter().find(|row| row.sentence == swapped)?;
    Case::of_twin(row).filter(|twin| twin.text == text)
}
