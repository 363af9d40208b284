//! The operators built from candle's, which CUDA uses. The candle operators whose gradients are
//! wrong are avoided: both pools, `conv1d`, and `conv2d` where a stride leaves a remainder.

use super::ActivationFunction;
use candle_core::{DType, Result, Tensor};
use credal_nostd::tooling::{ConvAxis, ConvGeometry};

pub fn convolve(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    geometry: &ConvGeometry,
    activation: ActivationFunction,
    pool: Option<&ConvGeometry>,
) -> Result<Tensor> {
    let count = input.dim(0)?;
    let filters = bias.dim(0)?;
    let rows = geometry.rows;
    let columns = geometry.columns;
    let framed = framed(input, geometry, 0.0)?;
    let sums = if geometry.positions() == 1 {
        let weight = weight.reshape((filters, geometry.patch_len()))?;
        let sums = framed
            .reshape((count, geometry.patch_len()))?
            .matmul(&weight.t()?)?;
        sums.reshape((count, 1, 1, filters))?
    } else {
        let channels_first = |tensor: Tensor| tensor.permute((0, 3, 1, 2))?.contiguous();
        let weight = weight.reshape((filters, rows.size, columns.size, geometry.channels))?;
        // The two strides differ only on a stream, whose one row no stride can miss.
        channels_first(framed)?
            .conv2d(&channels_first(weight)?, 0, columns.stride, 1, 1)?
            .permute((0, 2, 3, 1))?
    };
    let output = finish(&sums, bias, activation)?;
    pool.map_or(Ok(output.clone()), |pool| max_pool(&output, pool))
}

pub fn depthwise(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    geometry: &ConvGeometry,
    activation: ActivationFunction,
) -> Result<Tensor> {
    let weight = weight.reshape(((), geometry.channels))?;
    let sums = patches(input, geometry, 0.0)?
        .broadcast_mul(&weight)?
        .sum(3)?;
    finish(&sums, bias, activation)
}

pub fn max_pool(input: &Tensor, geometry: &ConvGeometry) -> Result<Tensor> {
    let patches = patches(input, geometry, f32::MIN)?;
    // CUDA's `argmax` gives any one of a tie, so the greatest values are ranked, the first highest.
    let values = patches.detach();
    let taps = patches.dim(3)?;
    let ranks = (1..=taps).rev().map(|rank| rank as f32).collect();
    let ranks = Tensor::from_vec(ranks, (taps, 1), input.device())?;
    let greatest = values
        .broadcast_eq(&values.max_keepdim(3)?)?
        .to_dtype(DType::F32)?;
    let first = greatest.broadcast_mul(&ranks)?.argmax_keepdim(3)?;
    patches.gather(&first, 3)?.squeeze(3)
}

fn finish(sums: &Tensor, bias: &Tensor, activation: ActivationFunction) -> Result<Tensor> {
    let sums = sums.broadcast_add(bias)?;
    match activation {
        ActivationFunction::Identity => Ok(sums),
        // candle's `relu` passes a gradient at exactly 0, and PyTorch's does not.
        ActivationFunction::Relu => sums.gt(0.0)?.to_dtype(DType::F32)? * sums,
    }
}

/// The length that the kernel travels over, from the start of the padding.
fn extent(axis: ConvAxis) -> usize {
    (axis.outputs - 1) * axis.stride + axis.size
}

/// Pads `input` with `pad_value`, and cuts it to what the kernel travels over.
fn framed(input: &Tensor, geometry: &ConvGeometry, pad_value: f32) -> Result<Tensor> {
    let frame = |input: Tensor, (dim, axis): (usize, ConvAxis)| {
        let border = |length: usize| {
            let mut shape = input.dims().to_vec();
            shape[dim] = length;
            (length > 0).then(|| Tensor::full(pad_value, shape, input.device()))
        };
        let after = extent(axis).saturating_sub(axis.padding + axis.inputs);
        let parts = [border(axis.padding), Some(Ok(input.clone())), border(after)];
        let parts = parts.into_iter().flatten().collect::<Result<Vec<_>>>()?;
        Tensor::cat(&parts, dim)?.narrow(dim, 0, extent(axis))
    };
    [(1, geometry.rows), (2, geometry.columns)]
        .into_iter()
        .try_fold(input.clone(), frame)
}

/// Every patch, as (batch, rows, columns, taps, channels).
fn patches(input: &Tensor, geometry: &ConvGeometry, pad_value: f32) -> Result<Tensor> {
    let count = input.dim(0)?;
    let rows = geometry.rows;
    let columns = geometry.columns;
    let mut pixels = Vec::new();
    for position in 0..geometry.positions() {
        let top = position / columns.outputs * rows.stride;
        let left = position % columns.outputs * columns.stride;
        for row in top..top + rows.size {
            pixels.extend((0..columns.size).map(|x| (row * extent(columns) + left + x) as u32));
        }
    }
    framed(input, geometry, pad_value)?
        .reshape((count, (), geometry.channels))?
        .index_select(&Tensor::new(pixels, input.device())?, 1)?
        .reshape((count, rows.outputs, columns.outputs, (), geometry.channels))
}

pub fn cross_entropy(logits: &Tensor, targets: Vec<f32>) -> Result<Tensor> {
    let targets = Tensor::from_vec(targets, logits.shape(), logits.device())?;
    (candle_nn::ops::log_softmax(logits, 1)? * targets)?.sum_all()? / -(logits.dim(0)? as f64)
}
