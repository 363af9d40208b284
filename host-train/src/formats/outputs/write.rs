//! Writes an ensemble's logits.

use anyhow::Result;
use npyz::WriterBuilder;

/// Encodes `logits` as a `.npy` file of the shape (inputs, members, classes).
pub fn npy(shape: [usize; 3], logits: impl Iterator<Item = f32>) -> Result<Vec<u8>> {
    let shape = shape.map(|size| size as u64);
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut writer = options.writer(&mut bytes).begin_nd()?;
    writer.extend(logits)?;
    writer.finish()?;
    Ok(bytes)
}
