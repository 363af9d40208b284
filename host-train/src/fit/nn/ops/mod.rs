//! The operators of a network, each by two routes: our own for the CPU, where candle's are slow
//! or have wrong gradients, and one of ordinary candle operators for any other device.

mod activation;
pub(super) mod cpu;
mod ordinary;
#[cfg(test)]
mod tests;

pub use activation::ActivationFunction;

use candle_core::{DType, Result, Tensor};
use credal_nostd::tooling::ConvGeometry;

/// A convolution, and then perhaps a max `pool`. `weight` holds one filter after another, each laid
/// out as a patch.
pub fn convolve(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    geometry: &ConvGeometry,
    activation: ActivationFunction,
    pool: Option<&ConvGeometry>,
) -> Result<Tensor> {
    match input.device().is_cpu() {
        true => cpu::convolve(input, weight, bias, geometry, activation, pool),
        false => ordinary::convolve(input, weight, bias, geometry, activation, pool),
    }
}

/// A depthwise convolution. `weight` is laid out as a patch.
pub fn depthwise(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    geometry: &ConvGeometry,
    activation: ActivationFunction,
) -> Result<Tensor> {
    match input.device().is_cpu() {
        true => cpu::depthwise(input, weight, bias, geometry, activation),
        false => ordinary::depthwise(input, weight, bias, geometry, activation),
    }
}

/// Max pooling. On a tie the first value takes the gradient.
pub fn max_pool(input: &Tensor, geometry: &ConvGeometry) -> Result<Tensor> {
    match input.device().is_cpu() {
        true => cpu::max_pool(input, geometry),
        false => ordinary::max_pool(input, geometry),
    }
}

/// Averages the values under the kernel, not counting the padding.
pub fn average_pool(input: &Tensor, geometry: &ConvGeometry) -> Result<Tensor> {
    let device = input.device();
    let ones = Tensor::ones(geometry.patch_len(), DType::F32, device)?;
    let zeros = Tensor::zeros(geometry.channels, DType::F32, device)?;
    let shares =
        (geometry.patches()).map(|patch| geometry.channels as f32 / patch.covered() as f32);
    let shape = (geometry.rows.outputs, geometry.columns.outputs, 1);
    depthwise(input, &ones, &zeros, geometry, ActivationFunction::Identity)?
        .broadcast_mul(&Tensor::from_vec(shares.collect(), shape, device)?)
}

/// The mean over the batch of the cross-entropy between each row of `targets` and the softmax of the
/// same row of `logits`.
pub fn cross_entropy(logits: &Tensor, targets: Vec<f32>) -> Result<Tensor> {
    match logits.device().is_cpu() {
        true => cpu::cross_entropy(logits, targets),
        false => ordinary::cross_entropy(logits, targets),
    }
}
