//! Adam (Kingma and Ba 2015), with the betas that Transformers usually get.

use burn::tensor::Tensor;
use doctora_engine::Device;

use super::cpu;

/// The paper's β₁: how much of the gradient's running mean is kept at each step.
pub(super) const MEAN_DECAY: f32 = 0.9;
/// The paper's β₂: how much of the running mean of the gradient's square is kept at each step.
pub(super) const SQUARE_DECAY: f32 = 0.98;
pub(super) const EPSILON: f32 = 1e-8;

/// A tensor that is trained, with Adam's state for it.
pub(super) struct Parameter {
    pub name: String,
    pub value: Tensor<2>,
    pub moments: Moments,
    /// Multiplies the learning rate.
    rate_scale: f32,
}

/// Running means of the gradient and of its square.
pub(super) struct Moments {
    pub mean: Tensor<2>,
    pub square: Tensor<2>,
}

/// The factors of one step for one parameter.
#[derive(Clone, Copy)]
pub(super) struct Update {
    /// Clips the gradient.
    pub gradient_scale: f32,
    /// Corrects the running square for having started at zero.
    pub square_scale: f32,
    /// The learning rate, with the same correction for the running mean.
    pub rate: f32,
}

impl Parameter {
    pub fn new(name: String, value: Tensor<2>, rate_scale: f32) -> Self {
        let moments = Moments {
            mean: value.zeros_like(),
            square: value.zeros_like(),
        };
        Self {
            name,
            value,
            moments,
            rate_scale,
        }
    }

    /// How many numbers it has.
    pub fn size(&self) -> usize {
        let [rows, columns] = self.value.dims();
        rows * columns
    }

    /// One step of Adam: `value −= rate · mean / (√square + ε)`, with both running means corrected
    /// for having started at zero. `step` counts from 1.
    pub fn update(
        &mut self,
        gradient: Tensor<2>,
        gradient_scale: f32,
        rate: f32,
        step: u32,
        device: &Device,
    ) {
        // Both means start at zero, and are too small by these factors.
        let mean_share = 1.0 - MEAN_DECAY.powf(step as f32);
        let square_share = 1.0 - SQUARE_DECAY.powf(step as f32);
        let update = Update {
            gradient_scale,
            square_scale: square_share.recip(),
            rate: rate * self.rate_scale / mean_share,
        };
        if device.is_cpu() {
            cpu::adam::update(&mut self.value, &mut self.moments, &gradient, update);
        } else {
            #[cfg(feature = "gpu")]
            super::gpu::update(&mut self.value, &mut self.moments, &gradient, update);
        }
    }
}

#[cfg(test)]
impl Update {
    /// The update in plain Burn operations.
    pub fn apply_plainly(self, value: &mut Tensor<2>, moments: &mut Moments, gradient: Tensor<2>) {
        let Moments { mean, square } = moments;
        let gradient = gradient * self.gradient_scale;
        square.inplace(|square| {
            square * SQUARE_DECAY + gradient.clone() * gradient.clone() * (1.0 - SQUARE_DECAY)
        });
        mean.inplace(|mean| mean * MEAN_DECAY + gradient * (1.0 - MEAN_DECAY));
        let spread = (square.clone() * self.square_scale).sqrt() + EPSILON;
        let direction = mean.clone() / spread;
        value.inplace(|value| value - direction * self.rate);
    }
}
