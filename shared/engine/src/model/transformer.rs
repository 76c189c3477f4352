//! The forward pass of the encoder and the decoder. A *state* is the vector that a layer holds for
//! one token, and a *bias* of attention is added to its scores, where it can hide a token.

use burn::tensor::Tensor;

use super::{
    Cache, Matrix, Shortlist,
    dropout::Dropout,
    padding::Padded,
    stack::{DecoderLayer, DecoderPass, EncoderLayer, Stack},
    tables::TableNames,
};
use crate::device::Device;

#[derive(Clone)]
pub struct Transformer {
    pub(super) encoder: Stack<EncoderLayer>,
    pub(super) decoder: Stack<DecoderLayer>,
    /// `[vocabulary, width]`
    pub output_table: Matrix,
    /// `[1, vocabulary]`
    pub output_bias: Option<Matrix>,
    /// Multiplies the decoder's states before the output table does.
    pub output_scale: f32,
    pub table_names: &'static TableNames,
    /// Whether one embedding table serves the encoder, the decoder and the output.
    pub tied: bool,
    /// Whether the decoder has a vocabulary of its own.
    pub has_target_table: bool,
    /// The decoder may write a token below this only if the source has it. It is 0 unless the
    /// decoder copies; see [`super::Shortlist`].
    pub copyable: u32,
    pub start_token: u32,
    pub end_token: u32,
    /// The same as `end_token`, unless the decoder has a vocabulary of its own.
    pub source_end_token: u32,
    pub dropout: Dropout,
    pub device: Device,
}

/// The encoder's output.
pub struct Encoded {
    /// `[sources, length, width]`
    pub states: Tensor<3>,
    /// Hides the padding.
    source_bias: Tensor<4>,
}

impl Transformer {
    pub fn vocabulary_size(&self) -> usize {
        self.output_table.shape()[0]
    }

    /// Keeps only the decoder's layers with these numbers, counted from 0. It changes nothing and
    /// returns `false` if `kept` is empty, does not ascend, or names a layer that does not exist.
    pub fn keep_decoder_layers(&mut self, kept: &[usize]) -> bool {
        let layers = &mut self.decoder.layers;
        let is_ascending = kept.is_sorted_by(|left, right| left < right);
        let is_in_range = kept.last().is_some_and(|&last| last < layers.len());
        if !is_ascending || !is_in_range {
            return false;
        }
        *layers = kept.iter().map(|&number| layers[number].clone()).collect();
        true
    }

    /// A model that can only encode, and so keeps none of the decoder's layers in memory.
    pub fn without_decoder_layers(&self) -> Self {
        let mut encoder = self.clone();
        encoder.decoder.layers.clear();
        encoder
    }

    pub fn decoder_layers(&self) -> usize {
        self.decoder.layers.len()
    }

    /// Encodes a batch of at least one source, none of them empty, ready for decoding.
    pub fn encode(&self, sources: &[&[u32]]) -> Cache {
        self.prepare_decoding(self.run_encoder(sources))
    }

    /// The encoder's states for a batch of sources, padded to one length.
    pub fn run_encoder(&self, sources: &[&[u32]]) -> Encoded {
        let encoder = &self.encoder;
        let device = &self.device;
        let padded = Padded::new(sources, device);
        let source_bias = padded.bias(device);
        let key_positions: Vec<usize> = (0..padded.length).collect();
        let position_bias =
            encoder
                .positions
                .bias(encoder.direction, 0..padded.length, &key_positions, device);
        let bias = position_bias + source_bias.clone();

        let tokens = padded.tokens(self.source_end_token);
        let embeddings = encoder.begin(encoder.table.lookup(&tokens), sources.len(), 0);
        let mut states = self.dropout.apply(embeddings);
        for layer in &encoder.layers {
            states = layer.forward(states, &bias, &self.dropout);
        }
        Encoded {
            states: encoder.finish(states),
            source_bias,
        }
    }

    /// A cache with each decoder layer's keys and values of the sources, and no target yet.
    pub fn prepare_decoding(&self, encoded: Encoded) -> Cache {
        let mut sources = Vec::new();
        for layer in &self.decoder.layers {
            let attention = &layer.cross_attention.sublayer;
            sources.push(attention.keys_values(&encoded.states.clone().into()));
        }
        Cache::new(sources, encoded.source_bias, &self.device)
    }

    /// Feeds `tokens`, which is `[rows, length]`, after what `cache` holds. Returns the state at
    /// each: `[rows * length, width]`.
    pub fn decode(&self, tokens: &[u32], rows: usize, cache: &mut Cache) -> Tensor<2> {
        let states = self.run_decoder(self.decoder.table.lookup(tokens), rows, cache);
        self.decoder.finish(states).flatten(0, 1)
    }

    /// Feeds each row one of `tokens`. Returns the logits of the next: `[rows, shortlist.width()]`.
    pub fn step(&self, tokens: &[u32], cache: &mut Cache, shortlist: &Shortlist) -> Tensor<2> {
        self.next_logits(self.decoder.table.lookup(tokens), cache, shortlist)
    }

    /// [`Self::step`], from the tokens' embeddings.
    pub(super) fn next_logits(
        &self,
        embeddings: Tensor<2>,
        cache: &mut Cache,
        shortlist: &Shortlist,
    ) -> Tensor<2> {
        let [rows, _] = embeddings.dims();
        let states = self.run_decoder(embeddings, rows, cache);
        let inputs = match &self.decoder.final_norm {
            Some(norm) => norm.before_projections(states),
            None => states.into(),
        };
        shortlist.score(&inputs)
    }

    /// The states after the decoder's last layer. `embeddings` is `[rows * length, width]`.
    fn run_decoder(&self, embeddings: Tensor<2>, rows: usize, cache: &mut Cache) -> Tensor<3> {
        let decoder = &self.decoder;
        let placement = cache.place(embeddings.dims()[0] / rows);
        let target_bias = cache.target_bias(&decoder.positions, &placement);

        let embeddings = decoder.begin(embeddings, rows, placement.positions.start);
        let mut states = self.dropout.apply(embeddings);
        let pass = DecoderPass {
            placement,
            target_bias,
            source_bias: &cache.source_bias,
            dropout: &self.dropout,
        };
        for (index, layer) in decoder.layers.iter().enumerate() {
            let past = &mut cache.targets[index];
            let source = &cache.sources[index];
            states = layer.forward(states, &pass, past, source, cache.trace.as_mut());
        }
        states
    }

    /// The scores of every token of the vocabulary: `[count, width]` to `[count, vocabulary]`.
    pub fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        let scaled = states * self.output_scale;
        self.output_table.project(scaled, self.output_bias.as_ref())
    }
}
