//! Records one of Doctora's own kernels as a step of Burn's backward pass, on the CPU or a GPU.

use std::fmt;

use burn::backend::{
    Autodiff, AutodiffBackend, Backend,
    autodiff::{
        checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
        grads::Gradients,
        ops::{Backward, Ops, OpsKind},
    },
    tensor::FloatTensor,
};

/// A tensor of which Burn knows how it was computed.
pub type Recorded<B> = FloatTensor<Autodiff<B>>;

/// From the gradient of a kernel's output, and whether each input wants one, the inputs' gradients.
type Rule<B, const N: usize> =
    dyn Fn(FloatTensor<B>, [bool; N]) -> [Option<FloatTensor<B>>; N] + Send + Sync;

struct Step<B: Backend, const N: usize> {
    rule: Box<Rule<B, N>>,
}

impl<B: Backend, const N: usize> fmt::Debug for Step<B, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a kernel of Doctora's")
    }
}

impl<B: Backend, const N: usize> Backward<B, N> for Step<B, N> {
    type State = ();

    fn backward(self, step: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let to_output = gradients.consume::<B>(&step.node);
        let wanted = step.parents.each_ref().map(Option::is_some);
        let to_inputs = (self.rule)(to_output, wanted);
        for (parent, to_input) in step.parents.into_iter().zip(to_inputs) {
            if let Some(parent) = parent
                && let Some(to_input) = to_input
            {
                gradients.register::<B>(parent.id, to_input);
            }
        }
    }
}

/// `output` as the result of `inputs`, of which those that are `None` get no gradient.
pub fn record<B: Backend, const N: usize>(
    inputs: [Option<Recorded<B>>; N],
    output: FloatTensor<B>,
    rule: Box<Rule<B, N>>,
) -> Recorded<B> {
    let nodes = inputs.map(|input| match input {
        Some(recorded) => recorded.node(),
        // Burn wants a node for every input, and any that needs no gradient will do.
        None => Autodiff::<B>::from_inner(output.clone()).node(),
    });
    let step = Step::<B, N> { rule };
    let prepared = step.prepare::<NoCheckpointing>(nodes).compute_bound();
    match prepared.stateful() {
        OpsKind::Tracked(tracked) => tracked.finish((), output),
        OpsKind::UnTracked(untracked) => untracked.finish(output),
    }
}
