//! `CONV_2D` and `DEPTHWISE_CONV_2D`.

use crate::tflite::builder::{Builder, FilterTensor, clamping};
use crate::tflite::file::{self, OpCode, Options};
use crate::tflite::lowering::{Lowering, MOST_WEIGHTS, Padding, SHAPES};
use anyhow::{Result, bail, ensure};
use credal_nostd::tooling::{
    ConvGeometry, OutputRange, OwnedConvolution, OwnedDense, OwnedDepthwise, OwnedLayer, Rescale,
    limits,
};

pub fn import(op: &mut Lowering<'_>) -> Result<Vec<OwnedLayer>> {
    let (tensor, weights) = op.weights()?;
    let &[first, height, width, last] = &tensor.shape[..] else {
        bail!(SHAPES);
    };
    let mut geometry = op.geometry([height, width])?;
    if let Some(padding) = op.padding.take() {
        absorb(&mut geometry, padding)?;
    }
    // A depthwise convolution is one with a group for each channel, but for its weights' order.
    let is_depthwise = op.operation.code == OpCode::DEPTHWISE_CONV_2D;
    let depth = if is_depthwise { 1 } else { last };
    let rows: Vec<Vec<i8>> = if is_depthwise {
        ensure!(first == 1, SHAPES);
        let filter = |index| weights[index..].iter().copied().step_by(last).collect();
        (0..last).map(filter).collect()
    } else {
        weights
            .chunks(weights.len() / first)
            .map(Vec::from)
            .collect()
    };
    let groups = geometry.channels / depth;
    ensure!(
        geometry.channels.is_multiple_of(depth)
            && rows.len().is_multiple_of(groups)
            && op.output.shape[3] == rows.len(),
        SHAPES
    );
    ensure!(
        geometry.patch_len() <= limits::WIDTH && geometry.patch_len() * rows.len() <= MOST_WEIGHTS,
        "a kernel may cover up to {} values",
        limits::WIDTH
    );
    let scales = op.scales(tensor, &rows)?;
    let range = op.range()?;
    let pad_value = op.input.quant_params()?.zero_point;
    if is_depthwise && rows.len() == groups {
        let layer = OwnedDepthwise {
            geometry,
            pad_value,
            weights,
            scales,
            range,
        };
        return Ok(vec![layer.into()]);
    }
    let filters = OwnedDense::new(&ungrouped(&rows, &geometry, depth), &scales, range);
    // A 1×1 convolution of one pixel is a dense layer, and an export writes dense layers so.
    let sides =
        [geometry.rows, geometry.columns].map(|axis| [axis.inputs, axis.size, axis.outputs]);
    if sides == [[1; 3]; 2] && rows.len() <= limits::WIDTH {
        return Ok(vec![filters.into()]);
    }
    Ok(vec![
        OwnedConvolution {
            geometry,
            pad_value,
            filters,
        }
        .into(),
    ])
}

/// Gives each filter, which sees `depth` channels, zeros on the channels of the other groups.
fn ungrouped(filters: &[Vec<i8>], geometry: &ConvGeometry, depth: usize) -> Vec<Vec<i8>> {
    let per_group = filters.len() / (geometry.channels / depth);
    let spread = |(index, filter): (usize, &Vec<i8>)| {
        let mut full = vec![0; geometry.patch_len()];
        let start = index / per_group * depth;
        for (pixel, weights) in full.chunks_mut(geometry.channels).zip(filter.chunks(depth)) {
            pixel[start..][..depth].copy_from_slice(weights);
        }
        full
    };
    filters.iter().enumerate().map(spread).collect()
}

/// Makes the `padding` of a `PAD` part of the convolution that follows it.
fn absorb(geometry: &mut ConvGeometry, padding: Padding) -> Result<()> {
    let mut padding = padding.into_iter();
    let axes = [&mut geometry.rows, &mut geometry.columns].into_iter();
    for (axis, [before, after]) in axes.filter(|axis| axis.inputs > 1).zip(&mut padding) {
        axis.inputs -= before + after;
        axis.padding += before;
        ensure!(
            axis.padding < axis.size
                && (axis.outputs - 1) * axis.stride < axis.inputs + axis.padding,
            "the PAD before it is as wide as its kernel; pad less"
        );
    }
    ensure!(
        padding.all(|pair| pair == [0; 2]),
        "the PAD before it adds channels; pad only rows and columns"
    );
    Ok(())
}

/// A depthwise layer that multiplies each value of an image by `weight` and rescales it.
pub fn elementwise(
    [height, width]: [usize; 2],
    weight: i8,
    scales: Vec<Rescale>,
    range: OutputRange,
) -> OwnedDepthwise {
    OwnedDepthwise {
        geometry: ConvGeometry {
            rows: file::axis(height, 1, 1, false),
            columns: file::axis(width, 1, 1, false),
            channels: scales.len(),
        },
        pad_value: 0,
        weights: vec![weight; scales.len()],
        scales,
        range,
    }
}

pub fn export(builder: &mut Builder, input: usize, layer: &mut OwnedConvolution) -> Result<usize> {
    let OwnedConvolution {
        geometry,
        pad_value,
        filters,
    } = layer;
    let rows = filters.rows();
    let weights = FilterTensor {
        shape: &[
            rows.len(),
            geometry.rows.size,
            geometry.columns.size,
            geometry.channels,
        ],
        axis: 0,
        values: &rows.concat(),
    };
    let mut scales = filters.scales();
    *pad_value = builder.quant_params(input)?.zero_point;
    let output = convolve(
        builder,
        input,
        geometry,
        &weights,
        &mut scales,
        filters.range,
    )?;
    filters.set_scales(&scales);
    Ok(output)
}

pub fn export_depthwise(
    builder: &mut Builder,
    input: usize,
    layer: &mut OwnedDepthwise,
) -> Result<usize> {
    let geometry = &layer.geometry;
    let weights = FilterTensor {
        shape: &[
            1,
            geometry.rows.size,
            geometry.columns.size,
            geometry.channels,
        ],
        axis: 3,
        values: &layer.weights,
    };
    layer.pad_value = builder.quant_params(input)?.zero_point;
    convolve(
        builder,
        input,
        geometry,
        &weights,
        &mut layer.scales,
        layer.range,
    )
}

/// Adds the operation, which is depthwise if the outputs lie along the weights' last axis.
fn convolve(
    builder: &mut Builder,
    input: usize,
    geometry: &ConvGeometry,
    weights: &FilterTensor<'_>,
    scales: &mut [Rescale],
    range: OutputRange,
) -> Result<usize> {
    let code = match weights.axis {
        0 => OpCode::CONV_2D,
        _ => OpCode::DEPTHWISE_CONV_2D,
    };
    let (input, options) = builder.image(input, geometry)?;
    let (params, activation) = clamping(range, None)?;
    let inputs = builder.weighted_inputs(input, weights, scales, params)?;
    let shape = [
        1,
        geometry.rows.outputs,
        geometry.columns.outputs,
        scales.len(),
    ];
    Ok(builder.apply(
        code,
        &inputs,
        Options {
            activation,
            ..options
        },
        &shape,
        params,
    ))
}
