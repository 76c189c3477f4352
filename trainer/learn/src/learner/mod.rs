//! [`Learner`]: a model in training, with the same forward pass as inference.
//!
//! Training goes on from a *parent* system. Its *parameters* are the tensors that change: whole
//! weights, or *adapters*, pairs of thin matrices whose product is added to a weight. The *plan*
//! says which weight gets which. With the setting `reading`, a *probe*, a small classifier on the
//! encoder's states, is trained too, and teaches the encoder whose gender a source states.

mod adam;
pub(crate) mod byte_pairs;
mod checkpoint;
mod consolidation;
mod cpu;
mod examples;
#[cfg(feature = "gpu")]
mod gpu;
mod gradients;
mod head;
mod loss;
mod patches;
mod plan;
mod reading;
mod scratch;
mod settings;
#[cfg(test)]
mod tests;
pub mod vocabulary;

use burn::tensor::Tensor;
use doctora_core::{
    Patch,
    error::{Error, Result},
    patch::vocabulary::Vocabulary,
    weights::is_worth_quantizing,
};
use doctora_engine::{
    Translator,
    device::read,
    model::{ProductType, Transformer},
    workers::Workers,
};
use rayon::prelude::*;

use self::{
    adam::Parameter,
    consolidation::Anchor,
    loss::Objective,
    plan::{Place, Plan, Planned},
};
pub use self::{
    examples::{Example, ExampleMaker, target_tokens},
    scratch::{Architecture, NewModel},
    settings::{Precision, Settings},
};

/// Each worker holds a whole gradient, and more of them would leave each too few tokens for
/// efficient products.
const MAX_CPU_WORKERS: usize = 4;

/// A model in training.
pub struct Learner {
    /// The hash of the parent's weights, which the resulting patch names as those that it fits.
    parent_lineage: String,
    /// The parent, with `vocabulary` applied.
    start: Translator,
    vocabulary: Option<Vocabulary>,
    /// A copy of `start`'s model on each device.
    replicas: Vec<Transformer>,
    workers: Workers,
    settings: Settings,
    plan: Plan,
    /// The plan's parameters, and after them the probe or the head, if there is one.
    parameters: Vec<Parameter>,
    /// The penalties that hold weights near the parent's. There are none until
    /// [`Self::consolidate`] is called.
    anchors: Vec<Anchor>,
    product_type: ProductType,
    steps: u32,
}

impl Learner {
    /// Starts from `parent`, with any `change` of vocabulary applied. That patch comes from
    /// [`vocabulary`], or from an earlier training that changed the vocabulary.
    pub fn new(parent: &Translator, mut change: Option<Patch>, settings: Settings) -> Result<Self> {
        let mut start = parent.clone();
        let mut adapters = Vec::new();
        let mut new_weights = Vec::new();
        if let Some(change) = &mut change {
            // The patch's adapters become the first values of the trained ones, below. Left in
            // `change`, they would act during the training and be missing from its result.
            adapters = std::mem::take(&mut change.adapters);
            start = parent.with_patch(change)?;
            for replacement in &change.replacements {
                new_weights.push(replacement.header.weight.as_str());
            }
        }
        start.takes_marks |= settings.marks;

        let Planned {
            plan,
            mut parameters,
        } = Planned::new(&start.model, &settings, &new_weights)?;
        if settings.reading {
            parameters.push(reading::new_probe(&start.model));
        }
        if settings.has_head {
            parameters.push(head::new_head(&start.model, settings.seed));
        }

        let device = start.device();
        let mut replicas = vec![start.model.clone()];
        for companion in device.companions() {
            replicas.push(start.model.copied_to(&companion));
        }
        let workers = if device.is_cpu() {
            Workers::on_cores(MAX_CPU_WORKERS)
        } else {
            Workers::new(replicas.len())
        };
        let product_type = settings.precision.product_type(device);

        let mut learner = Self {
            parent_lineage: parent.lineage.clone(),
            start,
            vocabulary: change.and_then(|change| change.vocabulary),
            replicas,
            workers,
            settings,
            plan,
            parameters,
            anchors: Vec::new(),
            product_type,
            steps: 0,
        };
        for adapter in &adapters {
            learner.take_adapter(adapter)?;
        }
        Ok(learner)
    }

    /// Updates so far.
    pub fn steps(&self) -> u32 {
        self.steps
    }

    /// How many numbers are trained.
    pub fn size(&self) -> usize {
        self.parameters.iter().map(Parameter::size).sum()
    }

    /// The type of the matrix products. It goes back to f32 once 16 bits have overflowed.
    pub fn precision(&self) -> String {
        self.product_type.to_string()
    }

    /// One update from the gradient of all `batches`. Returns their mean loss for a target token.
    ///
    /// If the loss or the gradient is not finite in 16 bits, the learner changes to f32 for good
    /// and tries again. After an error, the weights, Adam's state and the count of steps are as
    /// they were, but a change to f32 stays.
    pub fn step(&mut self, batches: &[Vec<&Example>], rate: f32) -> Result<f32> {
        let device = self.start.device();
        let step = self.steps + 1;
        let mut gradients = self.gradients(batches, self.product_type)?;
        self.add_penalty(&mut gradients)?;
        let length = gradients.length(device)?;
        if !(gradients.loss + length).is_finite() {
            if self.product_type == ProductType::F32 {
                return Err(Error::Training(format!(
                    "the loss is not a number at step {step}; lower the rate"
                )));
            }
            // The 16 bits may have overflowed, so this step and all later ones are in f32.
            self.product_type = ProductType::F32;
            return self.step(batches, rate);
        }

        let gradient_scale = match self.settings.clip {
            Some(limit) => (limit / length).min(1.0),
            None => 1.0,
        };
        // A GPU's updates stay on one thread, and so in one queue.
        let least_per_thread = if device.is_cpu() { 1 } else { usize::MAX };
        self.parameters
            .par_iter_mut()
            .zip(gradients.tensors)
            .with_min_len(least_per_thread)
            .for_each(|(parameter, gradient)| {
                parameter.update(gradient, gradient_scale, rate, step, device);
            });
        self.steps = step;
        Ok(gradients.loss)
    }

    /// The mean loss for a target token, with no dropout or label smoothing.
    pub fn validate(&self, batches: &[Vec<&Example>]) -> Result<f32> {
        let model = self.translator().model;
        let values = self.values();
        let objective = Objective {
            smoothing: 0.0,
            ..self.objective(&self.start.model, &values)
        };
        let losses = self
            .workers
            .map(batches, |batch| scalar(objective.summed(&model, batch)));
        let total = losses.into_iter().sum::<Result<f32>>()?;
        Ok(total / target_tokens(batches) as f32)
    }

    /// The model with what it has learned so far.
    pub fn translator(&self) -> Translator {
        let mut translator = self.start.clone();
        translator.model = self.plan.fill(&self.start.model, &self.values_in_use());
        translator
    }

    /// The terms of the loss. `values` are the parameters' values, of which the probe's or the
    /// head's come last.
    fn objective<'a>(&self, parent: &'a Transformer, values: &'a [Tensor<2>]) -> Objective<'a> {
        let settings = &self.settings;
        Objective {
            smoothing: settings.label_smoothing,
            parent,
            drift: settings.drift,
            state_drift: settings.state_drift,
            probe: values.last().filter(|_| settings.reading),
            head: values.last().filter(|_| settings.has_head),
        }
    }

    /// The values as the model uses them. The gradient of a rounded value moves the exact one
    /// (Bengio et al. 2013).
    fn values_in_use(&self) -> Vec<Tensor<2>> {
        let mut values = self.values();
        let Some(steps) = self.settings.coarse_steps else {
            return values;
        };
        for weight in &self.plan.weights {
            if let Place::Whole(index) = weight.place
                && is_worth_quantizing(values[index].dims())
            {
                values[index].inplace(|value| coarsely_rounded(value, steps));
            }
        }
        values
    }

    fn values(&self) -> Vec<Tensor<2>> {
        self.parameters
            .iter()
            .map(|parameter| parameter.value.clone())
            .collect()
    }
}

/// As [`round_projection`](doctora_core::weights::coarse::round_projection), on any device.
fn coarsely_rounded(matrix: Tensor<2>, steps_per_size: f32) -> Tensor<2> {
    let sizes = (matrix.clone() * matrix.clone()).mean_dim(1).sqrt();
    let steps = (sizes / steps_per_size).clamp_min(f32::MIN_POSITIVE);
    (matrix / steps.clone()).round() * steps
}

/// Waits for a tensor's values, and copies them to the host.
fn host<const D: usize>(tensor: &Tensor<D>) -> Result<Vec<f32>> {
    pollster::block_on(read(tensor.clone()))
}

/// The value of a tensor that has only one.
fn scalar(tensor: Tensor<1>) -> Result<f32> {
    Ok(host(&tensor)?[0])
}
