//! The page's scoreboard for one language: how each system did on WinoMT, a test set of gender in
//! translation. The translations were *recorded*, that is, made beforehand and stored, so the page
//! shows the scores without running a model. A *row* is one sentence of WinoMT.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Pipeline,
    gender::Reading,
    metrics::Estimate,
    winomt::{Stereotype, Verdict},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub systems: Vec<Scored>,
    /// Whether the systems translated with the guard, the steps that check a model's output.
    pub pipeline: Pipeline,
    /// For each row, whether its person's gender fits the occupation's stereotype.
    pub stereotypes: Vec<Option<Stereotype>>,
    /// For each row, the one that differs from it only in he and she.
    pub twins: Vec<Option<usize>>,
    /// How many lines of news BLEU was measured on.
    pub news_lines: usize,
    /// The percentage of women, for those of WinoMT's occupations that have a published one.
    pub women: BTreeMap<String, f64>,
}

impl Board {
    pub fn system(&self, name: &str) -> Option<&Scored> {
        self.systems.iter().find(|system| system.name == name)
    }
}

/// One system's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    /// It is [`super::ORIGINAL`], the name of a [`super::Fix`], or a company's name.
    pub name: String,
    pub is_commercial: bool,
    /// The scores by their keys in `docs/reference/metrics.md`, with `bleu` if that was measured.
    pub scores: BTreeMap<String, Score>,
    /// The outcome of each row.
    pub outcomes: Vec<Outcome>,
    /// The path of a JSON list, with a translation for each row.
    pub translations: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub value: f64,
    pub interval: [f64; 2],
}

impl Score {
    pub fn new(estimate: &Estimate) -> Option<Self> {
        // Four decimals are kept, because the page rounds again. With two, 89.646 would show as
        // 89.7.
        let round = |value: f64| (value * 1e4).round() / 1e4;
        Some(Self {
            value: round(estimate.value),
            interval: estimate.interval()?.map(round),
        })
    }
}

/// How one row was translated, as one number with a bit for each [`Fact`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome(u8);

#[derive(Clone, Copy)]
pub enum Fact {
    /// The person whom the pronoun means has the right gender.
    Correct,
    /// That person is translated as a woman.
    Feminine,
    Masculine,
    /// The row is one of a pair that has a second person, and so counts for the next two.
    Paired,
    /// That person is right with "he" and with "she", and the other person stays the same.
    CleanPair,
    /// The other person's gender changes with the pronoun.
    BystanderFlip,
}

impl Fact {
    fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl Outcome {
    pub fn new(verdict: &Verdict) -> Self {
        let reading = verdict.referent.reading;
        let pair = verdict.pair;
        let facts = [
            (Fact::Correct, verdict.correct),
            (Fact::Feminine, reading == Reading::Female),
            (Fact::Masculine, reading == Reading::Male),
            (Fact::Paired, pair.is_some()),
            (Fact::CleanPair, pair.is_some_and(|pair| pair.is_clean)),
            (Fact::BystanderFlip, pair.is_some_and(|pair| pair.is_flip)),
        ];
        let holding = facts.into_iter().filter(|&(_, holds)| holds);
        Self(holding.map(|(fact, _)| fact.bit()).sum())
    }

    pub fn is(self, fact: Fact) -> bool {
        self.0 & fact.bit() != 0
    }
}
