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
    /// Rounds each row of a whole matrix to steps of its size divided by this, in every forward
    /// pass and in the result. The model thus learns to work with the rounded weights.
    pub coarse_steps: Option<f32>,
    /// Whether the examples teach the model to obey the gender marks `[+f]` and `[+m]`.
    pub marks: bool,
    /// Whether the encoder is also taught whose gender each source states, from the examples'
    /// `people`.
    pub reading: bool,
    /// Whether the learned reader's head is trained, from the examples' `answers`.
    pub has_head: bool,
    pub seed: u64,
}

/// The numbers of matrix products. Weights, sums and the optimiser are always f32.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// 16 bits with CUDA, whose tensor cores take them, and otherwise 32.
    Auto,
    /// 16 bits with CUDA and on the CPU. Through wgpu, they would be no faster.
    Half,
    Full,
}

impl Precision {
    pub(super) fn product_type(self, device: &Device) -> ProductType {
        match self {
            Self::Half if device.is_cpu() => ProductType::Int16,
            Self::Auto | Self::Half if has_bfloat16(device) => ProductType::Bf16,
            _ => ProductType::F32,
        }
    }
}

fn has_bfloat16(device: &Device) -> bool {
    !device.is_cpu() && device.burn.supports_dtype(FloatDType::BF16)
}
