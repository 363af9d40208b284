//! `MEAN` and `REDUCE_MAX` over all axes but the channels', as global pooling has them.

use crate::tflite::file::{self, OpCode};
use crate::tflite::lowering::{Lowering, SHAPES};
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::{
    ConvGeometry, MaxPool, Mean, OwnedDepthwise, OwnedLayer, Rescale, limits,
};

pub fn import(op: &mut Lowering<'_>) -> Result<Vec<OwnedLayer>> {
    let shape = &op.input.shape;
    let channels = op.output.len();
    let axes = op.operand(1).context(SHAPES)?.integers()?;
    let is_reduced = |axis: usize| {
        (axes.iter()).any(|named| named.rem_euclid(shape.len() as i32) as usize == axis)
    };
    let kept = (0..shape.len()).filter(|&axis| !is_reduced(axis) && shape[axis] > 1);
    ensure!(
        shape.last() == Some(&channels) && kept.eq((channels > 1).then(|| shape.len() - 1)),
        "it must reduce every axis but the last, as global pooling does"
    );
    let input = op.input.quant_params()?;
    let output = op.output.quant_params()?;
    let pixels = op.input.len() / channels;
    ensure!(
        channels <= limits::WIDTH,
        "it takes up to {} channels",
        limits::WIDTH
    );
    if op.operation.code == OpCode::REDUCE_MAX {
        ensure!(
            input == output && pixels <= limits::WINDOW,
            "use MaxPooling instead"
        );
        return Ok(vec![MaxPool(whole_row(pixels, channels)).into()]);
    }
    // Micro divides the multiplier by the count, after shifting it as far as that allows.
    let bias = -i32::from(input.zero_point) * pixels as i32;
    let mut scale = Rescale::new(bias, input.scale / output.scale);
    let shift = (pixels.ilog2() as i8).min(31 + scale.shift);
    scale.multiplier = ((i64::from(scale.multiplier) << shift) / pixels as i64) as i32;
    scale.shift -= shift;
    let range = op.range()?;
    Ok(vec![
        Mean {
            pixels,
            channels,
            scale,
            range,
        }
        .into(),
    ])
}

/// The convolution that an export has in place of `mean`. NPUs round `MEAN` each in their own way,
/// but a convolution as Micro does.
pub fn as_depthwise(mean: &Mean) -> Result<OwnedDepthwise> {
    let &Mean {
        pixels,
        channels,
        scale,
        range,
    } = mean;
    ensure!(
        pixels * channels <= limits::WIDTH && pixels <= limits::WINDOW,
        "a MEAN is exported for up to {} values, not {pixels} pixels of {channels} channels; pool \
         before it",
        limits::WIDTH
    );
    Ok(OwnedDepthwise {
        geometry: whole_row(pixels, channels),
        pad_value: 0,
        weights: vec![1; pixels * channels],
        scales: vec![scale; channels],
        range,
    })
}

/// A kernel that covers a row of so many `pixels` at once.
fn whole_row(pixels: usize, channels: usize) -> ConvGeometry {
    let whole = |side| file::axis(side, side, 1, false);
    ConvGeometry {
        rows: whole(1),
        columns: whole(pixels),
        channels,
    }
}
