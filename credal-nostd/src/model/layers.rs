//! Finding each kind of layer in its record, quickly enough to do for each window.

use super::format::{self, limits};
use super::reader::{Reader, size};
use crate::ModelError;
use crate::fixed::Rescale;
use crate::kernel::{LANES, Matrix};
use crate::net::{Axis, Convolution, Dense, Depthwise, Lookup, Mean, Requantiser, Sweep};
use zerocopy::little_endian::U16;

#[inline(always)]
pub fn matrix<'a>(reader: &mut Reader<'a>, rows: usize, columns: usize) -> Option<Matrix<'a>> {
    let matrix;
    (matrix, reader.0) = Matrix::from_prefix(reader.0, rows, columns)?;
    Some(matrix)
}

pub fn dense<'a>(reader: &mut Reader<'a>) -> Option<Dense<'a>> {
    let header: &format::DenseHeader = reader.value()?;
    let inputs = size(header.inputs, limits::WIDTH)?;
    let outputs = size(header.outputs, limits::WIDTH)?;
    let weights = matrix(reader, outputs, inputs)?;
    let requantiser = Requantiser {
        scales: reader.slice(weights.strips())?,
        range: &header.range,
    };
    (header.reserved == 0).then_some(Dense {
        weights,
        requantiser,
    })
}

/// The next record, which must be a valid dense layer of `inputs` inputs.
pub fn checked_dense<'a>(reader: &mut Reader<'a>, inputs: usize) -> Result<Dense<'a>, ModelError> {
    reader.parse(format::DENSE, |reader| {
        dense(reader).filter(|layer| layer.weights.columns() == inputs && layer.is_valid())
    })
}

pub fn convolution<'a>(reader: &mut Reader<'a>) -> Option<Convolution<'a>> {
    let (sweep, fill) = sweep(reader)?;
    let filters = dense(reader)?;
    let outputs = sweep.positions().saturating_mul(filters.weights.rows());
    (filters.weights.columns() == sweep.patch_len() && outputs <= limits::ACTIVATIONS)
        .then(|| Convolution::new(sweep, fill, filters))
}

pub fn depthwise<'a>(reader: &mut Reader<'a>) -> Option<Depthwise<'a>> {
    let (sweep, fill) = channelwise(reader)?;
    let (range, reserved) = (reader.value()?, *reader.value::<U16>()?);
    let layer = Depthwise {
        sweep,
        fill,
        weights: reader.slice(sweep.patch_len())?,
        requantiser: Requantiser {
            scales: reader.slice(sweep.channels.div_ceil(LANES))?,
            range,
        },
    };
    (reserved == 0 && layer.weights.len() <= limits::WIDTH).then_some(layer)
}

pub fn pool(reader: &mut Reader<'_>) -> Option<Sweep> {
    let (sweep, fill) = channelwise(reader)?;
    (fill == 0).then_some(sweep)
}

pub fn mean(reader: &mut Reader<'_>) -> Option<Mean> {
    let record: &format::MeanRecord = reader.value()?;
    let layer = Mean {
        pixels: size(record.pixels, limits::ACTIVATIONS)?,
        channels: size(record.channels, limits::WIDTH)?,
        scale: Rescale {
            bias: record.bias.get(),
            multiplier: record.multiplier.get(),
            shift: record.shift,
        },
        range: record.range,
    };
    let fits = layer.pixels.saturating_mul(layer.channels) <= limits::ACTIVATIONS;
    (fits && record.reserved == 0 && layer.is_valid()).then_some(layer)
}

pub fn lookup<'a>(reader: &mut Reader<'a>) -> Option<Lookup<'a>> {
    let header: &format::LookupHeader = reader.value()?;
    Some(Lookup {
        values: size(header.values, limits::WINDOW_VALUES)?,
        first: header.first.get(),
        table: reader.slice(size(header.entries, usize::MAX)?)?,
    })
}

/// The sweep of a layer that keeps the number of channels.
fn channelwise(reader: &mut Reader<'_>) -> Option<(Sweep, i8)> {
    let fits =
        |sweep: &Sweep| sweep.positions().saturating_mul(sweep.channels) <= limits::ACTIVATIONS;
    sweep(reader).filter(|(sweep, _)| fits(sweep))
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
