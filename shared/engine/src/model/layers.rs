//! The parts of a layer that treat each position alone. States are `[batch, length, width]`.

use burn::tensor::{Tensor, activation, module::layer_norm};
use doctora_core::error::{Error, Result};

use super::{Matrix, dropout::Dropout};

#[derive(Clone)]
pub(super) struct Projection {
    pub weight: Matrix,
    /// `[1, outputs]`
    pub bias: Option<Matrix>,
}

/// What a projection reads: states, after a norm if one is still due.
pub(super) struct Inputs<'a> {
    pub states: Tensor<3>,
    pub norm: Option<&'a Norm>,
}

impl From<Tensor<3>> for Inputs<'_> {
    fn from(states: Tensor<3>) -> Self {
        Self { states, norm: None }
    }
}

/// Steps that a GPU can do in the same dispatch as a projection, in their order.
#[derive(Default)]
pub(super) struct After {
    /// Multiplies the outputs, but not the bias.
    pub scale: Option<f32>,
    pub has_relu: bool,
    /// It is added to the outputs. The inputs must not have a norm due.
    pub residual: Option<Tensor<3>>,
}

impl Projection {
    pub fn forward(&self, inputs: &Inputs) -> Tensor<3> {
        self.forward_with(inputs, After::default())
    }

    pub fn forward_with(&self, inputs: &Inputs, after: After) -> Tensor<3> {
        #[cfg(feature = "gpu")]
        if let Some(outputs) = self.forward_fused(inputs, &after) {
            return outputs;
        }
        let mut states = inputs.states.clone();
        if let Some(norm) = inputs.norm {
            states = norm.forward(states);
        }
        if let Some(scale) = after.scale {
            states = states * scale;
        }
        let mut outputs = self.weight.project(states, self.bias.as_ref());
        if after.has_relu {
            outputs = activation::relu(outputs);
        }
        match after.residual {
            Some(residual) => outputs + residual,
            None => outputs,
        }
    }
}

/// Layer normalisation; without a bias, its root-mean-square form. Both vectors are `[1, width]`.
#[derive(Clone)]
pub(super) struct Norm {
    pub gain: Matrix,
    pub bias: Option<Matrix>,
    pub epsilon: f32,
}

impl Norm {
    /// `states` after this norm. Where a GPU's projections can do it in passing, it is left due.
    pub fn before_projections(&self, states: Tensor<3>) -> Inputs<'_> {
        #[cfg(feature = "gpu")]
        if !self.gain.device.is_cpu() && self.bias.is_none() && super::gpu::has_few_rows(&states) {
            let norm = Some(self);
            return Inputs { states, norm };
        }
        self.forward(states).into()
    }

    pub fn forward(&self, states: Tensor<3>) -> Tensor<3> {
        let gain = self.gain.values();
        let bias = self.bias.as_ref().map(Matrix::values);
        #[cfg(feature = "cpu")]
        if self.gain.device.is_cpu() {
            return super::cpu::normalize(&states, &gain, bias.as_ref(), self.epsilon);
        }
        #[cfg(feature = "gpu")]
        if let Some(normalized) = super::gpu::normalize(&states, &gain, bias.as_ref(), self.epsilon)
        {
            return normalized;
        }
        normalize(states, gain, bias, self.epsilon)
    }
}

/// [`Norm`] in plain Burn operations.
pub(super) fn normalize(
    states: Tensor<3>,
    gain: Tensor<2>,
    bias: Option<Tensor<2>>,
    epsilon: f32,
) -> Tensor<3> {
    if let Some(bias) = bias {
        let gain = gain.flatten(0, 1);
        let bias = bias.flatten(0, 1);
        return layer_norm(states, gain, Some(bias), epsilon.into());
    }
    let mean_square = (states.clone() * states.clone()).mean_dim(2);
    let root_mean_square = (mean_square + epsilon).sqrt();
    states / root_mean_square * gain.unsqueeze()
}

#[derive(Clone, Copy)]
pub(super) enum NormPlace {
    /// On the sublayer's input.
    Before,
    /// On the sum of its input and output.
    After,
}

/// A sublayer with its normalisation and residual connection.
#[derive(Clone)]
pub(super) struct Residual<Sublayer> {
    pub norm: Norm,
    pub place: NormPlace,
    pub sublayer: Sublayer,
}

/// Attention, or a feed-forward network. Both end with a projection.
pub(super) trait EndsInProjection {
    fn output(&self) -> &Projection;
}

impl<Sublayer: EndsInProjection> Residual<Sublayer> {
    /// `run` applies the sublayer to its input, all but the last projection.
    pub fn forward(
        &self,
        states: Tensor<3>,
        dropout: &Dropout,
        run: impl FnOnce(&Sublayer, &Inputs) -> Tensor<3>,
    ) -> Tensor<3> {
        let inputs = match self.place {
            NormPlace::Before => self.norm.before_projections(states.clone()),
            NormPlace::After => states.clone().into(),
        };
        let inner = run(&self.sublayer, &inputs).into();
        let output = self.sublayer.output();
        let sum = if dropout.is_active() {
            dropout.apply(output.forward(&inner)) + states
        } else {
            let after = After {
                residual: Some(states),
                ..After::default()
            };
            output.forward_with(&inner, after)
        };
        match self.place {
            NormPlace::Before => sum,
            NormPlace::After => self.norm.forward(sum),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Activation {
    Relu,
    Gelu,
    /// GELU by its tanh approximation.
    GeluTanh,
    Silu,
}

impl Activation {
    /// By its name in `transformers`.
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "relu" => Ok(Self::Relu),
            "gelu" => Ok(Self::Gelu),
            "gelu_new" => Ok(Self::GeluTanh),
            "silu" | "swish" => Ok(Self::Silu),
            _ => Err(Error::Config(format!(
                "the activation {name:?} is not supported"
            ))),
        }
    }

    /// The activation of a projection's outputs.
    fn of(self, projection: &Projection, inputs: &Inputs) -> Tensor<3> {
        let after = After {
            has_relu: matches!(self, Self::Relu),
            ..After::default()
        };
        let outputs = projection.forward_with(inputs, after);
        match self {
            Self::Relu => outputs,
            Self::Gelu => activation::gelu(outputs),
            Self::GeluTanh => activation::gelu_approximate(outputs),
            Self::Silu => activation::silu(outputs),
        }
    }
}

#[derive(Clone)]
pub(super) struct FeedForward {
    pub input: Projection,
    /// In a gated network, the linear branch that the activation multiplies.
    pub gated: Option<Projection>,
    pub output: Projection,
    pub activation: Activation,
}

impl FeedForward {
    /// The states of the wide inner layer.
    pub fn widen(&self, inputs: &Inputs) -> Tensor<3> {
        let inner = self.activation.of(&self.input, inputs);
        match &self.gated {
            Some(gated) => inner * gated.forward(inputs),
            None => inner,
        }
    }
}

impl EndsInProjection for FeedForward {
    fn output(&self) -> &Projection {
        &self.output
    }
}
