//! The decoder's step on a GPU, in as few dispatches as can be: eight for each of T5's layers, one
//! for the logits and one for the choice. Each function here gives `None` where its kernel does not
//! apply, and the model then takes its usual steps.

use burn::tensor::Tensor;

use super::{
    Cache, Matrix, Shortlist, Transformer,
    attention::Attention,
    cache::Past,
    gpu::{self, Around, Ballot, buffer::Buffer},
    layers::{After, Inputs, Projection},
    stack::DecoderPass,
};

impl Projection {
    /// [`Self::forward_with`] in one dispatch.
    pub(super) fn forward_fused(&self, inputs: &Inputs, after: &After) -> Option<Tensor<3>> {
        if self.weight.device.is_cpu() {
            return None;
        }
        let around = Around {
            norm: inputs.norm.map(|norm| (norm.gain.values(), norm.epsilon)),
            scale: after.scale,
            bias: self.bias.as_ref().map(Matrix::values),
            has_relu: after.has_relu,
            residual: after.residual.clone(),
        };
        self.weight.project_few(&inputs.states, &around)
    }

    /// One projection that gives the outputs of `parts` side by side.
    fn stacked(parts: [&Self; 3]) -> Option<Self> {
        let weight = Matrix::stacked(&parts.map(|part| &part.weight))?;
        let biases: Option<Vec<_>> = parts.iter().map(|part| part.bias.as_ref()).collect();
        let bias = biases.map(|biases| {
            let values = biases.iter().map(|bias| bias.values()).collect();
            Matrix::dense(biases[0].name(), Tensor::cat(values, 1), &weight.device)
        });
        Some(Self { weight, bias })
    }
}

impl Attention {
    /// Self-attention of one new token in each row, which is also stored in `past`.
    pub(super) fn step_fused(
        &self,
        inputs: &Inputs,
        past: &mut Past,
        pass: &DecoderPass,
    ) -> Option<Tensor<3>> {
        let [rows, length, _] = inputs.states.dims();
        if self.query.weight.device.is_cpu() || length > 1 {
            return None;
        }
        let stack = || Projection::stacked([&self.query, &self.key, &self.value]);
        let joined = self.stacked.get_or_init(stack).as_ref()?.forward(inputs);

        let placement = &pass.placement;
        let [width, _] = self.key.weight.shape();
        gpu::attend_and_store(
            &joined,
            past.with_room(placement, rows, width, &joined.device()),
            placement.slots.start,
            &pass.target_bias,
            self.heads,
            self.query_scale,
        )
    }
}

impl Transformer {
    /// Feeds each row its one of `tokens`, and goes on greedily for this many `steps` without
    /// waiting for the GPU. Returns the chosen tokens: `[rows, steps]`.
    pub(crate) fn decode_ahead(
        &self,
        tokens: &[u32],
        steps: usize,
        cache: &mut Cache,
        shortlist: &Shortlist,
        ballot: &Ballot,
    ) -> Tensor<2> {
        let table = &self.decoder.table;
        let is_tied = table.name() == self.output_table.name();
        let by_column = shortlist.scoring.weight.as_packed().filter(|_| is_tied);

        let mut embeddings = table.lookup(tokens);
        let history = Buffer::of(&embeddings).empty([tokens.len(), steps]);
        for step in 0..steps {
            let logits = self.next_logits(embeddings, cache, shortlist);
            let of_chosen = ballot.choose(&logits, &history, step, by_column);
            embeddings = of_chosen.unwrap_or_else(|| {
                let chosen = history.clone().tensor::<2>().narrow(1, step, 1);
                table.lookup_on_gpu(&chosen.clamp_min(0.0).int().flatten(0, 1))
            });
        }
        history.tensor()
    }
}
