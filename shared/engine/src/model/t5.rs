//! T5, plain and gated: its `config.json`, and where its checkpoints keep each part.

use std::collections::BTreeMap;

use doctora_core::error::Result;
use serde::Deserialize;

use super::{
    Dropout, Matrix, Transformer, Weights,
    attention::Attention,
    config::{
        MAX_INNER_WIDTH, MAX_LAYERS, MAX_VOCABULARY, MAX_WIDTH, MIN_VOCABULARY, check_range,
        check_tokens,
    },
    layers::{Activation, FeedForward, Norm, NormPlace, Projection, Residual},
    positions::{Direction, Positions},
    stack::{DecoderLayer, EncoderLayer, Stack},
    tables::TableNames,
};
use crate::device::Device;

static TABLES: TableNames = TableNames {
    shared: "shared.weight",
    encoder: "encoder.embed_tokens.weight",
    decoder_input: "decoder.embed_tokens.weight",
    decoder_output: "lm_head.weight",
};

// No T5 is larger than these.
const MAX_HEADS: usize = 1 << 10;
const MAX_HEAD_WIDTH: usize = 1 << 10;
const MAX_BUCKETS: usize = 1 << 10;
const MAX_DISTANCE: usize = 1 << 20;

/// Field names and defaults are those of `transformers`.
#[derive(Deserialize)]
#[serde(default)]
pub struct T5Config {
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
    pub(super) fn check(&self) -> Result<()> {
        let vocabulary = self.vocab_size;
        let buckets = self.relative_attention_num_buckets;
        let distance = self.relative_attention_max_distance;
        // Half of the buckets hold one distance each, and the others must reach further.
        let sane_distances = buckets / 2 + 1..=MAX_DISTANCE;
        check_range("vocab_size", vocabulary, MIN_VOCABULARY..=MAX_VOCABULARY)?;
        check_range("d_model", self.d_model, 1..=MAX_WIDTH)?;
        check_range("d_kv", self.d_kv, 1..=MAX_HEAD_WIDTH)?;
        check_range("d_ff", self.d_ff, 1..=MAX_INNER_WIDTH)?;
        check_range("num_heads", self.num_heads, 1..=MAX_HEADS)?;
        check_range("num_layers", self.num_layers, 1..=MAX_LAYERS)?;
        check_range("num_decoder_layers", self.decoder_layers(), 1..=MAX_LAYERS)?;
        check_range("relative_attention_num_buckets", buckets, 4..=MAX_BUCKETS)?;
        check_range("relative_attention_max_distance", distance, sane_distances)?;
        check_tokens(self.start_token(), self.eos_token_id, vocabulary)
    }

    /// The text that asks for each target language, by language code.
    pub(super) fn prefixes(&self) -> BTreeMap<&str, &str> {
        let mut prefixes = BTreeMap::new();
        let Some(tasks) = &self.task_specific_params else {
            return prefixes;
        };
        for (name, task) in tasks {
            if let Some(code) = name.strip_prefix("translation_en_to_")
                && let Some(prefix) = &task.prefix
            {
                prefixes.insert(code, prefix.as_str());
            }
        }
        prefixes
    }

    fn decoder_layers(&self) -> usize {
        self.num_decoder_layers.unwrap_or(self.num_layers)
    }

    fn start_token(&self) -> u32 {
        self.decoder_start_token_id.unwrap_or(0)
    }

    fn output_scale(&self) -> f32 {
        let is_scaled = self
            .scale_decoder_outputs
            .unwrap_or(self.tie_word_embeddings);
        if is_scaled {
            (self.d_model as f32).sqrt().recip()
        } else {
            1.0
        }
    }

    pub(super) fn build(&self, weights: &dyn Weights, device: &Device) -> Result<Transformer> {
        for (stack, count) in [
            ("encoder", self.num_layers),
            ("decoder", self.decoder_layers()),
        ] {
            let further = format!("{stack}.block.{count}.layer.0.layer_norm.weight");
            weights.refuse_further_layer(&further)?;
        }
        let parts = Parts {
            config: self,
            weights,
            device,
        };
        let needs_own_output = !self.tie_word_embeddings;
        let table_shape = [self.vocab_size, self.d_model];
        let tables = TABLES.load(weights, table_shape, needs_own_output, device)?;
        Ok(Transformer {
            encoder: parts.encoder(tables.encoder)?,
            decoder: parts.decoder(tables.decoder_input)?,
            output_table: tables.decoder_output,
            output_bias: None,
            output_scale: self.output_scale(),
            table_names: &TABLES,
            tied: tables.tied,
            has_target_table: false,
            copyable: 0,
            start_token: self.start_token(),
            end_token: self.eos_token_id,
            source_end_token: self.eos_token_id,
            dropout: Dropout::default(),
            device: device.clone(),
        })
    }
}

/// Loads the parts of a model by their names.
struct Parts<'a> {
    config: &'a T5Config,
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

    fn encoder(&self, table: Matrix) -> Result<Stack<EncoderLayer>> {
        let positions = self.positions("encoder")?;
        let mut layers = Vec::new();
        for index in 0..self.config.num_layers {
            let layer = format!("encoder.block.{index}.layer");
            layers.push(EncoderLayer {
                self_attention: self.attention(&format!("{layer}.0"), "SelfAttention")?,
                feed_forward: self.feed_forward(&format!("{layer}.1"))?,
            });
        }
        let final_norm = Some(self.norm("encoder.final_layer_norm")?);
        Ok(Stack {
            table,
            positions,
            direction: Direction::Both,
            layers,
            final_norm,
        })
    }

    fn decoder(&self, table: Matrix) -> Result<Stack<DecoderLayer>> {
        let positions = self.positions("decoder")?;
        let mut layers = Vec::new();
        for index in 0..self.config.decoder_layers() {
            let layer = format!("decoder.block.{index}.layer");
            layers.push(DecoderLayer {
                self_attention: self.attention(&format!("{layer}.0"), "SelfAttention")?,
                cross_attention: self.attention(&format!("{layer}.1"), "EncDecAttention")?,
                feed_forward: self.feed_forward(&format!("{layer}.2"))?,
            });
        }
        let final_norm = Some(self.norm("decoder.final_layer_norm")?);
        Ok(Stack {
            table,
            positions,
            direction: Direction::Backward,
            layers,
            final_norm,
        })
    }

    /// The first layer of a stack stores the bias for all of them.
    fn positions(&self, stack: &str) -> Result<Positions> {
        let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight");
        let buckets = self.config.relative_attention_num_buckets;
        let table = self.matrix(&name, [buckets, self.config.num_heads])?;
        Ok(Positions::Relative {
            table: Box::new(table),
            max_distance: self.config.relative_attention_max_distance,
        })
    }

    fn projection(&self, name: &str, shape: [usize; 2]) -> Result<Projection> {
        Ok(Projection {
            weight: self.matrix(&format!("{name}.weight"), shape)?,
            bias: None,
        })
    }

    fn norm(&self, name: &str) -> Result<Norm> {
        Ok(Norm {
            gain: self.vector(&format!("{name}.weight"), self.config.d_model)?,
            bias: None,
            epsilon: self.config.layer_norm_epsilon,
        })
    }

    fn residual<Sublayer>(&self, name: &str, sublayer: Sublayer) -> Result<Residual<Sublayer>> {
        Ok(Residual {
            norm: self.norm(&format!("{name}.layer_norm"))?,
            place: NormPlace::Before,
            sublayer,
        })
    }

    fn attention(&self, name: &str, kind: &str) -> Result<Residual<Attention>> {
        let width = self.config.d_model;
        let inner_width = self.config.num_heads * self.config.d_kv;
        let projection = |part, shape| self.projection(&format!("{name}.{kind}.{part}"), shape);
        let attention = Attention {
            query: projection("q", [inner_width, width])?,
            key: projection("k", [inner_width, width])?,
            value: projection("v", [inner_width, width])?,
            output: projection("o", [width, inner_width])?,
            heads: self.config.num_heads,
            query_scale: 1.0,
            stacked: Default::default(),
        };
        self.residual(name, attention)
    }

    fn feed_forward(&self, name: &str) -> Result<Residual<FeedForward>> {
        let kind = self.config.feed_forward_proj.as_str();
        let activation = match kind {
            // For backward compatibility, `transformers` reads this as the approximate GELU.
            "gated-gelu" => Activation::GeluTanh,
            _ => Activation::named(kind.trim_start_matches("gated-"))?,
        };
        let width = self.config.d_model;
        let inner_width = self.config.d_ff;
        let projection =
            |part, shape| self.projection(&format!("{name}.DenseReluDense.{part}"), shape);

        let is_gated = kind.starts_with("gated-");
        let input_part = if is_gated { "wi_0" } else { "wi" };
        let input = projection(input_part, [inner_width, width])?;
        let gated = if is_gated {
            Some(projection("wi_1", [inner_width, width])?)
        } else {
            None
        };
        let output = projection("wo", [width, inner_width])?;
        let network = FeedForward {
            input,
            gated,
            output,
            activation,
        };
        self.residual(name, network)
    }
}
