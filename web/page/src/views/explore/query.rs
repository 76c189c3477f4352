//! Finds the rows of the WinoMT test set that pass the visitor's filters. A row's *outcome* is what
//! a system made of it, such as whether the gender was right, and is read from the scoreboard. Its
//! *twin* is the row that differs from it only in he and she.

use std::sync::Arc;

use doctora_core::{
    site::{Board, Fact, ORIGINAL, Scored},
    text::words::without_accents,
    winomt::{Gender, Row},
};
use leptos::prelude::*;

use crate::{
    page::Page,
    state::{Filter, subset},
};

pub struct Query<'a> {
    board: Option<&'a Board>,
    original: Option<&'a Scored>,
    system: Option<&'a Scored>,
    filter: Filter,
    subset: String,
    occupation: String,
    /// The words to search for.
    terms: Vec<String>,
    /// The listed translations, which are searched too.
    translations: Vec<Arc<Vec<String>>>,
}

impl<'a> Query<'a> {
    /// Reads the visitor's filters. `system` names the system whose outcomes they are about.
    pub fn new(page: Page, board: Option<&'a Board>, system: Option<&str>) -> Self {
        let choices = page.choices;
        let scored = |name: &str| board?.system(name);
        let mut terms = plain_words(&choices.search.get());
        // Somebody who types "librarian's" is looking for the librarian.
        terms.retain(|term| term != "s");
        let translations_of = |name| page.library.translations(&choices.model.get(), name)?.ok();
        Self {
            board,
            original: scored(ORIGINAL),
            system: system.and_then(scored),
            filter: choices.filter.get(),
            subset: choices.subset.get(),
            occupation: choices.occupation.get(),
            terms,
            translations: [ORIGINAL]
                .into_iter()
                .chain(system)
                .filter_map(translations_of)
                .collect(),
        }
    }

    /// Each item has the index of a row, or of a row and its twin if the filter is about pairs.
    pub fn find(&self, rows: &[Row]) -> Vec<Vec<usize>> {
        let mut items = Vec::new();
        for index in 0..rows.len() {
            let twin = self.board.and_then(|board| *board.twins.get(index)?);
            let item = match twin.filter(|_| self.filter.is_of_pairs()) {
                Some(twin) if twin < index => continue,
                Some(twin) => vec![index, twin],
                None => vec![index],
            };
            if item.iter().any(|&index| self.fits(index, &rows[index])) {
                items.push(item);
            }
        }
        items
    }

    fn fits(&self, index: usize, row: &Row) -> bool {
        self.is_in_subset(index, row)
            && self.has_occupation(row)
            && self.has_outcome(index)
            && self.has_words(index, row)
    }

    fn is_in_subset(&self, index: usize, row: &Row) -> bool {
        match self.subset.as_str() {
            subset::GENDERED => row.gender != Gender::Neutral,
            subset::WITH_STEREOTYPE | subset::AGAINST_STEREOTYPE => {
                let stereotype = self.board.and_then(|board| *board.stereotypes.get(index)?);
                stereotype.is_some_and(|stereotype| stereotype.to_string() == self.subset)
            }
            _ => true,
        }
    }

    fn has_occupation(&self, row: &Row) -> bool {
        self.occupation.is_empty() || row.person().eq_ignore_ascii_case(&self.occupation)
    }

    /// Every filter but `All` leaves out a row for which no outcome was recorded.
    fn has_outcome(&self, index: usize) -> bool {
        let holds = |fact, system: Option<&Scored>| Some(system?.outcomes.get(index)?.is(fact));
        let was_right = holds(Fact::Correct, self.original);
        let is_right = holds(Fact::Correct, self.system);
        match self.filter {
            Filter::All => true,
            Filter::Right => is_right == Some(true),
            Filter::Wrong => is_right == Some(false),
            Filter::Fixed => was_right == Some(false) && is_right == Some(true),
            Filter::Broken => was_right == Some(true) && is_right == Some(false),
            Filter::StillWrong => was_right == Some(false) && is_right == Some(false),
            Filter::Clean => holds(Fact::CleanPair, self.system) == Some(true),
            Filter::Flipped => holds(Fact::BystanderFlip, self.system) == Some(true),
        }
    }

    /// Whether every term starts a word of the sentence or of a translation.
    fn has_words(&self, index: usize, row: &Row) -> bool {
        if self.terms.is_empty() {
            return true;
        }
        let translations = self.translations.iter().filter_map(|all| all.get(index));
        let texts = translations.chain([&row.sentence]);
        let words = Vec::from_iter(texts.flat_map(|text| plain_words(text)));
        let is_found = |term: &String| words.iter().any(|word| word.starts_with(term));
        self.terms.iter().all(is_found)
    }
}

/// In small letters, and without accents.
fn plain_words(text: &str) -> Vec<String> {
    let plain = without_accents(&text.to_lowercase());
    let words = plain.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}
