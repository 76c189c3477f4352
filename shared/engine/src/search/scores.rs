//! The scores (logits) that the model gives to the tokens which could come next in one translation.

use doctora_core::error::{Error, Result};

use crate::{exponential::log_sum_exp, model::Shortlist};

/// A token that could come next.
#[derive(Clone, Copy)]
pub struct Choice {
    pub token: u32,
    pub logit: f32,
}

/// It leaves out the tokens that only other sources of the batch have, so that a translation does
/// not depend on its batch.
pub struct Scores<'a> {
    /// The tokens that may be copied from this translation's source, in ascending order.
    copied: Vec<Choice>,
    /// The logits of the tokens from `first_common` on.
    common: &'a [f32],
    first_common: u32,
}

impl<'a> Scores<'a> {
    /// `logits` has a value for each column of `shortlist`.
    pub fn new(logits: &'a [f32], shortlist: &Shortlist, source: &[u32]) -> Self {
        let first_common = shortlist.common.start;
        let mut copied = Vec::new();
        for &token in source.iter().filter(|&&token| token < first_common) {
            let column = shortlist.column(token).expect("the source is in the batch");
            let logit = logits[column];
            copied.push(Choice { token, logit });
        }
        copied.sort_by_key(|choice| choice.token);
        copied.dedup_by_key(|choice| choice.token);
        Self {
            copied,
            common: &logits[logits.len() - shortlist.common.len()..],
            first_common,
        }
    }

    /// It is −∞ for a token that could only be copied, and that the source lacks.
    pub fn logit(&self, token: u32) -> f32 {
        if let Some(place) = token.checked_sub(self.first_common) {
            return self.common[place as usize];
        }
        let found = self.copied.iter().find(|choice| choice.token == token);
        found.map_or(f32::NEG_INFINITY, |choice| choice.logit)
    }

    /// What is taken from a logit to make it a log-probability.
    pub fn normaliser(&self) -> f32 {
        let of_common = log_sum_exp(self.common);
        if self.copied.is_empty() {
            return of_common;
        }
        let mut parts: Vec<f32> = self.copied.iter().map(|choice| choice.logit).collect();
        parts.push(of_common);
        log_sum_exp(&parts)
    }

    pub fn log_probability(&self, token: u32) -> f32 {
        self.logit(token) - self.normaliser()
    }

    /// The best token for which `allowed` is true.
    pub fn likeliest(&self, allowed: &[bool]) -> Result<Choice> {
        Ok(self.best(allowed, 1)?[0])
    }

    /// The `count` best allowed tokens, best first. Among equals, the lowest id comes first.
    pub fn best(&self, allowed: &[bool], count: usize) -> Result<Vec<Choice>> {
        const CHUNK: usize = 64;
        let mut ranking = Ranking::new(allowed, count);
        for &choice in &self.copied {
            ranking.offer(choice);
        }
        let starts = (self.first_common..).step_by(CHUNK);
        for (start, chunk) in starts.zip(self.common.chunks(CHUNK)) {
            // Nearly every chunk fails this test, which has no branches and so vectorises.
            let to_beat = ranking.to_beat;
            let has_contender = chunk
                .iter()
                .fold(false, |any, &logit| any | (logit > to_beat));
            if has_contender {
                for (token, &logit) in (start..).zip(chunk) {
                    ranking.offer(Choice { token, logit });
                }
            }
        }
        match ranking.best.first() {
            Some(first) if first.logit.is_finite() => Ok(ranking.best),
            _ => Err(Error::NotFinite),
        }
    }
}

/// The best allowed choices so far.
struct Ranking<'a> {
    allowed: &'a [bool],
    count: usize,
    /// Best first, and at most `count`.
    best: Vec<Choice>,
    to_beat: f32,
}

impl<'a> Ranking<'a> {
    fn new(allowed: &'a [bool], count: usize) -> Self {
        Self {
            allowed,
            count,
            best: Vec::with_capacity(count + 1),
            to_beat: f32::NEG_INFINITY,
        }
    }

    fn offer(&mut self, choice: Choice) {
        if choice.logit > self.to_beat && self.allowed[choice.token as usize] {
            let rank = self
                .best
                .partition_point(|better| better.logit >= choice.logit);
            self.best.insert(rank, choice);
            self.best.truncate(self.count);
            if let Some(last) = self.best.get(self.count - 1) {
                self.to_beat = last.logit;
            }
        }
    }
}
