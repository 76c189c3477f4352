//! T5, plain and gated: its `config.json`, and where its checkpoints keep each part.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Checkpoint, Transformer,
    attention::Attention,
    layers::{Activation, FeedForward, Norm, Projection, Residual},
    positions::{Direction, RelativePositions},
    transformer::{DecoderLayer, EncoderLayer, Stack},
};
use crate::{
    device::Device,
    error::{Error, Result},
};

const SHARED_TABLE: &str = "shared.weight";
const OUTPUT_TABLE: &str = "lm_head.weight";

/// Field names and defaults are those of `transformers`.
#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct T5Config {
    model_type: String,
    vocab_size: usize,
    d_model: usize,
    d_kv: usize,
    d_ff: usize,
    num_heads: usize,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: usize,
    layer_norm_epsilon: f32,
    feed_forward_proj: String,
    tie_word_embeddings: bool,
    scale_decoder_outputs: Option<bool>,
    decoder_start_token_id: Option<u32>,
    eos_token_id: u32,
    task_specific_params: Option<BTreeMap<String, Task>>,
}

#[derive(Deserialize)]
struct Task {
    prefix: Option<String>,
}

impl Default for T5Config {
    fn default() -> Self {
        Self {
            model_type: String::new(),
            vocab_size: 32128,
            d_model: 512,
            d_kv: 64,
            d_ff: 2048,
            num_heads: 8,
            num_layers: 6,
            num_decoder_layers: None,
            relative_attention_num_buckets: 32,
            relative_attention_max_distance: 128,
            layer_norm_epsilon: 1e-6,
            feed_forward_proj: "relu".into(),
            tie_word_embeddings: true,
            scale_decoder_outputs: None,
            decoder_start_token_id: None,
            eos_token_id: 1,
            task_specific_params: None,
        }
    }
}

impl T5Config {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let config: Self = serde_json::from_slice(json).map_err(|cause| Error::Config(cause.to_string()))?;
        if config.model_type != "t5" {
            return Err(Error::Config(format!("its model_type is {:?}, and Doctora runs \"t5\"", config.model_type)));
        }
        let buckets = config.relative_attention_num_buckets;
        let last_token = config.vocab_size.saturating_sub(1);
        for (name, value, sane) in [
            ("vocab_size", config.vocab_size, 3..=1 << 20),
            ("d_model", config.d_model, 1..=1 << 15),
            ("d_kv", config.d_kv, 1..=1 << 10),
            ("d_ff", config.d_ff, 1..=1 << 17),
            ("num_heads", config.num_heads, 1..=1 << 10),
            ("num_layers", config.num_layers, 1..=1 << 10),
            ("num_decoder_layers", config.decoder_layers(), 1..=1 << 10),
            ("relative_attention_num_buckets", buckets, 4..=1 << 10),
            ("relative_attention_max_distance", config.relative_attention_max_distance, buckets / 2 + 1..=1 << 20),
            ("decoder_start_token_id", config.start_token() as usize, 0..=last_token),
            ("eos_token_id", config.eos_token_id as usize, 0..=last_token),
        ] {
            if !sane.contains(&value) {
                return Err(Error::Config(format!("{name} is {value}, outside {} to {}", sane.start(), sane.end())));
            }
        }
        Ok(config)
    }

    /// The text that asks for each target language, by language code.
    pub fn prefixes(&self) -> BTreeMap<&str, &str> {
        let tasks = self.task_specific_params.iter().flatten();
        tasks
            .filter_map(|(name, task)| Some((name.strip_prefix("translation_en_to_")?, task.prefix.as_deref()?)))
            .collect()
    }

    fn decoder_layers(&self) -> usize {
        self.num_decoder_layers.unwrap_or(self.num_layers)
    }

    fn start_token(&self) -> u32 {
        self.decoder_start_token_id.unwrap_or(0)
    }

    pub fn build(&self, checkpoint: &Checkpoint, device: &Device) -> Result<Transformer> {
        let parts = Parts { config: self, checkpoint, device };
        let table_shape = [self.vocab_size, self.d_model];
        let shared = checkpoint.matrix(SHARED_TABLE, table_shape, device)?;
        let table_names = ["encoder.embed_tokens.weight", "decoder.embed_tokens.weight", OUTPUT_TABLE];
        let is_own =
            |name| checkpoint.has_own(name, SHARED_TABLE) || (name == OUTPUT_TABLE && !self.tie_word_embeddings);
        let [encoder_table, decoder_table, output_table] = table_names
            .map(|name| if is_own(name) { checkpoint.matrix(name, table_shape, device) } else { Ok(shared.clone()) });

        let encoder_layers = (0..self.num_layers).map(|index| {
            let layer = format!("encoder.block.{index}.layer");
            Ok(EncoderLayer {
                self_attention: parts.attention(&format!("{layer}.0"), "SelfAttention")?,
                feed_forward: parts.feed_forward(&format!("{layer}.1"))?,
            })
        });
        let decoder_layers = (0..self.decoder_layers()).map(|index| {
            let layer = format!("decoder.block.{index}.layer");
            Ok(DecoderLayer {
                self_attention: parts.attention(&format!("{layer}.0"), "SelfAttention")?,
                cross_attention: parts.attention(&format!("{layer}.1"), "EncDecAttention")?,
                feed_forward: parts.feed_forward(&format!("{layer}.2"))?,
            })
        });
        let scaled = self.scale_decoder_outputs.unwrap_or(self.tie_word_embeddings);
        Ok(Transformer {
            encoder: Stack {
                table: encoder_table?,
                positions: parts.positions("encoder", Direction::Both)?,
                layers: encoder_layers.collect::<Result<_>>()?,
                final_norm: parts.norm("encoder.final_layer_norm")?,
            },
            decoder: Stack {
                table: decoder_table?,
                positions: parts.positions("decoder", Direction::Backward)?,
                layers: decoder_layers.collect::<Result<_>>()?,
                final_norm: parts.norm("decoder.final_layer_norm")?,
            },
            output_table: output_table?,
            output_scale: if scaled { (self.d_model as f32).sqrt().recip() } else { 1.0 },
            tied: !table_names.into_iter().any(is_own),
            start_token: self.start_token(),
            end_token: self.eos_token_id,
            device: device.clone(),
        })
    }
}

struct Parts<'a> {
    config: &'a T5Config,
    checkpoint: &'a Checkpoint<'a>,
    device: &'a Device,
}

impl Parts<'_> {
    fn projection(&self, name: &str, shape: [usize; 2]) -> Result<Projection> {
        Ok(Projection { weight: self.checkpoint.matrix(&format!("{name}.weight"), shape, self.device)? })
    }

    fn norm(&self, name: &str) -> Result<Norm> {
        let width = self.config.d_model;
        let gain = self.checkpoint.floats(&format!("{name}.weight"), &[width])?;
        Ok(Norm { gain: self.device.floats(gain, [1, 1, width]), epsilon: self.config.layer_norm_epsilon })
    }

    /// The first layer of a stack stores the bias for all of them.
    fn positions(&self, stack: &str, direction: Direction) -> Result<RelativePositions> {
        let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight");
        let buckets = self.config.relative_attention_num_buckets;
        let table = self.checkpoint.matrix(&name, [buckets, self.config.num_heads], self.device)?;
        Ok(RelativePositions {
            table: table.lookup(&Vec::from_iter(0..buckets as u32)),
            max_distance: self.config.relative_attention_max_distance,
            direction,
        })
    }

    fn attention(&self, sublayer: &str, kind: &str) -> Result<Residual<Attention>> {
        let (width, inner) = (self.config.d_model, self.config.num_heads * self.config.d_kv);
        let projection = |name, shape| self.projection(&format!("{sublayer}.{kind}.{name}"), shape);
        let attention = Attention {
            query: projection("q", [inner, width])?,
            key: projection("k", [inner, width])?,
            value: projection("v", [inner, width])?,
            output: projection("o", [width, inner])?,
            heads: self.config.num_heads,
            device: self.device.clone(),
        };
        Ok(Residual { norm: self.norm(&format!("{sublayer}.layer_norm"))?, sublayer: attention })
    }

    fn feed_forward(&self, sublayer: &str) -> Result<Residual<FeedForward>> {
        let kind = self.config.feed_forward_proj.as_str();
        let activation = match kind {
            "relu" | "gated-relu" => Activation::Relu,
            "gelu" => Activation::Gelu,
            "gelu_new" | "gated-gelu" | "gated-gelu_new" => Activation::GeluTanh,
            "silu" | "gated-silu" => Activation::Silu,
            _ => return Err(Error::Config(format!("feed_forward_proj {kind:?} is not supported"))),
        };
        let gated = kind.starts_with("gated-");
        let (width, inner) = (self.config.d_model, self.config.d_ff);
        let projection = |name, shape| self.projection(&format!("{sublayer}.DenseReluDense.{name}"), shape);
        let network = FeedForward {
            input: projection(if gated { "wi_0" } else { "wi" }, [inner, width])?,
            gated: gated.then(|| projection("wi_1", [inner, width])).transpose()?,
            output: projection("wo", [width, inner])?,
            activation,
        };
        Ok(Residual { norm: self.norm(&format!("{sublayer}.layer_norm"))?, sublayer: network })
    }
}
