//! How likely the model finds given beginnings of a translation.

use std::ops::Range;

use doctora_core::error::Result;

use super::Scores;
use crate::{device::read, model::Transformer};

/// The log-probability of each of `targets`, leaving out the first tokens that all of them share.
pub async fn likelihoods(
    model: &Transformer,
    source: &[u32],
    targets: &[Vec<u32>],
) -> Result<Vec<f32>> {
    let Some(first) = targets.first() else {
        return Ok(Vec::new());
    };
    let in_common = targets.iter().map(|target| common_length(target, first));
    let shared = in_common.min().unwrap_or(0);

    let mut cache = model.encode(&[source]);
    cache.reserve(1);
    let shortlist = model.shortlist(source.iter().copied());
    if shared > 0 {
        model.decode(&decoder_inputs(model, first, 0..shared), 1, &mut cache);
    }
    let mut likelihoods = Vec::new();
    for target in targets {
        let mut likelihood = 0.0;
        if target.len() > shared {
            cache.rewind(shared);
            let inputs = decoder_inputs(model, target, shared..target.len());
            let states = model.decode(&inputs, 1, &mut cache);
            let logits = read(shortlist.logits(states)).await?;
            let rows = logits.chunks(shortlist.width());
            for (row, &token) in rows.zip(&target[shared..]) {
                likelihood += Scores::new(row, &shortlist, source).log_probability(token);
            }
        }
        likelihoods.push(likelihood);
    }
    Ok(likelihoods)
}

/// How many tokens two targets have in common before they part.
pub fn common_length(left: &[u32], right: &[u32]) -> usize {
    let pairs = left.iter().zip(right);
    pairs.take_while(|(left, right)| left == right).count()
}

/// What the decoder reads to predict `target[places]`. On a GPU it is padded to a known shape.
fn decoder_inputs(model: &Transformer, target: &[u32], places: Range<usize>) -> Vec<u32> {
    let shifted = [&[model.start_token], target].concat();
    let mut inputs = shifted[places].to_vec();
    inputs.resize(model.device.padded_length(inputs.len()), model.end_token);
    inputs
}
