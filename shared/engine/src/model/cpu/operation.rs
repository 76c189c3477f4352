//! Joins a kernel on slices to Burn's tensors, and to its automatic differentiation. A tensor is
//! *recorded* if Burn keeps track of how it was computed, for a backward pass.

use burn::{
    backend::{Flex, tensor::FloatTensor},
    tensor::{Shape, Tensor, TensorData},
};

#[cfg(feature = "autodiff")]
use crate::model::recording::{self, Recorded};

#[cfg(feature = "autodiff")]
type Recorder = burn::backend::Autodiff<Flex>;
/// A tensor in main memory.
type Stored = FloatTensor<Flex>;

/// A function of `N` tensors. An absent input is an empty slice.
pub trait Operation<const N: usize>: Send + Sync + 'static {
    /// The output's values. `is_recorded` says that a backward pass may follow, so that the
    /// operation should keep what `backward` needs.
    fn forward(&mut self, inputs: [&[f32]; N], is_recorded: bool) -> Vec<f32>;

    /// The gradient of each input from that of the output. One that is not `wanted` may be empty.
    fn backward(&self, inputs: [&[f32]; N], gradient: &[f32], wanted: [bool; N]) -> [Vec<f32>; N];
}

pub enum Input {
    Absent,
    Constant(Stored),
    #[cfg(feature = "autodiff")]
    Recorded(Recorded<Flex>),
}

impl<const D: usize> From<&Tensor<D>> for Input {
    fn from(tensor: &Tensor<D>) -> Self {
        const ON_CPU: &str = "fast paths get CPU tensors";
        #[cfg(feature = "autodiff")]
        if tensor.is_autodiff() {
            let recorded = tensor.clone().try_into_primitive::<Recorder>();
            return Self::Recorded(recorded.expect(ON_CPU));
        }
        let stored = tensor.clone().try_into_primitive::<Flex>();
        Self::Constant(stored.expect(ON_CPU))
    }
}

impl<const D: usize> From<Option<&Tensor<D>>> for Input {
    fn from(tensor: Option<&Tensor<D>>) -> Self {
        tensor.map_or(Self::Absent, Self::from)
    }
}

impl Input {
    /// The values in row-major order. They are copied only if they are stored in another order.
    fn values(&self) -> Option<Stored> {
        match self {
            Self::Absent => None,
            Self::Constant(stored) => Some(stored.to_contiguous()),
            #[cfg(feature = "autodiff")]
            Self::Recorded(recorded) => Some(recorded.primitive().to_contiguous()),
        }
    }
}

fn slice(stored: &Option<Stored>) -> &[f32] {
    match stored {
        Some(stored) => stored.as_slice().expect("a contiguous tensor is a slice"),
        None => &[],
    }
}

fn store(values: Vec<f32>, shape: impl Into<Shape>) -> Stored {
    Stored::from_data(TensorData::new(values, shape))
}

/// Runs `operation`, whose output has this `shape`. If an input is recorded for the backward pass,
/// so is the output.
pub fn apply<const N: usize, const D: usize>(
    mut operation: impl Operation<N>,
    inputs: [Input; N],
    shape: [usize; D],
) -> Tensor<D> {
    let values = inputs.each_ref().map(Input::values);
    let slices = values.each_ref().map(slice);
    #[cfg(feature = "autodiff")]
    if inputs
        .iter()
        .any(|input| matches!(input, Input::Recorded(_)))
    {
        let output = store(operation.forward(slices, true), shape);
        return record(operation, inputs, values, output);
    }
    let output = store(operation.forward(slices, false), shape);
    Tensor::from_primitive::<Flex>(output)
}

/// `output` as the recorded result of `operation`. `values` are those of `inputs`.
#[cfg(feature = "autodiff")]
fn record<const N: usize, const D: usize>(
    operation: impl Operation<N>,
    inputs: [Input; N],
    values: [Option<Stored>; N],
    output: Stored,
) -> Tensor<D> {
    use burn::backend::TensorMetadata;

    let rule = move |gradient: Stored, wanted: [bool; N]| {
        let gradient = Some(gradient.to_contiguous());
        let mut found = operation.backward(values.each_ref().map(slice), slice(&gradient), wanted);
        std::array::from_fn(|index| {
            let input = values[index].as_ref().filter(|_| wanted[index])?;
            Some(store(std::mem::take(&mut found[index]), input.shape()))
        })
    };
    let recorded = inputs.map(|input| match input {
        Input::Recorded(recorded) => Some(recorded),
        _ => None,
    });
    let output = recording::record::<Flex, N>(recorded, output, Box::new(rule));
    Tensor::from_primitive::<Recorder>(output)
}

/// Lends a tensor's values.
pub fn read<const D: usize, T>(tensor: &Tensor<D>, work: impl FnOnce(&[f32]) -> T) -> T {
    let values = Input::from(tensor).values();
    work(slice(&values))
}

/// Lends a tensor's values to be changed, with no copy unless they are shared.
pub fn change<const D: usize>(tensor: &mut Tensor<D>, work: impl FnOnce(&mut [f32])) {
    tensor.inplace(|tensor| {
        let mut stored = tensor
            .try_into_primitive::<Flex>()
            .expect("it is a constant on the CPU");
        // Assigning drops the first handle, which would otherwise count as sharing the values.
        stored = stored.to_contiguous();
        work(stored.storage_mut());
        Tensor::from_primitive::<Flex>(stored)
    });
}
