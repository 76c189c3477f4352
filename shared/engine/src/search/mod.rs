//! From source tokens to target tokens: the search for the likeliest translation. It is greedy,
//! keeps a beam of several candidates, or guesses ahead from a *draft*, a similar translation.

mod beam;
mod chooser;
mod draft;
mod greedy;
mod likelihood;
mod scores;

use doctora_core::{error::Result, settings::Beam};

pub use self::{
    draft::Draft,
    likelihood::{Question, all_likelihoods, common_length, likelihoods},
    scores::Scores,
};
use crate::model::{Cache, Transformer};

pub struct Search<'a> {
    pub model: &'a Transformer,
    /// For each token of the vocabulary, whether it may be written.
    pub allowed: &'a [bool],
    /// A token that is not allowed, and whose probability goes to the other tokens.
    pub impossible: Option<u32>,
    pub draft: Draft<'a>,
    /// Every target is made to start with these tokens, and is returned without them.
    pub beginning: &'a [u32],
    /// No target gets longer than this, whatever its source.
    pub most_tokens: usize,
}

impl Search<'_> {
    /// Each source's best translation, without its start and end tokens.
    pub async fn run(&self, sources: &[&[u32]], beam: Beam) -> Result<Vec<Vec<u32>>> {
        // A draft without a pull only saves arithmetic, and costs a GPU more in read-backs.
        let uses_draft = self.model.device.is_cpu() || self.draft.pull > 0.0;
        match beam.width() {
            1 if sources.len() == 1 && uses_draft && !self.draft.tokens.is_empty() => {
                Ok(vec![draft::search(self, sources[0]).await?])
            }
            1 => greedy::search(self, sources).await,
            width => beam::search(self, sources, width).await,
        }
    }

    /// Encodes `sources`, and feeds the decoder all that comes before [`Self::last_given`].
    fn start(&self, sources: &[&[u32]], beams: usize) -> Cache {
        let mut cache = self.model.encode(sources);
        cache.reserve(beams);
        let given = [&[self.model.start_token], self.beginning].concat();
        // The given tokens go in one at a time, like all later ones, since each new tensor shape
        // may make a GPU compile a shader.
        for &token in &given[..given.len() - 1] {
            let tokens = vec![token; sources.len()];
            self.model.decode(&tokens, sources.len(), &mut cache);
        }
        cache
    }

    /// The token after which the search's own choices begin.
    fn last_given(&self) -> u32 {
        self.beginning
            .last()
            .copied()
            .unwrap_or(self.model.start_token)
    }

    /// The token that the decoder reads in order to go on with `target`.
    fn last_token(&self, target: &[u32]) -> u32 {
        target.last().copied().unwrap_or(self.last_given())
    }

    /// The most tokens that a translation of `source` may have, which ends one that has fallen into
    /// a loop. The limit depends on the sentence alone, and never on its batch.
    fn length_limit(&self, source: &[u32]) -> usize {
        const TOKENS_PER_SOURCE_TOKEN: usize = 3;
        const SPARE_TOKENS: usize = 8;
        (TOKENS_PER_SOURCE_TOKEN * source.len() + SPARE_TOKENS).min(self.most_tokens)
    }
}
