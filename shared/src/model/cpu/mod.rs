//! Fast paths for tensors in main memory. Each is tested against the plain Burn form that it
//! replaces, which a GPU uses.

mod attention;
mod int8_product;
mod simd;

use burn::{backend::Flex, tensor::Tensor};

use super::int8::Int8Matrix;
use crate::device::Device;

/// Lends a tensor's values in row-major order, without copying them if they are stored so.
fn with_values<const D: usize, T>(tensor: &Tensor<D>, work: impl FnOnce(&[f32]) -> T) -> T {
    let stored = tensor.clone().try_into_primitive::<Flex>().expect("fast paths get CPU tensors");
    work(stored.to_contiguous().as_slice().expect("a contiguous tensor is a slice"))
}

/// `inputs · weightsᵀ`: `[count, columns]` to `[count, rows]`.
pub(super) fn project(inputs: &Tensor<2>, weights: &Int8Matrix, device: &Device) -> Tensor<2> {
    let outputs = with_values(inputs, |inputs| int8_product::multiply(inputs, weights));
    device.floats(outputs, [inputs.dims()[0], weights.shape()[0]])
}

/// Fast paths record nothing for the backward pass.
pub(super) fn needs_gradients(queries: &Tensor<3>, memory: &super::attention::KeysValues, bias: &Tensor<4>) -> bool {
    [queries, &memory.keys, &memory.values].into_iter().any(Tensor::is_autodiff) || bias.is_autodiff()
}

/// See [`super::attention::attend`].
pub(super) fn attend(
    queries: &Tensor<3>,
    memory: &super::attention::KeysValues,
    bias: &Tensor<4>,
    heads: usize,
    device: &Device,
) -> Tensor<3> {
    let shape = attention::Shape { queries: queries.dims(), keys: memory.keys.dims()[1], bias: bias.dims(), heads };
    let outputs = with_values(queries, |queries| {
        with_values(&memory.keys, |keys| {
            with_values(&memory.values, |values| {
                with_values(bias, |bias| attention::attend(queries, keys, values, bias, &shape))
            })
        })
    });
    device.floats(outputs, shape.queries)
}
