//! The choice of the processor that training runs on.

use anyhow::{Result, anyhow, ensure};
use candle_core::Device;
use rayon::prelude::*;

/// A kind of processor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The CPU, with a core for each member as far as there are cores.
    #[default]
    Cpu,
    /// The first NVIDIA GPU, which needs a build with `--features cuda`.
    Cuda,
}

impl Backend {
    /// Opens the candle device, or says why it is not available.
    pub fn open(self) -> Result<Device> {
        match self {
            Self::Cpu => Ok(Device::Cpu),
            Self::Cuda => Self::open_cuda(),
        }
    }

    fn open_cuda() -> Result<Device> {
        ensure!(
            cfg!(feature = "cuda"),
            "this host-train was built without CUDA; build it with `--features cuda`, or pass \
             --device cpu"
        );
        Device::new_cuda(0).map_err(|error| {
            anyhow!("cannot open a CUDA device ({error}); check `nvidia-smi`, or pass --device cpu")
        })
    }
}

/// Runs `work` for each of `members`: in parallel on the CPU's cores, and in turn on a GPU, whose
/// memory one member may fill.
pub fn each_member<T: Send>(
    members: usize,
    device: &Device,
    work: impl Fn(usize) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    match device.is_cpu() {
        true => (0..members).into_par_iter().map(work).collect(),
        false => (0..members).map(work).collect(),
    }
}
