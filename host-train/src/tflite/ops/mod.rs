//! Each operator's import and export, and which of them serves which operator.

mod add;
pub mod convolution;
pub mod dense;
mod pool;
mod reduce;
mod transpose;

use super::builder::Builder;
use super::file::OpCode;
use super::lowering::Lowering;
use anyhow::{Result, bail};
use credal_nostd::tooling::OwnedLayer;

/// Turns an operation into a chain of the device's layers.
pub type Importer = fn(&mut Lowering<'_>) -> Result<Vec<OwnedLayer>>;

/// The importer of the operator `code`, and how many of its inputs are activations.
pub fn importer(code: OpCode) -> Option<(Importer, usize)> {
    Some(match code {
        OpCode::FULLY_CONNECTED => (dense::import, 1),
        OpCode::CONV_2D | OpCode::DEPTHWISE_CONV_2D => (convolution::import, 1),
        OpCode::MAX_POOL_2D | OpCode::AVERAGE_POOL_2D => (pool::import, 1),
        OpCode::MEAN | OpCode::REDUCE_MAX => (reduce::import, 1),
        transpose::TRANSPOSE => (transpose::import, 1),
        OpCode::ADD => (add::import, 2),
        _ => return None,
    })
}

/// Adds `layer` behind the tensor `input`, and returns its output. `layer` becomes the one that
/// computes exactly what a runtime will.
pub fn export(builder: &mut Builder, input: usize, layer: &mut OwnedLayer) -> Result<usize> {
    match layer {
        OwnedLayer::Dense(layer) => dense::export(builder, input, layer, None),
        OwnedLayer::Convolution(layer) => convolution::export(builder, input, layer),
        OwnedLayer::Depthwise(layer) => convolution::export_depthwise(builder, input, layer),
        OwnedLayer::MaxPool(pool) => pool::export(builder, input, OpCode::MAX_POOL_2D, &pool.0),
        OwnedLayer::AveragePool(pool) => {
            pool::export(builder, input, OpCode::AVERAGE_POOL_2D, &pool.0)
        }
        OwnedLayer::Mean(mean) => {
            *layer = reduce::as_depthwise(mean)?.into();
            export(builder, input, layer)
        }
        OwnedLayer::Transpose(layer) => transpose::export(builder, input, layer),
        OwnedLayer::Add(_) => {
            bail!("a network with a skip connection cannot be exported as tflite; use rust or c")
        }
        OwnedLayer::Lookup(_) => bail!("a lookup of the samples cannot be exported"),
    }
}
