//! `FULLY_CONNECTED`.

use crate::tflite::builder::{Builder, FilterTensor, clamping};
use crate::tflite::file::{OpCode, Options};
use crate::tflite::lowering::Lowering;
use anyhow::{Result, ensure};
use credal_nostd::tooling::{OutputRange, OwnedDense, OwnedLayer, limits};

pub fn import(op: &mut Lowering<'_>) -> Result<Vec<OwnedLayer>> {
    let (tensor, weights) = op.weights()?;
    ensure!(
        tensor.shape == [op.output.len(), op.input.len()],
        "a dense layer must take its whole input; flatten that first, or use Conv1D(n, 1)"
    );
    ensure!(
        tensor.shape.iter().all(|&side| side <= limits::WIDTH),
        "a dense layer takes and gives up to {} values, not {:?}; pool before it",
        limits::WIDTH,
        tensor.shape
    );
    let rows = Vec::from_iter(weights.chunks(op.input.len()).map(Vec::from));
    let layer = OwnedDense::new(&rows, &op.scales(tensor, &rows)?, op.range()?);
    Ok(vec![layer.into()])
}

/// Exports a dense layer, whose output has `scale` if that is known.
///
/// The operator is a 1×1 convolution of one pixel. Micro from before September 2024 silently
/// ignores all but the first scale of a `FULLY_CONNECTED`.
pub fn export(
    builder: &mut Builder,
    input: usize,
    layer: &mut OwnedDense,
    scale: Option<f64>,
) -> Result<usize> {
    let rows = layer.rows();
    let input = builder.reshaped(input, &[1, 1, 1, layer.inputs()])?;
    let filters = FilterTensor {
        shape: &[rows.len(), 1, 1, layer.inputs()],
        axis: 0,
        values: &rows.concat(),
    };
    let (params, activation) = clamping(layer.range, scale)?;
    let mut scales = layer.scales();
    let inputs = builder.weighted_inputs(input, &filters, &mut scales, params)?;
    layer.set_scales(&scales);
    let options = Options {
        activation,
        strides: [1, 1],
        ..Options::default()
    };
    Ok(builder.apply(
        OpCode::CONV_2D,
        &inputs,
        options,
        &[1, 1, 1, rows.len()],
        params,
    ))
}

/// Takes the zero point off a last layer's logits, so that their scale alone makes them real.
pub fn centre(last: &mut OwnedDense) {
    let OutputRange {
        zero_point,
        min,
        max,
    } = last.range;
    last.range = OutputRange::new(0_i16, min - zero_point, max - zero_point);
}
