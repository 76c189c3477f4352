//! Greedy search that guesses its next tokens from a *draft*, a similar translation. If the draft
//! is "Der Arzt ist hier" and the search has written "Die Ärztin ist", it guesses "hier". One pass
//! of the decoder checks many guesses for little more than the cost of one token.

use std::cmp::Reverse;

use doctora_core::error::Result;

use super::{Scores, Search};
use crate::device::read;

/// The most tokens that one pass takes. Later guesses are too often wasted.
const MAX_PASS_TOKENS: usize = 8;
/// A pass starts with the last token that was chosen, and only the rest are guesses.
const MAX_GUESSES: usize = MAX_PASS_TOKENS - 1;

/// Tokens that the translation of a single source is likely to resemble. They may be empty.
#[derive(Clone, Copy, Default)]
pub struct Draft<'a> {
    pub tokens: &'a [u32],
    /// The draft's next token is taken unless the best token leads it by this many logits. At 0,
    /// the draft only saves time, and changes nothing in the result.
    pub pull: f32,
}

pub(super) async fn search(search: &Search<'_>, source: &[u32]) -> Result<Vec<u32>> {
    let model = search.model;
    let mut cache = search.start(&[source], 1);
    let shortlist = model.shortlist(source.iter().copied());
    let mut target = Vec::new();
    loop {
        let guesses = guess(&target, search.draft.tokens);
        let mut inputs = vec![search.last_token(&target)];
        inputs.extend(guesses);
        if !guesses.is_empty() && !model.device.is_cpu() {
            // Every pass with guesses has one length, so that a GPU meets few shapes.
            inputs.resize(MAX_PASS_TOKENS, model.end_token);
        }
        let states = model.decode(&inputs, 1, &mut cache);
        let logits = read(shortlist.logits(states)).await?;

        for (place, row) in logits.chunks(shortlist.width()).enumerate() {
            let token = choose(search, &Scores::new(row, &shortlist, source), &target)?;
            if token == model.end_token {
                return Ok(target);
            }
            target.push(token);
            if target.len() == search.length_limit(source) {
                return Ok(target);
            }
            // The logits after a wrong guess are those of another translation.
            if guesses.get(place) != Some(&token) {
                break;
            }
        }
        // This forgets the wrong guesses. The cache then holds the start token, the beginning and
        // all of `target` but its last token, which the next pass feeds.
        cache.rewind(search.beginning.len() + target.len());
    }
}

/// The token after `target`: the draft's if it is close enough to the best, and else the best.
fn choose(search: &Search, scores: &Scores, target: &[u32]) -> Result<u32> {
    let best = scores.likeliest(search.allowed)?;
    if let Some(&drafted) = guess(target, search.draft.tokens).first()
        && search.allowed[drafted as usize]
        && best.logit - scores.logit(drafted) < search.draft.pull
    {
        return Ok(drafted);
    }
    Ok(best.token)
}

/// What follows the place in `draft` that best matches the end of `target`. Among equal matches,
/// it takes the place that is nearest to the target's length.
fn guess<'a>(target: &[u32], draft: &'a [u32]) -> &'a [u32] {
    let agreement = |place: usize| common_ending_length(&draft[..place], target);
    let best_place = (0..draft.len())
        .filter(|&place| target.is_empty() || agreement(place) > 0)
        .min_by_key(|&place| (Reverse(agreement(place)), place.abs_diff(target.len())));
    let Some(start) = best_place else {
        return &[];
    };
    let end = draft.len().min(start + MAX_GUESSES);
    &draft[start..end]
}

fn common_ending_length(left: &[u32], right: &[u32]) -> usize {
    let pairs = left.iter().rev().zip(right.iter().rev());
    pairs.take_while(|(left, right)| left == right).count()
}

#[cfg(test)]
mod tests {
    use super::guess;

    #[test]
    fn guessing_resumes_after_a_word_that_differs() {
        let draft = [1, 2, 3, 1, 4, 5];
        assert_eq!(guess(&[], &draft), draft);
        assert!(guess(&[9], &draft).is_empty());
        assert_eq!(guess(&[9, 2], &draft), [3, 1, 4, 5]);
        assert_eq!(guess(&[9, 2, 3, 1], &draft), [4, 5]);
        assert!(guess(&[4, 5], &draft).is_empty());
    }
}
