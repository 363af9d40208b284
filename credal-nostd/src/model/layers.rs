//! Finding each kind of layer in its record, quickly enough to do for each window.

use super::format::{self, limits};
use super::reader::{Reader, size};
use crate::ModelError;
use crate::net::{Axis, Convolution, Dense, Depthwise, LANES, Matrix, OutputRange, Sweep};
use zerocopy::little_endian::U16;

pub fn matrix<'a>(reader: &mut Reader<'a>, rows: usize, columns: usize) -> Option<Matrix<'a>> {
    Some(Matrix {
        tiles: reader.slice(rows.div_ceil(LANES) * columns.div_ceil(LANES))?,
        rows,
        columns,
    })
}

pub fn dense<'a>(reader: &mut Reader<'a>) -> Option<Dense<'a>> {
    let header: &format::DenseHeader = reader.value()?;
    let inputs = size(header.inputs, limits::WIDTH)?;
    let outputs = size(header.outputs, limits::WIDTH)?;
    let layer = Dense {
        weights: matrix(reader, outputs, inputs)?,
        scales: reader.slice(outputs)?,
        range: header.range,
    };
    (header.reserved == 0).then_some(layer)
}

/// The next record, which must be a valid dense layer of `inputs` inputs.
pub fn checked_dense<'a>(reader: &mut Reader<'a>, inputs: usize) -> Result<Dense<'a>, ModelError> {
    reader.parse(format::DENSE, |reader| {
        dense(reader).filter(|layer| layer.weights.columns == inputs && layer.is_valid())
    })
}

pub fn convolution<'a>(reader: &mut Reader<'a>) -> Option<Convolution<'a>> {
    let (sweep, fill) = sweep(reader)?;
    let filters = dense(reader)?;
    (filters.weights.columns == sweep.patch_len()).then_some(Convolution {
        sweep,
        fill,
        filters,
    })
}

pub fn depthwise<'a>(reader: &mut Reader<'a>) -> Option<Depthwise<'a>> {
    let (sweep, fill) = sweep(reader)?;
    let (range, reserved) = (*reader.value::<OutputRange>()?, *reader.value::<U16>()?);
    let layer = Depthwise {
        sweep,
        fill,
        weights: reader.slice(sweep.patch_len())?,
        scales: reader.slice(sweep.channels)?,
        range,
    };
    (reserved == 0 && layer.weights.len() <= limits::WIDTH).then_some(layer)
}

pub fn pool(reader: &mut Reader<'_>) -> Option<Sweep> {
    let (sweep, fill) = sweep(reader)?;
    (fill == 0).then_some(sweep)
}

/// A sweep none of whose sizes can overflow, and what its padding holds.
fn sweep(reader: &mut Reader<'_>) -> Option<(Sweep, i8)> {
    let header: &format::SweepHeader = reader.value()?;
    let (rows, columns) = (axis(&header.rows)?, axis(&header.columns)?);
    let channels = size(header.channels, limits::WIDTH)?;
    let fits = |pixels: usize| pixels.saturating_mul(channels) <= limits::ACTIVATIONS;
    let valid = header.reserved == 0
        && fits(rows.inputs * columns.inputs)
        && fits(rows.size * columns.size);
    let sweep = Sweep {
        rows,
        columns,
        channels,
    };
    valid.then_some((sweep, header.fill))
}

fn axis(header: &format::AxisHeader) -> Option<Axis> {
    let axis = Axis {
        inputs: size(header.inputs, limits::WINDOW)?,
        outputs: size(header.outputs, limits::WINDOW)?,
        size: size(header.size, limits::WINDOW)?,
        stride: size(header.stride, limits::WINDOW)?,
        padding: header.padding.into(),
    };
    axis.is_valid().then_some(axis)
}
