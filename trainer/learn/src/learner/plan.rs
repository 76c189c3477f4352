//! Decides which weights are trained, and in what form. A weight is frozen, is trained *whole*, or
//! gets an *adapter*: two thin matrices, whose product `up · down` is added to it. The *parameters*
//! are the flat list of trained tensors, and the *plan* says which of them belong to which weight.
//! A tensor's *size* here is the root mean square of its values.

use std::collections::HashMap;

use burn::tensor::Tensor;
use doctora_core::{
    Part,
    error::{Error, Result},
    patch::vocabulary::TARGET_TABLE,
};
use doctora_engine::model::{LowRank, Matrix, Role, Transformer};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Settings, adam::Parameter, scalar};

/// A tensor counts as at least this large, so that a tensor of zeros still gets a learning rate
/// when rates are relative to size.
const LEAST_SIZE: f32 = 1e-3;

/// Where a trained weight is among the parameters, by their indices.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Whole(usize),
    Adapter { up: usize, down: usize },
}

pub(super) struct TrainedWeight {
    pub name: String,
    pub place: Place,
}

#[derive(Default)]
pub(super) struct Plan {
    /// In the model's order.
    pub weights: Vec<TrainedWeight>,
}

impl Plan {
    /// `None` for a weight that is not trained.
    pub fn place_of(&self, name: &str) -> Option<Place> {
        let weight = self.weights.iter().find(|weight| weight.name == name)?;
        Some(weight.place)
    }

    /// The model `start` with the parameters' `values` put in: whole weights are replaced, and
    /// adapters are added.
    pub fn fill(&self, start: &Transformer, values: &[Tensor<2>]) -> Transformer {
        let places: HashMap<&str, Place> = self
            .weights
            .iter()
            .map(|weight| (weight.name.as_str(), weight.place))
            .collect();
        let fill = |matrix: &mut Matrix| match places.get(matrix.name()) {
            Some(&Place::Whole(index)) => {
                *matrix = Matrix::dense(matrix.name(), values[index].clone(), &start.device);
            }
            Some(&Place::Adapter { up, down }) => matrix.add(LowRank {
                up: values[up].clone(),
                down: values[down].clone(),
            }),
            None => {}
        };
        let mut model = start.clone();
        for weight in model.parameters() {
            fill(weight.matrix);
            if let Some(added_rows) = weight.matrix.added_rows() {
                fill(added_rows);
            }
        }
        model
    }
}

/// A plan, with the first values of the parameters that it names.
#[derive(Default)]
pub(super) struct Planned {
    pub plan: Plan,
    pub parameters: Vec<Parameter>,
}

impl Planned {
    /// `new_weights` names the weights that a change of vocabulary made, which are always trained
    /// whole.
    pub fn new(model: &Transformer, settings: &Settings, new_weights: &[&str]) -> Result<Self> {
        let is_new = |matrix: &Matrix| new_weights.contains(&matrix.name());
        let mut planned = Self::default();
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        for weight in model.clone().parameters() {
            let part = weight.part;
            let is_free = !part.is_among(&settings.frozen);
            let is_whole = is_free && (settings.rank.is_none() || part.is_among(&settings.full));

            let mut matrix = weight.matrix;
            let has_new_rows = matrix.added_rows().is_some_and(|rows| is_new(rows));
            // The rows with which a decoder copies must stay the same as the encoder's.
            let has_copied_rows = model.copyable > 0 && matrix.name() == TARGET_TABLE;
            // The table's old rows stay as they are, so only its added rows are planned.
            if has_copied_rows || (has_new_rows && !is_whole) {
                matrix = matrix.added_rows().expect("it has them");
            }
            // A tied table comes several times.
            if planned.plan.place_of(matrix.name()).is_some() {
                continue;
            }

            let rates = Rates::of(part, settings);
            if is_whole || is_new(matrix) {
                planned.add_whole(matrix, rates)?;
            } else if let Some(rank) = settings.rank
                && is_free
                && weight.role == Role::Projection
            {
                planned.add_adapter(matrix, rank, rates, &mut rng)?;
            }
        }
        if planned.parameters.is_empty() {
            return Err(Error::Training("every part of the model is frozen".into()));
        }
        Ok(planned)
    }

    fn add_whole(&mut self, matrix: &Matrix, rates: Rates) -> Result<()> {
        let name = matrix.name().to_owned();
        let values = matrix.values();
        let size = typical_size(&values)?;
        let index = self.add_parameter(name.clone(), values, rates.scale(size));
        let place = Place::Whole(index);
        self.plan.weights.push(TrainedWeight { name, place });
        Ok(())
    }

    /// The adapter starts as no change: `up` is zeros, and `down` is random.
    fn add_adapter(
        &mut self,
        matrix: &Matrix,
        rank: usize,
        rates: Rates,
        rng: &mut ChaCha8Rng,
    ) -> Result<()> {
        let name = matrix.name().to_owned();
        let device = &matrix.device;
        let [outputs, inputs] = matrix.shape();
        let size = typical_size(&matrix.values())?;
        // With values of this size, `down`'s outputs are as large as its inputs.
        let down_size = (inputs as f32).sqrt().recip();
        // At this size of `up`, the adapter would be as large as the weight.
        let up_size = size * (inputs as f32 / rank as f32).sqrt();

        // Numbers that are uniform between −√3 and √3 have a variance of 1.
        let draws =
            (0..rank * inputs).map(|_| rng.random_range(-1.0..1.0) * 3f32.sqrt() * down_size);
        let up_values = Tensor::zeros([outputs, rank], &device.burn);
        let down_values = device.floats(draws.collect(), [rank, inputs]);
        let place = Place::Adapter {
            up: self.add_parameter(up_name(&name), up_values, rates.scale(up_size)),
            down: self.add_parameter(down_name(&name), down_values, rates.scale(down_size)),
        };
        self.plan.weights.push(TrainedWeight { name, place });
        Ok(())
    }

    /// Returns the new parameter's index.
    fn add_parameter(&mut self, name: String, values: Tensor<2>, rate_scale: f32) -> usize {
        self.parameters
            .push(Parameter::new(name, values, rate_scale));
        self.parameters.len() - 1
    }
}

/// How the learning rate is scaled in one part of the model.
#[derive(Clone, Copy)]
struct Rates {
    factor: f32,
    is_relative: bool,
}

impl Rates {
    fn of(part: Part, settings: &Settings) -> Self {
        let factor = match part {
            Part::Encoder => settings.encoder_rate,
            _ => 1.0,
        };
        Self {
            factor,
            is_relative: settings.relative_rates,
        }
    }

    /// What multiplies the learning rate of a tensor whose values are of this size.
    fn scale(self, size: f32) -> f32 {
        if self.is_relative {
            self.factor * size
        } else {
            self.factor
        }
    }
}

/// The root mean square of the values.
fn typical_size(values: &Tensor<2>) -> Result<f32> {
    let mean_square = scalar((values.clone() * values.clone()).mean())?;
    Ok(mean_square.sqrt().max(LEAST_SIZE))
}

/// The name of the parameter that is the `up` of a weight's adapter.
pub(super) fn up_name(weight: &str) -> String {
    format!("{weight}.up")
}

/// The name of the parameter that is the `down` of a weight's adapter.
pub(super) fn down_name(weight: &str) -> String {
    format!("{weight}.down")
}
