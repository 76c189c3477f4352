//! BERT (Devlin et al. 2019), an encoder alone, with the mean of its states as a sentence's vector.

use burn::tensor::Tensor;
use doctora_core::error::Result;
use serde::Deserialize;

use super::{
    Matrix, Weights,
    attention::Attention,
    config::{MAX_WIDTH, check_range, parse_json},
    dropout::Dropout,
    layers::{Activation, FeedForward, Norm, NormPlace, Projection, Residual},
    padding::Padded,
    stack::EncoderLayer,
};
use crate::device::Device;

/// Field names are those of `transformers`.
#[derive(Deserialize)]
struct BertConfig {
    vocab_size: usize,
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    hidden_act: String,
    layer_norm_eps: f32,
    max_position_embeddings: usize,
    type_vocab_size: usize,
}

pub struct Bert {
    /// `[vocabulary, width]`. It stays on the CPU, being larger than many GPUs' largest buffer.
    words: Matrix,
    /// `[positions, width]`, with the first segment's embedding added.
    positions: Tensor<2>,
    norm: Norm,
    layers: Vec<EncoderLayer>,
    pub device: Device,
}

impl Bert {
    pub fn load(config: &[u8], weights: &dyn Weights, device: &Device) -> Result<Self> {
        let config: BertConfig = parse_json(config)?;
        let width = config.hidden_size;
        check_range("hidden_size", width, 1..=MAX_WIDTH)?;
        check_range("num_attention_heads", config.num_attention_heads, 1..=width)?;

        let table = |kind: &str, rows: usize, device: &Device| {
            let name = format!("embeddings.{kind}_embeddings.weight");
            weights.matrix(&name, [rows, width], device)
        };
        let words = table("word", config.vocab_size, &Device::cpu())?;
        let positions = table("position", config.max_position_embeddings, device)?.values();
        let first_segment = table("token_type", config.type_vocab_size, device)?.lookup(&[0]);

        let parts = Parts {
            config: &config,
            weights,
            device,
        };
        let layers = (0..config.num_hidden_layers).map(|index| parts.layer(index));
        Ok(Self {
            words,
            positions: positions + first_segment,
            norm: parts.norm("embeddings")?,
            layers: layers.collect::<Result<_>>()?,
            device: device.clone(),
        })
    }

    /// A unit vector for each sentence: `[sentences, width]`. No sentence may be empty, or have
    /// more tokens than the model has positions.
    pub fn embed(&self, sentences: &[&[u32]]) -> Tensor<2> {
        let device = &self.device;
        let padded = Padded::new(sentences, device);
        let rows = sentences.len();
        let length = padded.length;
        let [_, width] = self.words.shape();
        let bias = padded.bias(device);
        let is_token = device.floats(padded.mask(1.0, 0.0), [rows, length, 1]);

        let words = self.words.lookup(&padded.tokens(0)).to_device(&device.burn);
        let positions = self.positions.clone().narrow(0, 0, length);
        let positions = positions.reshape([1, length, width]);
        let embeddings = words.reshape([rows, length, width]) + positions;
        let mut states = self.norm.forward(embeddings);
        for layer in &self.layers {
            states = layer.forward(states, &bias, &Dropout::default());
        }

        // The result is scaled to a unit vector, so the sum of the states serves as well as their
        // mean.
        let sums = (states * is_token).sum_dim(1).reshape([rows, width]);
        let lengths = (sums.clone() * sums.clone()).sum_dim(1).sqrt();
        sums / lengths
    }
}

/// Loads the parts of a model by their names.
struct Parts<'a> {
    config: &'a BertConfig,
    weights: &'a dyn Weights,
    device: &'a Device,
}

impl Parts<'_> {
    fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Matrix> {
        self.weights.matrix(name, shape, self.device)
    }

    fn vector(&self, name: &str, length: usize) -> Result<Matrix> {
        self.weights.vector(name, length, self.device)
    }

    fn layer(&self, index: usize) -> Result<EncoderLayer> {
        let layer = format!("encoder.layer.{index}");
        let attention = self.attention(&format!("{layer}.attention"))?;
        let network = self.feed_forward(&layer)?;
        Ok(EncoderLayer {
            self_attention: self.residual(&format!("{layer}.attention.output"), attention)?,
            feed_forward: self.residual(&format!("{layer}.output"), network)?,
        })
    }

    fn projection(&self, name: &str, shape: [usize; 2]) -> Result<Projection> {
        let [outputs, _] = shape;
        Ok(Projection {
            weight: self.matrix(&format!("{name}.weight"), shape)?,
            bias: Some(self.vector(&format!("{name}.bias"), outputs)?),
        })
    }

    fn norm(&self, owner: &str) -> Result<Norm> {
        let width = self.config.hidden_size;
        Ok(Norm {
            gain: self.vector(&format!("{owner}.LayerNorm.weight"), width)?,
            bias: Some(self.vector(&format!("{owner}.LayerNorm.bias"), width)?),
            epsilon: self.config.layer_norm_eps,
        })
    }

    fn residual<Sublayer>(&self, owner: &str, sublayer: Sublayer) -> Result<Residual<Sublayer>> {
        Ok(Residual {
            norm: self.norm(owner)?,
            place: NormPlace::After,
            sublayer,
        })
    }

    fn attention(&self, name: &str) -> Result<Attention> {
        let width = self.config.hidden_size;
        let heads = self.config.num_attention_heads;
        let projection = |part| self.projection(&format!("{name}.{part}"), [width, width]);
        Ok(Attention {
            query: projection("self.query")?,
            key: projection("self.key")?,
            value: projection("self.value")?,
            output: projection("output.dense")?,
            heads,
            query_scale: ((width / heads) as f32).sqrt().recip(),
            stacked: Default::default(),
        })
    }

    fn feed_forward(&self, layer: &str) -> Result<FeedForward> {
        let width = self.config.hidden_size;
        let inner_width = self.config.intermediate_size;
        let projection = |part, shape| self.projection(&format!("{layer}.{part}.dense"), shape);
        Ok(FeedForward {
            input: projection("intermediate", [inner_width, width])?,
            gated: None,
            output: projection("output", [width, inner_width])?,
            activation: Activation::named(&self.config.hidden_act)?,
        })
    }
}
