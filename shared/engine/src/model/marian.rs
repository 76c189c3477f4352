//! Marian, the original Transformer (Vaswani et al. 2017) that OPUS-MT uses: its `config.json`, and
//! where its checkpoints keep each part.

use doctora_core::{
    error::{Error, Result},
    text::truecase::Truecaser,
};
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
    shared: "model.shared.weight",
    encoder: "model.encoder.embed_tokens.weight",
    decoder_input: "model.decoder.embed_tokens.weight",
    decoder_output: "lm_head.weight",
};

const OUTPUT_BIAS: &str = "final_logits_bias";
/// Marian's config does not state it, so it is PyTorch's default.
const NORM_EPSILON: f32 = 1e-5;

/// Field names are those of `transformers`.
#[derive(Deserialize)]
pub struct MarianConfig {
    vocab_size: usize,
    d_model: usize,
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
    encoder_ffn_dim: usize,
    decoder_ffn_dim: usize,
    activation_function: String,
    #[serde(default)]
    scale_embedding: bool,
    decoder_start_token_id: u32,
    eos_token_id: u32,
    /// The truecasers of the source and the target, in a model that Doctora trained on truecased
    /// text.
    pub(super) doctora_lowercase_words: Option<[Truecaser; 2]>,
}

impl MarianConfig {
    pub(super) fn check(&self) -> Result<()> {
        let vocabulary = self.vocab_size;
        let width = self.d_model;
        let encoder_heads = self.encoder_attention_heads;
        let decoder_heads = self.decoder_attention_heads;
        check_range("vocab_size", vocabulary, MIN_VOCABULARY..=MAX_VOCABULARY)?;
        check_range("d_model", width, 2..=MAX_WIDTH)?;
        check_range("encoder_layers", self.encoder_layers, 1..=MAX_LAYERS)?;
        check_range("decoder_layers", self.decoder_layers, 1..=MAX_LAYERS)?;
        check_range("encoder_attention_heads", encoder_heads, 1..=width)?;
        check_range("decoder_attention_heads", decoder_heads, 1..=width)?;
        check_range("encoder_ffn_dim", self.encoder_ffn_dim, 1..=MAX_INNER_WIDTH)?;
        check_range("decoder_ffn_dim", self.decoder_ffn_dim, 1..=MAX_INNER_WIDTH)?;
        check_tokens(self.decoder_start_token_id, self.eos_token_id, vocabulary)?;

        let divides_evenly = width.is_multiple_of(2)
            && width.is_multiple_of(encoder_heads)
            && width.is_multiple_of(decoder_heads);
        if !divides_evenly {
            return Err(Error::Config(
                "d_model must be even, and a multiple of the number of heads".into(),
            ));
        }
        Ok(())
    }

    pub(super) fn build(&self, weights: &dyn Weights, device: &Device) -> Result<Transformer> {
        for (stack, count) in [
            ("encoder", self.encoder_layers),
            ("decoder", self.decoder_layers),
        ] {
            weights.refuse_further_layer(&format!("model.{stack}.layers.{count}.fc1.weight"))?;
        }
        let parts = Parts {
            config: self,
            weights,
            device,
        };
        let needs_own_output = false;
        let table_shape = [self.vocab_size, self.d_model];
        let tables = TABLES.load(weights, table_shape, needs_own_output, device)?;
        Ok(Transformer {
            encoder: parts.encoder(tables.encoder)?,
            decoder: parts.decoder(tables.decoder_input)?,
            output_table: tables.decoder_output,
            output_bias: parts.output_bias()?,
            output_scale: 1.0,
            table_names: &TABLES,
            tied: tables.tied,
            has_target_table: false,
            copyable: 0,
            start_token: self.decoder_start_token_id,
            end_token: self.eos_token_id,
            source_end_token: self.eos_token_id,
            dropout: Dropout::default(),
            device: device.clone(),
        })
    }
}

/// Loads the parts of a model by their names.
struct Parts<'a> {
    config: &'a MarianConfig,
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
        let heads = self.config.encoder_attention_heads;
        let mut layers = Vec::new();
        for index in 0..self.config.encoder_layers {
            let layer = format!("model.encoder.layers.{index}");
            layers.push(EncoderLayer {
                self_attention: self.attention(&format!("{layer}.self_attn"), heads)?,
                feed_forward: self.feed_forward(&layer, self.config.encoder_ffn_dim)?,
            });
        }
        Ok(Stack {
            table,
            positions: self.positions(),
            direction: Direction::Both,
            layers,
            final_norm: None,
        })
    }

    fn decoder(&self, table: Matrix) -> Result<Stack<DecoderLayer>> {
        let heads = self.config.decoder_attention_heads;
        let mut layers = Vec::new();
        for index in 0..self.config.decoder_layers {
            let layer = format!("model.decoder.layers.{index}");
            layers.push(DecoderLayer {
                self_attention: self.attention(&format!("{layer}.self_attn"), heads)?,
                cross_attention: self.attention(&format!("{layer}.encoder_attn"), heads)?,
                feed_forward: self.feed_forward(&layer, self.config.decoder_ffn_dim)?,
            });
        }
        Ok(Stack {
            table,
            positions: self.positions(),
            direction: Direction::Backward,
            layers,
            final_norm: None,
        })
    }

    fn positions(&self) -> Positions {
        let token_scale = if self.config.scale_embedding {
            (self.config.d_model as f32).sqrt()
        } else {
            1.0
        };
        Positions::Sinusoidal { token_scale }
    }

    fn output_bias(&self) -> Result<Option<Matrix>> {
        if !self.weights.has(OUTPUT_BIAS) {
            return Ok(None);
        }
        let bias = self.matrix(OUTPUT_BIAS, [1, self.config.vocab_size])?;
        Ok(Some(bias))
    }

    fn projection(&self, name: &str, shape: [usize; 2]) -> Result<Projection> {
        let [outputs, _] = shape;
        Ok(Projection {
            weight: self.matrix(&format!("{name}.weight"), shape)?,
            bias: Some(self.vector(&format!("{name}.bias"), outputs)?),
        })
    }

    fn residual<Sublayer>(
        &self,
        norm_name: &str,
        sublayer: Sublayer,
    ) -> Result<Residual<Sublayer>> {
        let width = self.config.d_model;
        let norm = Norm {
            gain: self.vector(&format!("{norm_name}.weight"), width)?,
            bias: Some(self.vector(&format!("{norm_name}.bias"), width)?),
            epsilon: NORM_EPSILON,
        };
        Ok(Residual {
            norm,
            place: NormPlace::After,
            sublayer,
        })
    }

    fn attention(&self, name: &str, heads: usize) -> Result<Residual<Attention>> {
        let width = self.config.d_model;
        let projection = |part| self.projection(&format!("{name}.{part}_proj"), [width, width]);
        let attention = Attention {
            query: projection("q")?,
            key: projection("k")?,
            value: projection("v")?,
            output: projection("out")?,
            heads,
            query_scale: ((width / heads) as f32).sqrt().recip(),
            stacked: Default::default(),
        };
        self.residual(&format!("{name}_layer_norm"), attention)
    }

    fn feed_forward(&self, layer: &str, inner_width: usize) -> Result<Residual<FeedForward>> {
        let width = self.config.d_model;
        let network = FeedForward {
            input: self.projection(&format!("{layer}.fc1"), [inner_width, width])?,
            gated: None,
            output: self.projection(&format!("{layer}.fc2"), [width, inner_width])?,
            activation: Activation::named(&self.config.activation_function)?,
        };
        self.residual(&format!("{layer}.final_layer_norm"), network)
    }
}
