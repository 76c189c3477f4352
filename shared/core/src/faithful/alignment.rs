//! Which tokens of a translation stand for which of its source, so that tags and emoji can follow
//! their words: the bold of "I have **read** it" goes to "Ich habe es **gelesen**".
//!
//! A *token* is a run of letters and digits, and a *place* is a token's index. The *origin* of a
//! translation's token is the source token that it stands for. It is *linked* if the dictionary
//! pairs the two, and *guessed* if only their positions do.

use std::{cmp::Reverse, ops::Range};

use super::passage::{Kind, Passage, mask, mask_spans};
use crate::text::{
    dictionary::{Dictionary, Link},
    scan::{Shape, scan},
    words::range_in,
};

/// A shorter word is taken for a function word, and is not linked by its position alone.
const SHORTEST_CONTENT_WORD: usize = 4;

/// What a token adds to the score in [`Alignment::window`], by whether its origin lies inside or
/// outside the source tokens that are looked for.
const LINKED_INSIDE: i32 = 5;
const GUESSED_INSIDE: i32 = 2;
const LINKED_OUTSIDE: i32 = -3;
const GUESSED_OUTSIDE_OR_UNLINKED: i32 = -1;

/// What a place gains in [`Alignment::boundary`] if the caller finds it apt, and if it follows the
/// same word as in the source.
const APT_BONUS: i32 = 4;
const SAME_WORD_BONUS: i32 = 3;

pub struct Alignment {
    /// In tokens.
    source_length: usize,
    /// The translation's tokens, in bytes.
    pub target: Vec<Range<usize>>,
    /// For each of them, the source's token that it stands for.
    origins: Vec<Option<usize>>,
    /// For each of them, whether its origin is only a guess from its position.
    is_guessed: Vec<bool>,
}

/// The runs of letters and digits in `masked`, a text with zeros over its spans (links, numbers and
/// the like). So a span is one token, or part of one.
pub fn tokens(masked: &str) -> Vec<Range<usize>> {
    let runs = masked
        .split(|character: char| !character.is_alphanumeric())
        .filter(|run| !run.is_empty());
    runs.map(|run| range_in(masked, run)).collect()
}

fn in_small_letters(text: &str, tokens: &[Range<usize>]) -> Vec<String> {
    tokens
        .iter()
        .map(|token| text[token.clone()].to_lowercase())
        .collect()
}

impl Alignment {
    pub fn new(source: &Passage, translation: &str, dictionary: Option<&Dictionary>) -> Self {
        // Names are not masked. The decorations' places were counted before names were found, when
        // "Anna Lee" was two tokens, and the count here must be the same.
        let spans = source
            .spans
            .iter()
            .filter(|span| !matches!(span.kind, Kind::Name(_)));
        let source_tokens = tokens(&mask_spans(&source.text, spans));
        let masked_translation = mask(translation, unbreakable(source, translation).into_iter());
        let target = tokens(&masked_translation);
        let source_words = in_small_letters(&source.text, &source_tokens);
        let target_words = in_small_letters(translation, &target);

        let mut alignment = Self {
            source_length: source_tokens.len(),
            origins: vec![None; target.len()],
            is_guessed: vec![false; target.len()],
            target,
        };
        let no_words = Dictionary::parse("");
        let dictionary = dictionary.unwrap_or(&no_words);
        let links = dictionary.link(&source_words, &target_words);
        let mut counterparts = alignment.link_nearest(links.pairs, &source_words, &target_words);
        alignment.link_the_rest(&mut counterparts, &source_words, &target_words);
        alignment
    }

    /// Chooses among the dictionary's `links`, so that no token has two partners. Equal words go
    /// first, then content words, and among those the nearest. Returns each source token's partner.
    fn link_nearest(
        &mut self,
        mut links: Vec<Link>,
        source: &[String],
        target: &[String],
    ) -> Vec<Option<usize>> {
        links.sort_by_key(|link| {
            let source_word = &source[link.source];
            let target_word = &target[link.target];
            let is_short = source_word.len().min(target_word.len()) < SHORTEST_CONTENT_WORD;
            let distance = self.in_proportion(link.source).abs_diff(link.target);
            (source_word != target_word, is_short, distance)
        });
        let mut counterparts = vec![None; source.len()];
        for link in links {
            if counterparts[link.source].is_none() && self.origins[link.target].is_none() {
                counterparts[link.source] = Some(link.target);
                self.origins[link.target] = Some(link.source);
            }
        }
        counterparts
    }

    /// Pairs off the content words that the dictionary left over.
    fn link_the_rest(
        &mut self,
        counterparts: &mut [Option<usize>],
        source: &[String],
        target: &[String],
    ) {
        // The translation is expected to go on after the last token that was paired.
        let mut expected = 0;
        for (place, word) in source.iter().enumerate() {
            if counterparts[place].is_none()
                && word.len() >= SHORTEST_CONTENT_WORD
                && let Some(guess) = self.nearest_free_content_word(target, expected)
            {
                counterparts[place] = Some(guess);
                self.is_guessed[guess] = true;
            }
            if let Some(counterpart) = counterparts[place] {
                self.origins[counterpart] = Some(place);
                expected = counterpart;
            }
            expected += 1;
        }
    }

    fn nearest_free_content_word(&self, target: &[String], expected: usize) -> Option<usize> {
        (0..target.len())
            .filter(|&place| self.origins[place].is_none())
            .filter(|&place| target[place].len() >= SHORTEST_CONTENT_WORD)
            .min_by_key(|place| place.abs_diff(expected))
    }

    /// The place that is as far into the translation as `source_place` is into the source.
    fn in_proportion(&self, source_place: usize) -> usize {
        (source_place * self.target.len() + self.source_length / 2) / self.source_length.max(1)
    }

    /// The run of the translation's tokens in `within` that best stands for the tokens at `source`.
    /// It includes none that are `taken`, and is `None` if all are.
    pub fn window(
        &self,
        source: Range<usize>,
        within: Range<usize>,
        taken: &[Range<usize>],
    ) -> Option<Range<usize>> {
        let is_free = |place: &usize| !taken.iter().any(|taken| taken.contains(place));
        if source.len() == self.source_length && within.clone().all(|place| is_free(&place)) {
            return Some(within);
        }
        // Kadane's algorithm finds the run with the highest sum of `score_in_window`.
        let mut best: Option<Range<usize>> = None;
        let mut best_score = 0;
        let mut start = within.start;
        let mut score = 0;
        for place in within.clone() {
            score += self.score_in_window(place, &source);
            if score <= 0 || !is_free(&place) {
                start = place + 1;
                score = 0;
            } else if score > best_score {
                best = Some(start..place + 1);
                best_score = score;
            }
        }
        if best.is_some() {
            return best;
        }
        // One token will have to do: the nearest, and if possible one that stands for nothing else.
        let expected = self.in_proportion(source.start);
        let nearest = within
            .filter(is_free)
            .min_by_key(|&place| (self.origins[place].is_some(), place.abs_diff(expected)))?;
        Some(nearest..nearest + 1)
    }

    fn score_in_window(&self, place: usize, source: &Range<usize>) -> i32 {
        let is_guessed = self.is_guessed[place];
        match self.origins[place] {
            Some(origin) if source.contains(&origin) && is_guessed => GUESSED_INSIDE,
            Some(origin) if source.contains(&origin) => LINKED_INSIDE,
            Some(_) if !is_guessed => LINKED_OUTSIDE,
            _ => GUESSED_OUTSIDE_OR_UNLINKED,
        }
    }

    /// The gap between the translation's tokens that best matches the gap before `source_place`, as
    /// the place of the token after it. It lies in `within`, and inside no range that is `taken`.
    pub fn boundary(
        &self,
        source_place: usize,
        within: Range<usize>,
        taken: &[Range<usize>],
        is_apt: impl Fn(usize) -> bool,
    ) -> usize {
        if source_place == 0 {
            return within.start;
        }
        if source_place == self.source_length {
            return within.end;
        }
        let expected = self.in_proportion(source_place);
        let mut best = within.start;
        let mut best_rank = None;
        // The score counts the tokens on the correct side of the place, less those on the wrong
        // side.
        let mut score = 0;
        for place in within.start..=within.end {
            let mut bonus = 0;
            if is_apt(place) {
                bonus += APT_BONUS;
            }
            if place > 0 && self.origins[place - 1] == Some(source_place - 1) {
                bonus += SAME_WORD_BONUS;
            }
            let rank = Some((score + bonus, Reverse(place.abs_diff(expected))));
            let is_cut = |taken: &Range<usize>| taken.start < place && place < taken.end;
            if rank > best_rank && !taken.iter().any(is_cut) {
                best = place;
                best_rank = rank;
            }
            if let Some(&Some(origin)) = self.origins.get(place) {
                score += if origin < source_place { 1 } else { -1 };
            }
        }
        best
    }
}

/// The parts of `translation` that nothing may be put inside: the source's spans, and numbers.
fn unbreakable(source: &Passage, translation: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for span in &source.spans {
        if matches!(span.kind, Kind::Name(_) | Kind::Number) {
            continue;
        }
        for (start, text) in translation.match_indices(source.text_of(span)) {
            ranges.push(start..start + text.len());
        }
    }
    for found in scan(translation) {
        if matches!(found.shape, Shape::Number | Shape::Code) {
            ranges.push(found.range);
        }
    }
    ranges.sort_by_key(|range| range.start);

    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        if let Some(previous) = merged.last_mut()
            && are_one_piece(translation, previous, &range)
        {
            previous.end = previous.end.max(range.end);
        } else {
            merged.push(range);
        }
    }
    merged
}

/// Whether two ranges overlap, touch, or are neighbouring groups of one number's digits.
fn are_one_piece(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let between = text.get(first.end..second.start).unwrap_or_default();
    let is_digit = |character: char| character.is_ascii_digit();
    let has_digits =
        text[..first.end].ends_with(is_digit) && text[second.clone()].starts_with(is_digit);
    between.is_empty() || (has_digits && [".", ",", " "].contains(&between))
}
