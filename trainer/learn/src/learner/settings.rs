//! What is trained, and how. An *adapter* is a trained change to a weight, stored as two thin
//! matrices whose width is its *rank*. *Replayed* examples keep the model near the one that
//! training started from, and *drift* is how far it has moved from that model.

use burn::tensor::FloatDType;
use doctora_core::Part;
use doctora_engine::{Device, model::ProductType};
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Settings {
    /// Trains an adapter of this rank on every projection, instead of the weights themselves.
    pub rank: Option<usize>,
    /// Parts whose weights are trained although there is a `rank`.
    pub full: Vec<Part>,
    /// Parts that stay as they are.
    pub frozen: Vec<Part>,
    pub dropout: f32,
    pub label_smoothing: f32,
    /// Multiplies the loss for predictions that have drifted on replayed examples.
    pub drift: f32,
    /// Multiplies the loss for encoder states that have drifted on replayed examples with no
    /// target.
    pub state_drift: f32,
    /// The longest that the whole gradient may be.
    pub clip: Option<f32>,
    /// Multiplies each tensor's learning rate by the size of its values. T5's tensors differ in
    /// size by a factor of hundreds, so that no single rate suits them.
    pub relative_rates: bool,
    /// Multiplies the encoder's learning rate.
    pub encoder_rate: f32,
    pub precision: Precision,
    /// Whether the examples teach the model to obey the gender marks `[+f]` and `[+m]`.
    pub marks: bool,
    /// Whether the encoder is also taught whose gender each source states, from the examples'
    /// `people`.
    pub reading: bool,
    pub seed: u64,
}

/// The numbers of matrix products. Weights, sums and the optimiser are always f32.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// 16 bits on a real GPU that has them.
    Auto,
    /// 16 bits on any GPU that has them, and on every CPU.
    Half,
    Full,
}

impl Precision {
    pub(super) fn product_type(self, device: &Device) -> ProductType {
        let wants_16_bits = match self {
            Self::Auto => !device.is_cpu() && !device.is_emulated(),
            Self::Half => true,
            Self::Full => false,
        };
        if !wants_16_bits {
            ProductType::F32
        } else if device.is_cpu() {
            ProductType::Int16
        } else if device.burn.supports_dtype(FloatDType::BF16) {
            ProductType::Bf16
        } else if device.burn.supports_dtype(FloatDType::F16) {
            ProductType::F16
        } else {
            ProductType::F32
        }
    }
}
