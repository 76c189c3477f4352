//! Joins a kernel on a GPU's buffers to Burn's tensors, and to its automatic differentiation. A
//! tensor is *recorded* if Burn keeps track of how it was computed, for a backward pass.

use burn::{
    backend::Wgpu,
    tensor::{DType, Int, Shape, Tensor},
};
use burn_cubecl::{
    kernel::into_contiguous, ops::numeric::empty_device_contiguous_dtype, tensor::CubeTensor,
};
use cubecl::{
    client::Client,
    prelude::{BufferArg, Const, CubeCount, CubeDim, Vector},
};

#[cfg(feature = "autodiff")]
use crate::model::recording::{Recorded, record};

/// The most units that WebGPU promises in a cube.
pub const UNITS: usize = 256;
/// The most cubes that WebGPU promises along one axis of a dispatch.
pub(super) const MAX_CUBES: usize = 65_535;
const ON_GPU: &str = "these kernels get a GPU's tensors";

/// Four neighbouring floats, which a GPU reads at once.
pub(super) type Four = Vector<f32, Const<4>>;

/// A tensor's values in row-major order. Clones share them.
#[derive(Clone)]
pub struct Buffer(CubeTensor);

impl Buffer {
    /// The values are copied only if they are stored in another order.
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Self {
        Self(into_contiguous(as_stored(tensor)))
    }

    pub(super) fn of_integers<const D: usize>(tensor: &Tensor<D, Int>) -> Self {
        let stored = tensor.clone().try_into_primitive::<Wgpu>().expect(ON_GPU);
        Self(into_contiguous(stored))
    }

    /// Room for floats, on the same GPU.
    pub fn empty(&self, shape: impl Into<Shape>) -> Self {
        let CubeTensor { client, device, .. } = self.0.clone();
        let empty = empty_device_contiguous_dtype(client, device, shape.into(), DType::F32);
        Self(empty)
    }

    /// The same values in another shape.
    pub(super) fn reshaped(&self, shape: Shape) -> Self {
        let CubeTensor {
            client,
            device,
            handle,
            dtype,
            ..
        } = self.0.clone();
        Self(CubeTensor::new_contiguous(
            client, device, shape, handle, dtype,
        ))
    }

    pub fn shape(&self) -> Shape {
        self.0.meta.shape().clone()
    }

    /// How many values it has.
    pub fn size(&self) -> usize {
        self.0.meta.num_elements()
    }

    pub fn client(&self) -> &Client {
        &self.0.client
    }

    pub fn arg(&self) -> BufferArg {
        self.0.clone().into_buffer_arg()
    }

    pub fn tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_primitive::<Wgpu>(self.0)
    }
}

/// A tensor as it lies in memory, in whatever order.
pub(super) fn as_stored<const D: usize>(tensor: &Tensor<D>) -> CubeTensor {
    #[cfg(feature = "autodiff")]
    if let Some(recorded) = Source::of(tensor).0 {
        return recorded.primitive().clone();
    }
    tensor.clone().try_into_primitive::<Wgpu>().expect(ON_GPU)
}

/// Cubes of [`UNITS`] units that have a unit for each of `count` items, and perhaps some to spare.
pub fn cubes_for(count: usize) -> CubeCount {
    let cubes = count.div_ceil(UNITS).max(1);
    let layers = cubes.div_ceil(MAX_CUBES);
    CubeCount::Static(cubes.div_ceil(layers) as u32, layers as u32, 1)
}

pub fn full_cube() -> CubeDim {
    CubeDim::new_1d(UNITS as u32)
}

/// Where the gradient of a kernel's input goes, if the input is recorded.
#[derive(Default)]
pub(super) struct Source(#[cfg(feature = "autodiff")] Option<Recorded<Wgpu>>);

#[cfg(feature = "autodiff")]
impl Source {
    pub fn of<const D: usize>(tensor: &Tensor<D>) -> Self {
        if !tensor.is_autodiff() {
            return Self::default();
        }
        let recorded = tensor
            .clone()
            .try_into_primitive::<burn::backend::Autodiff<Wgpu>>();
        Self(Some(recorded.expect(ON_GPU)))
    }

    pub fn is_recorded(&self) -> bool {
        self.0.is_some()
    }
}

#[cfg(not(feature = "autodiff"))]
impl Source {
    pub fn of<const D: usize>(_: &Tensor<D>) -> Self {
        Self::default()
    }

    pub fn is_recorded(&self) -> bool {
        false
    }
}

pub(super) fn is_recorded<const D: usize>(tensor: &Tensor<D>) -> bool {
    Source::of(tensor).is_recorded()
}

/// A kernel's `output` as a tensor, which is recorded if one of `sources` is. `backward` takes the
/// output's gradient, and gives that of each input that wants one.
#[cfg_attr(not(feature = "autodiff"), expect(unused_variables))]
pub(super) fn finish<const N: usize, const D: usize>(
    sources: [Source; N],
    output: Buffer,
    backward: impl Fn(Buffer, [bool; N]) -> [Option<Buffer>; N] + Send + Sync + 'static,
) -> Tensor<D> {
    #[cfg(feature = "autodiff")]
    if sources.iter().any(Source::is_recorded) {
        let rule = move |gradient, wanted| {
            let gradients = backward(Buffer(into_contiguous(gradient)), wanted);
            gradients.map(|gradient| gradient.map(|buffer| buffer.0))
        };
        let recorded = record::<Wgpu, N>(sources.map(|source| source.0), output.0, Box::new(rule));
        return Tensor::from_primitive::<burn::backend::Autodiff<Wgpu>>(recorded);
    }
    output.tensor()
}
