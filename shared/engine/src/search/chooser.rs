//! Takes one batch's translations forward. The CPU scores the next token and chooses it. A GPU
//! chooses for itself, since waiting for its answer can take longer than a step does.

use doctora_core::error::Result;

use super::{Scores, Search, scores::Choice};
use crate::{
    device::read,
    model::{Cache, Shortlist},
};

/// A translation in the making, which has one row of the cache.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub source: &'a [u32],
    pub target: &'a [u32],
}

pub struct Chooser<'a> {
    search: &'a Search<'a>,
    shortlist: Shortlist,
    #[cfg(feature = "gpu")]
    ballot: Option<crate::model::Ballot>,
}

impl<'a> Chooser<'a> {
    pub fn new(search: &'a Search<'a>, sources: &[&[u32]]) -> Self {
        let shortlist = search.model.shortlist(sources.concat());
        Self {
            #[cfg(feature = "gpu")]
            ballot: on_gpu::ballot(search, &shortlist),
            search,
            shortlist,
        }
    }

    /// For each row, the next tokens of greedy search: equally many, and at least one. They may go
    /// on beyond an end token. `cache` then holds all of them but the last.
    pub async fn next_tokens(&self, rows: &[Row<'_>], cache: &mut Cache) -> Result<Vec<Vec<u32>>> {
        #[cfg(feature = "gpu")]
        if let Some(ballot) = &self.ballot {
            return self.next_tokens_on_gpu(ballot, rows, cache).await;
        }
        let logits = self.read_logits(rows, cache).await?;
        let mut tokens = Vec::new();
        for (row, logits) in rows.iter().zip(logits.chunks(self.shortlist.width())) {
            let scores = Scores::new(logits, &self.shortlist, row.source);
            tokens.push(vec![scores.likeliest(self.search.allowed)?.token]);
        }
        Ok(tokens)
    }

    /// For each row, up to `count` next tokens, best first, with log-probabilities as their logits.
    pub async fn rank(
        &self,
        rows: &[Row<'_>],
        count: usize,
        cache: &mut Cache,
    ) -> Result<Vec<Vec<Choice>>> {
        #[cfg(feature = "gpu")]
        if let Some(ballot) = &self.ballot {
            return self.rank_on_gpu(ballot, rows, count, cache).await;
        }
        let logits = self.read_logits(rows, cache).await?;
        let mut ranked = Vec::new();
        for (row, logits) in rows.iter().zip(logits.chunks(self.shortlist.width())) {
            let scores = Scores::new(logits, &self.shortlist, row.source);
            let mut choices = scores.best(self.search.allowed, count)?;
            let normaliser = scores.normaliser();
            for choice in &mut choices {
                choice.logit -= normaliser;
            }
            ranked.push(choices);
        }
        Ok(ranked)
    }

    fn last_tokens(&self, rows: &[Row]) -> Vec<u32> {
        let last_token = |row: &Row| self.search.last_token(row.target);
        rows.iter().map(last_token).collect()
    }

    /// `[rows.len(), shortlist.width()]` logits of the token after each row's target.
    async fn read_logits(&self, rows: &[Row<'_>], cache: &mut Cache) -> Result<Vec<f32>> {
        let shortlist = &self.shortlist;
        let model = self.search.model;
        let mut logits = read(model.step(&self.last_tokens(rows), cache, shortlist)).await?;
        if let Some(token) = self.search.impossible
            && let Some(column) = shortlist.column(token)
        {
            for row in logits.chunks_mut(shortlist.width()) {
                row[column] = f32::NEG_INFINITY;
            }
        }
        Ok(logits)
    }
}

#[cfg(feature = "gpu")]
mod on_gpu {
    use doctora_core::error::{Error, Result};

    use super::{Cache, Choice, Chooser, Row, Search, Shortlist, read};
    use crate::model::Ballot;

    /// The steps between two read-backs. On average, half as many are wasted after a sentence's end.
    const STEPS_AHEAD: usize = 8;

    /// `None` on the CPU.
    pub fn ballot(search: &Search, shortlist: &Shortlist) -> Option<Ballot> {
        let device = &search.model.device;
        let ballot = || {
            Ballot::new(
                shortlist.tokens(),
                search.allowed,
                search.impossible,
                device,
            )
        };
        (!device.is_cpu()).then(ballot)
    }

    impl Chooser<'_> {
        fn for_rows(&self, ballot: &Ballot, rows: &[Row]) -> Ballot {
            let sources: Vec<&[u32]> = rows.iter().map(|row| row.source).collect();
            let device = &self.search.model.device;
            ballot.for_sources(&sources, &self.shortlist.copied, device)
        }

        pub(super) async fn next_tokens_on_gpu(
            &self,
            ballot: &Ballot,
            rows: &[Row<'_>],
            cache: &mut Cache,
        ) -> Result<Vec<Vec<u32>>> {
            let chosen = self.search.model.decode_ahead(
                &self.last_tokens(rows),
                STEPS_AHEAD,
                cache,
                &self.shortlist,
                &self.for_rows(ballot, rows),
            );
            let chosen = read(chosen).await?;
            if chosen.iter().any(|&token| token < 0.0) {
                return Err(Error::NotFinite);
            }
            let as_tokens = |row: &[f32]| row.iter().map(|&token| token as u32).collect();
            Ok(chosen.chunks(STEPS_AHEAD).map(as_tokens).collect())
        }

        pub(super) async fn rank_on_gpu(
            &self,
            ballot: &Ballot,
            rows: &[Row<'_>],
            count: usize,
            cache: &mut Cache,
        ) -> Result<Vec<Vec<Choice>>> {
            let model = self.search.model;
            let logits = model.step(&self.last_tokens(rows), cache, &self.shortlist);
            let values = read(self.for_rows(ballot, rows).rank(&logits, count)).await?;
            let (pairs, _) = values.as_chunks::<2>();

            let mut ranked = Vec::new();
            for row in pairs.chunks(count) {
                let found = row.iter().take_while(|&&[token, _]| token >= 0.0);
                let choices: Vec<Choice> = found
                    .map(|&[token, logit]| Choice {
                        token: token as u32,
                        logit,
                    })
                    .collect();
                if !choices.first().is_some_and(|best| best.logit.is_finite()) {
                    return Err(Error::NotFinite);
                }
                ranked.push(choices);
            }
            Ok(ranked)
        }
    }
}
