//! Elastic weight consolidation (Kirkpatrick et al. 2017): a weight is held near its value in the
//! *parent*, the model that training started from, as firmly as the parent's predictions depend on
//! it. That firmness is the weight's *stiffness*, and an *anchor* holds it with the starting value.

use burn::tensor::Tensor;
use doctora_core::error::Result;
use doctora_engine::{Device, model::ProductType};

use super::{Example, Learner, Settings, gradients::Gradients, plan::Place, scalar, target_tokens};

/// The penalty on one weight is half the sum of `stiffness · change²`.
pub(super) struct Anchor {
    pub place: Place,
    pub start: Tensor<2>,
    pub stiffness: Tensor<2>,
}

impl Anchor {
    /// How far the weight is from its start. `values` are those of all the parameters.
    fn change(&self, values: &[Tensor<2>], device: &Device) -> Tensor<2> {
        match self.place {
            Place::Whole(index) => values[index].clone() - self.start.clone(),
            Place::Adapter { up, down } => {
                device.multiply(values[up].clone(), values[down].clone())
            }
        }
    }
}

impl Learner {
    /// Turns the penalty on for all later steps. Each number's stiffness is `weight` times its
    /// Fisher information on `batches`: the mean, over target tokens, of its squared gradient. At a
    /// `weight` of 1, the penalty estimates how far the predictions on such text have drifted.
    pub fn consolidate(
        &mut self,
        batches: &[Vec<&Example>],
        weight: f32,
        mut on_batch: impl FnMut(),
    ) -> Result<()> {
        let settings = Settings {
            rank: None,
            dropout: 0.0,
            label_smoothing: 0.0,
            ..self.settings.clone()
        };
        // The penalty on an adapter needs the stiffness of the weight that it changes, so the
        // gradients come from a second learner that has whole weights in place of adapters.
        let whole = Self::new(&self.start, None, settings)?;
        let mut stiffnesses: Vec<_> = whole.values().iter().map(Tensor::zeros_like).collect();
        for batch in batches.chunks(1) {
            // Tokens' gradients nearly cancel, so the square of their sum is about the sum of their
            // squares. `gradients` gives their mean, whose square times the number of tokens is
            // therefore about their mean square.
            let factor = weight * target_tokens(batch) as f32 / batches.len() as f32;
            let gradients = whole.gradients(batch, ProductType::F32)?;
            for (stiffness, gradient) in stiffnesses.iter_mut().zip(gradients.tensors) {
                stiffness.inplace(|sum| sum + gradient.clone() * gradient * factor);
            }
            on_batch();
        }

        self.anchors.clear();
        for (parameter, stiffness) in whole.parameters.into_iter().zip(stiffnesses) {
            if let Some(place) = self.plan.place_of(&parameter.name) {
                self.anchors.push(Anchor {
                    place,
                    start: parameter.value,
                    stiffness,
                });
            }
        }
        Ok(())
    }

    /// Adds every anchor's penalty to the loss, and the penalty's gradient to the parameters'.
    pub(super) fn add_penalty(&self, gradients: &mut Gradients) -> Result<()> {
        if self.anchors.is_empty() {
            return Ok(());
        }
        let values = self.values();
        let device = self.start.device();
        let mut doubled_penalties = Vec::new();
        for anchor in &self.anchors {
            let change = anchor.change(&values, device);
            // This is the penalty's gradient with respect to the change.
            let pull = change.clone() * anchor.stiffness.clone();
            doubled_penalties.push((change * pull.clone()).sum());
            match anchor.place {
                Place::Whole(index) => gradients.add_to(index, pull),
                Place::Adapter { up, down } => {
                    let to_up = device.multiply(pull.clone(), values[down].clone().transpose());
                    let to_down = device.multiply(values[up].clone().transpose(), pull);
                    gradients.add_to(up, to_up);
                    gradients.add_to(down, to_down);
                }
            }
        }
        gradients.loss += scalar(Tensor::cat(doubled_penalties, 0).sum())? / 2.0;
        Ok(())
    }
}
