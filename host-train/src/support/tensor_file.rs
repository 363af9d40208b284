//! Safetensors files with versioned metadata of our own.

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor, Var};
use safetensors::SafeTensors;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::Path;

/// One key, since safetensors writes several in no fixed order.
const KEY: &str = "credal";

/// The metadata of one kind of file.
pub trait Versioned: Serialize + DeserializeOwned {
    /// The newest version that is read, and the one that is written.
    const VERSION: u32;
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

#[derive(Serialize)]
struct Envelope<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

/// The file that holds `variables` and `metadata`.
pub fn to_bytes<T: Versioned>(variables: Vec<(String, Var)>, metadata: T) -> Result<Vec<u8>> {
    let metadata = serde_json::to_string(&Envelope {
        version: T::VERSION,
        contents: metadata,
    })?;
    let tensors = (variables.iter()).map(|(name, variable)| (name, variable.as_tensor()));
    Ok(safetensors::serialize(
        tensors,
        Some([(KEY.into(), metadata)].into()),
    )?)
}

/// Reads the file's tensors onto the CPU, with its metadata.
pub fn read<T: Versioned>(path: &Path) -> Result<(HashMap<String, Tensor>, T)> {
    let bytes = std::fs::read(path)?;
    let (_, header) =
        SafeTensors::read_metadata(&bytes).context("it is not a whole safetensors file")?;
    let metadata = header.metadata().as_ref().and_then(|map| map.get(KEY));
    let metadata = metadata.context("host-train did not write it")?;
    let version = serde_json::from_str::<Version>(metadata)?.version;
    ensure!(version <= T::VERSION, "it needs a newer release");
    Ok((
        candle_core::safetensors::load_buffer(&bytes, &Device::Cpu)?,
        serde_json::from_str(metadata)?,
    ))
}
