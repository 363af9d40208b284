//! Contiguous `f32` tensors as slices.

use candle_core::{CpuStorage, Device, Layout, Result, Storage, Tensor, bail};
use std::ops::Range;

fn range(layout: &Layout) -> Result<Range<usize>> {
    match layout.contiguous_offsets() {
        Some((start, end)) => Ok(start..end),
        None => bail!("a custom operator needs contiguous tensors"),
    }
}

pub fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    Ok(&storage.as_slice()?[range(layout)?])
}

pub fn floats_mut<'a>(storage: &'a mut CpuStorage, layout: &Layout) -> Result<&'a mut [f32]> {
    match storage {
        CpuStorage::F32(values) => Ok(&mut values[range(layout)?]),
        _ => bail!("a custom operator needs f32"),
    }
}

/// Lends `work` the values of `tensors`.
pub fn with_floats<const N: usize, R>(
    tensors: [&Tensor; N],
    work: impl FnOnce([&[f32]; N]) -> R,
) -> Result<R> {
    let guards = tensors.map(Tensor::storage_and_layout);
    let mut slices = [&[][..]; N];
    for (slice, (storage, layout)) in slices.iter_mut().zip(&guards) {
        let Storage::Cpu(storage) = &**storage else {
            bail!("a custom operator needs tensors on the CPU");
        };
        *slice = floats(storage, layout)?;
    }
    Ok(work(slices))
}

/// Wraps `values` as the gradient of `tensor`, if that tracks one.
pub fn gradient_of(tensor: &Tensor, values: Vec<f32>) -> Result<Option<Tensor>> {
    (tensor.track_op())
        .then(|| Tensor::from_vec(values, tensor.shape(), &Device::Cpu))
        .transpose()
}
