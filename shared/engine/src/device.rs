//! Where a model runs: on the CPU or on a GPU. An *adapter* here is WebGPU's word for a GPU, and
//! has nothing to do with a patch's adapters.

use burn::tensor::{Int, Tensor, TensorData};
use doctora_core::error::{Error, Result};

#[cfg(feature = "gpu")]
use crate::model::gpu;

/// On a GPU, the length of a padded sequence is a multiple of this.
const GPU_LENGTH_STEP: usize = 4;

/// The CPU, or a GPU.
#[derive(Clone, Debug)]
pub struct Device {
    #[doc(hidden)]
    pub burn: burn::tensor::Device,
    adapter: Option<Adapter>,
}

#[derive(Clone, Debug)]
struct Adapter {
    name: String,
    is_emulated: bool,
    /// Further GPUs that share in training.
    companions: Vec<burn::tensor::Device>,
}

impl Device {
    #[cfg(feature = "cpu")]
    pub fn cpu() -> Self {
        Self {
            burn: burn::tensor::Device::flex(),
            adapter: None,
        }
    }

    /// Opens the preferred adapter, and checks that it computes correctly.
    #[cfg(feature = "gpu")]
    pub async fn gpu() -> Result<Self> {
        let (burn, setup) = burn::tensor::Device::wgpu_options()
            .init_with_setup_async()
            .await
            .map_err(|cause| Error::Device(cause.to_string()))?;
        let info = setup.adapter.get_info();
        let adapter = Adapter {
            is_emulated: info.device_type == burn::tensor::wgpu::wgpu::DeviceType::Cpu,
            name: info.name,
            companions: Vec::new(),
        };
        let device = Self {
            burn,
            adapter: Some(adapter),
        };
        device.check_arithmetic().await?;
        Ok(device)
    }

    /// A line about each adapter that wgpu finds, for a bug report.
    #[doc(hidden)]
    pub async fn adapters() -> Vec<String> {
        #[cfg(feature = "gpu")]
        {
            use burn::tensor::wgpu::wgpu::{Adapter, Backends, Instance};
            let describe = |adapter: &Adapter| {
                let info = adapter.get_info();
                format!(
                    "{} ({:?}, {:?}, driver {} {})",
                    info.name, info.device_type, info.backend, info.driver, info.driver_info
                )
            };
            let instance = Instance::default();
            let adapters = instance.enumerate_adapters(Backends::PRIMARY).await;
            adapters.iter().map(describe).collect()
        }
        #[cfg(not(feature = "gpu"))]
        Vec::new()
    }

    /// The first CUDA device, with the others as its companions in training.
    #[cfg(feature = "cuda")]
    pub async fn cuda() -> Result<Self> {
        let mut devices = burn::tensor::Device::enumerate(burn::tensor::DeviceType::Cuda)
            .into_vec()
            .into_iter();
        let burn = devices
            .next()
            .ok_or_else(|| Error::Device("CUDA finds no GPU".into()))?;
        let name = match devices.len() {
            0 => String::from("one GPU through CUDA"),
            others => format!("{} GPUs through CUDA", others + 1),
        };
        let adapter = Adapter {
            name,
            is_emulated: false,
            companions: devices.collect(),
        };
        let device = Self {
            burn,
            adapter: Some(adapter),
        };
        device.check_arithmetic().await?;
        Ok(device)
    }

    /// The further GPUs that share in training.
    #[doc(hidden)]
    pub fn companions(&self) -> Vec<Self> {
        let Some(adapter) = &self.adapter else {
            return Vec::new();
        };
        let companion = |burn: &burn::tensor::Device| Self {
            burn: burn.clone(),
            ..self.clone()
        };
        adapter.companions.iter().map(companion).collect()
    }

    /// Squares a small matrix and checks the result, since some drivers accept every shader and
    /// answer with wrong numbers.
    #[cfg(feature = "gpu")]
    async fn check_arithmetic(&self) -> Result<()> {
        const SIZE: usize = 32;
        const TOLERANCE: f32 = 1e-3;
        // The entries are small integers, whose products and sums are exact in any order.
        let entry = |row: usize, column: usize| ((3 * row + 5 * column) % 7) as f32 - 3.0;

        let entries = (0..SIZE * SIZE).map(|cell| entry(cell / SIZE, cell % SIZE));
        let matrix = self.floats(entries.collect(), [SIZE, SIZE]);
        let square = read(self.multiply(matrix.clone(), matrix)).await?;
        for (cell, found) in square.into_iter().enumerate() {
            let row = cell / SIZE;
            let column = cell % SIZE;
            let terms = (0..SIZE).map(|inner| entry(row, inner) * entry(inner, column));
            let expected: f32 = terms.sum();
            let is_right = (expected - found).abs() < TOLERANCE;
            if !is_right {
                return Err(Error::Device("it multiplies matrices wrongly".into()));
            }
        }
        Ok(())
    }

    pub fn is_cpu(&self) -> bool {
        self.adapter.is_none()
    }

    /// Whether this is a GPU emulated on the CPU, which is far slower than the CPU itself.
    pub fn is_emulated(&self) -> bool {
        self.adapter
            .as_ref()
            .is_some_and(|adapter| adapter.is_emulated)
    }

    /// The adapter's name; `None` on the CPU.
    pub fn adapter_name(&self) -> Option<&str> {
        self.adapter.as_ref().map(|adapter| adapter.name.as_str())
    }

    /// Rounds a sequence length up on a GPU, where Burn has a shader for each remainder by 4.
    #[doc(hidden)]
    pub fn padded_length(&self, length: usize) -> usize {
        if self.is_cpu() {
            length
        } else {
            length.next_multiple_of(GPU_LENGTH_STEP)
        }
    }

    #[doc(hidden)]
    pub fn floats<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Tensor::from_data(TensorData::new(values, shape), &self.burn)
    }

    #[doc(hidden)]
    pub fn indices(&self, indices: impl IntoIterator<Item = usize>) -> Tensor<1, Int> {
        let indices: Vec<i32> = indices.into_iter().map(|index| index as i32).collect();
        let shape = [indices.len()];
        Tensor::from_data(TensorData::new(indices, shape), &self.burn)
    }

    /// `left · right`. On a GPU, Burn's own product asks for more shared memory than some have.
    #[doc(hidden)]
    pub fn multiply(&self, left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
        #[cfg(feature = "gpu")]
        if !self.is_cpu() {
            return gpu::project(&left, gpu::Weights::Floats(&right.transpose()), None);
        }
        left.matmul(right)
    }

    /// These rows of `table`, which may repeat.
    #[doc(hidden)]
    pub fn select_rows(
        &self,
        table: Tensor<2>,
        rows: impl IntoIterator<Item = usize>,
    ) -> Tensor<2> {
        #[cfg(feature = "gpu")]
        if !self.is_cpu() {
            return gpu::select_rows(&table, rows.into_iter().collect(), self);
        }
        table.select(0, self.indices(rows))
    }
}

/// Copies a tensor to the host. WebGPU can only do that asynchronously.
pub async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    let data = tensor
        .into_data_async()
        .await
        .map_err(|cause| Error::Device(cause.to_string()))?;
    data.try_into_vec()
        .map_err(|cause| Error::Device(cause.to_string()))
}
