//! The loss that training minimises. An ordinary example adds the cross-entropy of its target. A
//! *replayed* example adds how far the model has *drifted* from its *parent*, the model that
//! training started from: in its predictions, or in its encoder's states if the example has no
//! target. With a *probe*, a small classifier on the encoder's states, [`reading`] adds one more
//! term.

use burn::tensor::{Tensor, activation::log_softmax};
use doctora_engine::{
    Device,
    model::{Cache, ProductType, Shortlist, Transformer},
};

use super::{Example, cpu, head, reading};

/// What each row of logits should have predicted.
pub(super) enum Targets {
    /// The right column for each row. `smoothing` is the share of probability that is taken from
    /// that token and spread evenly over the vocabulary.
    Tokens { tokens: Vec<u32>, smoothing: f32 },
    /// Another model's `[rows, vocabulary]` predictions.
    Teacher { logits: Box<Tensor<2>> },
}

impl Targets {
    /// For each row, the cross-entropy, or the Kullback-Leibler divergence from a teacher.
    pub fn plain_loss(&self, logits: Tensor<2>, device: &Device) -> Tensor<1> {
        let own = log_softmax(logits, 1); // [rows, vocabulary]
        let losses = match self {
            Self::Tokens { tokens, smoothing } => {
                let indices = device.indices(tokens.iter().map(|&token| token as usize));
                let indices = indices.unsqueeze_dim(1);
                let at_token = own.clone().gather(1, indices) * (1.0 - smoothing);
                let at_all = own.mean_dim(1) * *smoothing;
                -(at_token + at_all)
            }
            Self::Teacher { logits } => {
                let taught = log_softmax(Tensor::clone(logits), 1);
                let probabilities = taught.clone().exp();
                (probabilities * (taught - own)).sum_dim(1)
            }
        };
        losses.flatten(0, 1)
    }

    fn loss(&self, logits: Tensor<2>, model: &Transformer) -> Tensor<1> {
        if model.device.is_cpu() {
            // Rounding to 16-bit integers would drop the many tiny values, and so bias the gradient.
            let thins = model.output_table.product_type == ProductType::Int16;
            cpu::loss(&logits, self, thins)
        } else {
            self.plain_loss(logits, &model.device)
        }
    }
}

/// The terms of the loss.
#[derive(Clone, Copy)]
pub(super) struct Objective<'a> {
    pub smoothing: f32,
    pub parent: &'a Transformer,
    /// The weight of drifting from the parent on replayed examples.
    pub drift: f32,
    /// The weight of drifting from the parent's encoder on replayed examples that have no target.
    pub state_drift: f32,
    /// See [`reading`].
    pub probe: Option<&'a Tensor<2>>,
    /// See [`head`].
    pub head: Option<&'a Tensor<2>>,
}

impl Objective<'_> {
    /// The loss, summed over a batch that is not empty.
    pub fn summed(self, model: &Transformer, batch: &[&Example]) -> Tensor<1> {
        let (translated, untranslated): (Vec<&Example>, Vec<_>) =
            batch.iter().partition(|example| !example.target.is_empty());
        let mut terms = Vec::new();
        for mut examples in [untranslated, translated] {
            if !examples.is_empty() {
                examples.sort_by_key(|example| example.is_replay);
                terms.extend(self.terms(model, &examples));
            }
        }
        Tensor::cat(terms, 0).sum()
    }

    /// The losses of examples that either all have a target or all have none. Replayed ones come
    /// last in `batch`.
    fn terms(self, model: &Transformer, batch: &[&Example]) -> Vec<Tensor<1>> {
        let encoded = model.run_encoder(&sources(batch));
        let mut terms = Vec::new();
        if let Some(probe) = self.probe
            && let Some(losses) = reading::loss(probe, encoded.states.clone(), batch, model)
        {
            terms.push(losses);
        }
        if let Some(weights) = self.head {
            terms.extend(head::losses(
                weights,
                encoded.states.clone(),
                batch,
                &model.device,
            ));
        }
        if !batch[0].target.is_empty() {
            let cache = model.prepare_decoding(encoded);
            terms.extend(self.translation(model, batch, cache));
        } else if let Some(losses) = self.rereading(encoded.states, batch, &model.device) {
            terms.push(losses);
        }
        terms
    }

    /// The drift of the encoder. For each source token of the replayed examples, which come last in
    /// `batch`, it is `state_drift · |state − parent's state|² / |parent's state|²`.
    fn rereading(
        self,
        states: Tensor<3>,
        batch: &[&Example],
        device: &Device,
    ) -> Option<Tensor<1>> {
        let first_row = batch.iter().position(|example| example.is_replay)?;
        let replayed = &batch[first_row..];
        let parent_states = self.parent.run_encoder(&sources(replayed)).states;
        let kept = without_padding(parent_states, replayed, 0, device);
        let own = without_padding(states, replayed, first_row, device);

        let squared_distances = squared_lengths(own - kept.clone());
        let shares = squared_distances / squared_lengths(kept);
        Some((shares * self.state_drift).flatten(0, 1))
    }

    /// The loss of each target token that its example does not ignore. Replayed examples come last
    /// in `batch`.
    fn translation(self, model: &Transformer, batch: &[&Example], cache: Cache) -> Vec<Tensor<1>> {
        let first_replayed = batch.partition_point(|example| !example.is_replay);
        let (learned, replayed) = batch.split_at(first_replayed);
        let states = decoder_states(model, batch, cache);

        let shortlist = shortlist(model, batch);
        let mut tokens = Vec::new();
        for example in learned {
            for place in example.counted() {
                let column = shortlist.column(example.target[place]);
                tokens.push(column.expect("the shortlist has the targets") as u32);
            }
        }
        let [count, _] = states.dims();
        let learned_count = tokens.len();
        let replayed_count = count - learned_count;

        let mut terms = Vec::new();
        if learned_count > 0 {
            let mut learned_states = states.clone();
            if replayed_count > 0 {
                learned_states = learned_states.narrow(0, 0, learned_count);
            }
            let targets = Targets::Tokens {
                tokens,
                smoothing: self.smoothing,
            };
            terms.push(targets.loss(shortlist.logits(learned_states), model));
        }
        if replayed_count > 0 {
            let teacher = self.parents_predictions(replayed, batch);
            let logits = shortlist.logits(states.narrow(0, learned_count, replayed_count));
            terms.push(teacher.loss(logits, model) * self.drift);
        }
        terms
    }

    /// For the `replayed` examples, with the columns of their whole `batch`.
    fn parents_predictions(self, replayed: &[&Example], batch: &[&Example]) -> Targets {
        let cache = self.parent.encode(&sources(replayed));
        let states = decoder_states(self.parent, replayed, cache);
        Targets::Teacher {
            logits: Box::new(shortlist(self.parent, batch).logits(states)),
        }
    }
}

/// The tokens that are scored. A decoder that copies also gets some that no source has, different
/// ones in each batch. It thus learns to keep all of them low, for programs that score every token.
fn shortlist(model: &Transformer, batch: &[&Example]) -> Shortlist {
    const OUTSIDER_STRIDE: usize = 128;
    let source_tokens = sources(batch).concat();
    let checksum: usize = source_tokens.iter().map(|&token| token as usize).sum();
    let first_outsider = (checksum % OUTSIDER_STRIDE) as u32;
    let outsiders = (first_outsider..model.copyable).step_by(OUTSIDER_STRIDE);
    // A target may have the unknown token although its source does not.
    let target_tokens = batch
        .iter()
        .flat_map(|example| example.target.iter().copied());
    let copied = target_tokens.filter(|&token| token < model.copyable);
    model.shortlist(outsiders.chain(source_tokens).chain(copied))
}

fn sources<'a>(batch: &[&'a Example]) -> Vec<&'a [u32]> {
    batch
        .iter()
        .map(|example| example.source.as_slice())
        .collect()
}

/// The encoder's state at each source token of `examples`: `[tokens, width]`. Those are the rows
/// from `first_row` on in `states`, which is `[rows, length, width]`.
fn without_padding(
    states: Tensor<3>,
    examples: &[&Example],
    first_row: usize,
    device: &Device,
) -> Tensor<2> {
    let [_, length, _] = states.dims();
    let mut places = Vec::new();
    for (row, example) in (first_row..).zip(examples) {
        let start = row * length;
        places.extend(start..start + example.source.len());
    }
    device.select_rows(states.flatten(0, 1), places)
}

/// `[rows, width]` to `[rows, 1]`.
fn squared_lengths(rows: Tensor<2>) -> Tensor<2> {
    (rows.clone() * rows).sum_dim(1)
}

/// The decoder's state before each counted target token: `[tokens, width]`.
fn decoder_states(model: &Transformer, batch: &[&Example], mut cache: Cache) -> Tensor<2> {
    let device = &model.device;
    let longest = batch.iter().map(|example| example.target.len()).max();
    let length = device.padded_length(longest.unwrap_or(0));
    let mut inputs = Vec::new();
    let mut counted = Vec::new();
    for (row, example) in batch.iter().enumerate() {
        let start = row * length;
        inputs.push(model.start_token);
        inputs.extend(&example.target);
        // This pads the row, or cuts the longest target's end token, after which nothing is
        // predicted. Padding comes last, where the causal mask hides it from every real token.
        inputs.resize(start + length, model.end_token);
        counted.extend(example.counted().map(|place| start + place));
    }
    let states = model.decode(&inputs, batch.len(), &mut cache);
    device.select_rows(states, counted)
}
