//! How likely the model finds given beginnings of a translation.

use doctora_core::error::Result;

use super::Scores;
use crate::{device::read, model::Transformer};

/// Rival beginnings of one source's translation.
#[derive(PartialEq, Eq, Hash)]
pub struct Question {
    pub source: Vec<u32>,
    pub targets: Vec<Vec<u32>>,
}

impl Question {
    /// How many first tokens all the targets share.
    fn shared(&self) -> usize {
        let targets = &self.targets;
        let in_common = targets.iter().map(|own| common_length(own, &targets[0]));
        in_common.min().unwrap_or(0)
    }
}

/// The log-probability of each of `targets`, leaving out the first tokens that all of them share.
pub async fn likelihoods(
    model: &Transformer,
    source: &[u32],
    targets: &[Vec<u32>],
) -> Result<Vec<f32>> {
    let question = Question {
        source: source.into(),
        targets: targets.into(),
    };
    Ok(all_likelihoods(model, &[question]).await?.remove(0))
}

/// [`likelihoods`] for each question.
pub async fn all_likelihoods(model: &Transformer, questions: &[Question]) -> Result<Vec<Vec<f32>>> {
    #[cfg(feature = "gpu")]
    if !model.device.is_cpu() {
        return on_gpu::answer(model, questions).await;
    }
    let mut answers = Vec::new();
    for question in questions {
        answers.push(answer_alone(model, question).await?);
    }
    Ok(answers)
}

/// Does the work on the source and on the shared tokens only once.
async fn answer_alone(model: &Transformer, question: &Question) -> Result<Vec<f32>> {
    let Question { source, targets } = question;
    let Some(first) = targets.first() else {
        return Ok(Vec::new());
    };
    let shared = question.shared();
    let mut cache = model.encode(&[source]);
    cache.reserve(1);
    let shortlist = model.shortlist(source.iter().copied());
    if shared > 0 {
        model.decode(&decoder_inputs(model, first)[..shared], 1, &mut cache);
    }
    let mut likelihoods = Vec::new();
    for target in targets {
        let mut likelihood = 0.0;
        if target.len() > shared {
            cache.rewind(shared);
            let inputs = &decoder_inputs(model, target)[shared..target.len()];
            let states = model.decode(inputs, 1, &mut cache);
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

/// The decoder predicts each token of `target` from the one at its place in these.
fn decoder_inputs(model: &Transformer, target: &[u32]) -> Vec<u32> {
    [&[model.start_token], target].concat()
}

#[cfg(feature = "gpu")]
mod on_gpu {
    use burn::tensor::Tensor;

    use super::{Question, Result, Transformer, decoder_inputs, read};
    use crate::model::Ballot;

    /// The most target tokens in a batch, with padding.
    const BATCH_TOKENS: usize = 4000;
    /// The most logits at once. They fit the 128 MiB that WebGPU promises for a buffer.
    const MOST_LOGITS: usize = 30_000_000;

    /// One target of one question.
    struct Row<'a> {
        source: &'a [u32],
        target: &'a [u32],
        /// The place of the first token that counts.
        first: usize,
    }

    /// A token that counts.
    struct Scored {
        row: usize,
        /// Among the tokens of the whole batch.
        place: usize,
        column: usize,
    }

    pub async fn answer(model: &Transformer, questions: &[Question]) -> Result<Vec<Vec<f32>>> {
        let mut rows = Vec::new();
        for question in questions {
            let first = question.shared();
            rows.extend(question.targets.iter().map(|target| Row {
                source: &question.source,
                target,
                first,
            }));
        }
        let lengths = rows
            .iter()
            .map(|row| row.target.len().max(row.source.len()));
        let batch_size = (BATCH_TOKENS / lengths.max().unwrap_or(1)).max(1);
        let mut sums = Vec::new();
        for batch in rows.chunks(batch_size) {
            sums.extend(sum_batch(model, batch).await?);
        }
        let mut sums = sums.into_iter();
        let of_question =
            |question: &Question| sums.by_ref().take(question.targets.len()).collect();
        Ok(questions.iter().map(of_question).collect())
    }

    /// Each row's log-probability.
    async fn sum_batch(model: &Transformer, rows: &[Row<'_>]) -> Result<Vec<f32>> {
        let device = &model.device;
        let sources: Vec<&[u32]> = rows.iter().map(|row| row.source).collect();
        let shortlist = model.shortlist(sources.concat());
        let longest = rows.iter().map(|row| row.target.len()).max();
        let length = device.padded_length(longest.unwrap_or(0));

        let mut sums = vec![0.0; rows.len()];
        let mut inputs = Vec::new();
        let mut scored = Vec::new();
        for (row, own) in rows.iter().enumerate() {
            inputs.extend(decoder_inputs(model, own.target));
            inputs.resize((row + 1) * length, model.end_token);
            for (place, token) in (row * length..).zip(own.target).skip(own.first) {
                let may_have = *token >= model.copyable || own.source.contains(token);
                match shortlist.column(*token).filter(|_| may_have) {
                    Some(column) => scored.push(Scored { row, place, column }),
                    None => sums[row] = f32::NEG_INFINITY,
                }
            }
        }
        if scored.is_empty() {
            return Ok(sums);
        }

        let states = model.decode(&inputs, rows.len(), &mut model.encode(&sources));
        let allowed = vec![true; model.vocabulary_size()];
        let ballot = Ballot::new(shortlist.tokens(), &allowed, None, device);
        let mut parts = Vec::new();
        for part in scored.chunks((MOST_LOGITS / shortlist.width()).max(1)) {
            let own_states = device.select_rows(states.clone(), part.iter().map(|at| at.place));
            let own_sources: Vec<&[u32]> = part.iter().map(|at| sources[at.row]).collect();
            let columns = device.indices(part.iter().map(|at| at.column));
            let ballot = ballot.for_sources(&own_sources, &shortlist.copied, device);
            parts.push(ballot.log_probabilities(&shortlist.logits(own_states), &columns));
        }
        for (at, value) in scored.iter().zip(read(Tensor::cat(parts, 0)).await?) {
            sums[at.row] += value;
        }
        Ok(sums)
    }
}
