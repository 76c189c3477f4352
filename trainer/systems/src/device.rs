//! The hardware that a model runs on, as `--device` chooses it.

use std::{env, fs, path::Path, sync::LazyLock};

use anyhow::Result;
use doctora_core::Beam;
use doctora_engine::{Device, Rehearsal, Workload};
use doctora_files::say;

/// The share by which a GPU's numbers may differ from the CPU's, which rounds in other places.
pub const TOLERANCE: f32 = 0.005;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DeviceChoice {
    /// A real GPU if there is one that computes rightly, and otherwise the CPU
    Auto,
    Cpu,
    /// Whatever wgpu offers, even a GPU emulated in software
    Gpu,
    /// NVIDIA GPUs through CUDA; training uses all that are visible
    #[cfg(feature = "cuda")]
    Cuda,
}

impl DeviceChoice {
    pub fn open(self) -> Result<Device> {
        let device = match self {
            Self::Cpu => Device::cpu(),
            Self::Gpu => gpu()?,
            #[cfg(feature = "cuda")]
            Self::Cuda => pollster::block_on(Device::cuda())?,
            Self::Auto => REAL_GPU.clone().unwrap_or_else(Device::cpu),
        };
        if let Some(name) = device.adapter_name() {
            if device.is_emulated() {
                say!("Running on {name}, a GPU emulated in software");
            } else {
                say!("Running on {name}");
            }
        }
        Ok(device)
    }
}

static REAL_GPU: LazyLock<Option<Device>> = LazyLock::new(real_gpu);

/// A GPU that is not emulated in software and that gives the CPU's numbers, if there is one.
fn real_gpu() -> Option<Device> {
    // Asking wgpu loads every installed driver, which for Mesa's costs over 100 MB.
    if lacks_gpu_hardware() {
        return None;
    }
    let device = gpu().ok().filter(|device| !device.is_emulated())?;
    let fault = match translation_error(&device) {
        Ok(error) if error < TOLERANCE => return Some(device),
        Ok(_) => "its numbers are wrong".into(),
        Err(error) => error.to_string(),
    };
    let name = describe(&device);
    say!("warning: the CPU is used in place of {name}: {fault}; see `doctora devices --test`");
    None
}

/// How far a GPU's logits are from the CPU's, as a share of their size.
pub fn translation_error(gpu: &Device) -> Result<f32> {
    let reference = Rehearsal::new(Rehearsal::SMALL_CONFIG.as_bytes(), &Device::cpu())?;
    let rehearsal = Rehearsal::new(Rehearsal::SMALL_CONFIG.as_bytes(), gpu)?;
    let mut largest = 0.0f32;
    // One sentence and a batch go through different kernels.
    for sentences in [1, 11] {
        let work = Workload {
            sentences,
            source_length: 20,
            target_length: 4,
            beam: Beam::GREEDY,
        };
        largest = largest.max(pollster::block_on(
            rehearsal.error_against(&reference, work),
        )?);
    }
    Ok(largest)
}

/// Only Linux can tell without loading a driver. Elsewhere, this is false.
fn lacks_gpu_hardware() -> bool {
    // These are the files of the kernel's own drivers, and of those of NVIDIA, WSL and Arm.
    const DEVICE_FILES: [&str; 4] = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0"];
    cfg!(target_os = "linux") && !DEVICE_FILES.iter().any(|file| Path::new(file).exists())
}

#[cfg(feature = "gpu")]
fn gpu() -> Result<Device> {
    // Burn opens a GPU only once in a process.
    static GPU: LazyLock<Result<Device, doctora_core::Error>> =
        LazyLock::new(|| pollster::block_on(Device::gpu()));
    let opened = GPU.as_ref().cloned();
    opened.map_err(|cause| anyhow::anyhow!("no GPU can be used; try --device cpu: {cause}"))
}

#[cfg(not(feature = "gpu"))]
fn gpu() -> Result<Device> {
    anyhow::bail!("this build has no GPU support; build it with the `gpu` feature")
}

/// Names the hardware, for a file of results.
pub fn describe(device: &Device) -> String {
    if let Some(name) = device.adapter_name() {
        return name.into();
    }
    let cpu = cpu_model().unwrap_or_else(|| env::consts::ARCH.into());
    format!("{cpu}, {} threads", rayon::current_num_threads())
}

fn cpu_model() -> Option<String> {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, name) = cpuinfo
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(':'))?;
    Some(name.trim().into())
}

/// Where there is no desktop, Mesa's device-selection layer prints errors about Wayland each time
/// the adapters are listed, although nothing is wrong.
#[allow(unsafe_code)]
pub fn quieten_drivers() {
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` calls this first, before there is another thread to read the environment.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
}
