//! Dropout, for training.

use std::sync::{Arc, Mutex};

use burn::tensor::{Distribution, Tensor};
use rand_chacha::ChaCha8Rng;

use crate::device::Device;

/// Does nothing by default. On the CPU, masks follow from the generator given to [`Self::new`]
/// alone, so that a run is the same after a restart. A GPU draws its masks with Burn's generator,
/// which spares copying them there.
#[derive(Clone, Default)]
pub struct Dropout {
    active: Option<Active>,
}

#[derive(Clone)]
struct Active {
    rate: f32,
    /// Clones share it, so that no two of them draw the same mask.
    #[cfg_attr(not(feature = "cpu"), expect(dead_code))]
    rng: Arc<Mutex<ChaCha8Rng>>,
    device: Device,
}

/// One draw of which values to drop, on the CPU.
#[cfg(feature = "cpu")]
#[derive(Clone, Copy)]
pub struct Mask {
    pub rate: f32,
    /// Seeds the hash that decides whether each value is dropped.
    pub key: u64,
}

impl Dropout {
    pub fn new(rate: f32, rng: ChaCha8Rng, device: &Device) -> Self {
        let active = (rate > 0.0).then(|| Active {
            rate,
            rng: Arc::new(Mutex::new(rng)),
            device: device.clone(),
        });
        Self { active }
    }

    #[cfg(feature = "gpu")]
    pub(super) fn draw_factors<const D: usize>(&self, shape: [usize; D]) -> Option<Tensor<D>> {
        self.active.as_ref().map(|active| active.factors(shape))
    }

    pub(super) fn is_active(&self) -> bool {
        self.active.is_some()
    }

    #[cfg(feature = "cpu")]
    pub(super) fn draw_mask(&self) -> Option<Mask> {
        self.active.as_ref().map(Active::draw_mask)
    }

    pub(super) fn apply<const D: usize>(&self, states: Tensor<D>) -> Tensor<D> {
        let Some(active) = &self.active else {
            return states;
        };
        #[cfg(feature = "cpu")]
        if active.device.is_cpu() {
            return super::cpu::drop_out(&states, active.draw_mask());
        }
        let factors = active.factors(states.dims());
        states * factors
    }
}

impl Active {
    /// What a GPU multiplies each value by.
    fn factors<const D: usize>(&self, shape: [usize; D]) -> Tensor<D> {
        let kept_share = f64::from(1.0 - self.rate);
        let distribution = Distribution::Bernoulli(kept_share);
        Tensor::random(shape, distribution, &self.device.burn) / kept_share
    }

    #[cfg(feature = "cpu")]
    fn draw_mask(&self) -> Mask {
        let mut rng = self.rng.lock().expect("drawing does not panic");
        Mask {
            rate: self.rate,
            key: rand::RngCore::next_u64(&mut *rng),
        }
    }
}
