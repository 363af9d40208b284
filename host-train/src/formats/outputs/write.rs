//! Writing an ensemble's logits.

use anyhow::Result;
use npyz::WriterBuilder;

/// A `.npy` file of `logits`, whose shape is (inputs, members, classes).
pub fn npy(shape: [usize; 3], logits: impl Iterator<Item = f32>) -> Result<Vec<u8>> {
    let (shape, mut bytes) = (shape.map(|size| size as u64), Vec::new());
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut writer = options.writer(&mut bytes).begin_nd()?;
    writer.extend(logits)?;
    writer.finish()?;
    Ok(bytes)
}
