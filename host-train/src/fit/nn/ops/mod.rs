//! The operators of a network, each by two routes: our own for the CPU, where candle's are slow
//! or have wrong gradients, and one of ordinary candle operators for any other device.

mod activation;
pub(super) mod cpu;
mod ordinary;
#[cfg(test)]
mod tests;

pub use activation::ActivationFunction;

use candle_core::{DType, Result, Tensor};
use credal_nostd::tooling::Sweep;

/// A convolution, and then perhaps a max `pool`. `weight` holds one filter after another, each laid
/// out as a patch.
pub fn convolve(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    sweep: &Sweep,
    activation: ActivationFunction,
    pool: Option<&Sweep>,
) -> Result<Tensor> {
    match input.device().is_cpu() {
        true => cpu::convolve(input, weight, bias, sweep, activation, pool),
        false => ordinary::convolve(input, weight, bias, sweep, activation, pool),
    }
}

/// A depthwise convolution. `weight` is laid out as a patch.
pub fn depthwise(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    sweep: &Sweep,
    activation: ActivationFunction,
) -> Result<Tensor> {
    match input.device().is_cpu() {
        true => cpu::depthwise(input, weight, bias, sweep, activation),
        false => ordinary::depthwise(input, weight, bias, sweep, activation),
    }
}

/// Max pooling. On a tie the first value takes the gradient.
pub fn max_pool(input: &Tensor, sweep: &Sweep) -> Result<Tensor> {
    match input.device().is_cpu() {
        true => cpu::max_pool(input, sweep),
        false => ordinary::max_pool(input, sweep),
    }
}

/// Averages the values under the kernel, not counting the padding.
pub fn average_pool(input: &Tensor, sweep: &Sweep) -> Result<Tensor> {
    let device = input.device();
    let ones = Tensor::ones(sweep.patch_len(), DType::F32, device)?;
    let zeros = Tensor::zeros(sweep.channels, DType::F32, device)?;
    let shares = (sweep.patches()).map(|patch| sweep.channels as f32 / patch.covered() as f32);
    let shape = (sweep.rows.outputs, sweep.columns.outputs, 1);
    depthwise(input, &ones, &zeros, sweep, ActivationFunction::Identity)?
        .broadcast_mul(&Tensor::from_vec(shares.collect(), shape, device)?)
}
