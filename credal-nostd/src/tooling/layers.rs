//! A model's networks, owned, and runnable before there is a file.

use crate::LogitScale;
use crate::fixed::Rescale;
use crate::kernel::{LANES, Matrix, OutputRange, Scales, Tile, padded};
use crate::net::{
    Arena, AveragePool, Convolution, Dense, Depthwise, Layer, Lookup, MaxPool, Mean, Requantiser,
    Sweep,
};
use crate::signal::Window;
use alloc::{vec, vec::Vec};
use core::array;
use zerocopy::IntoBytes;

#[derive(Clone, Debug)]
pub(super) struct Packed {
    pub tiles: Vec<Tile>,
    pub rows: usize,
    pub columns: usize,
}

impl Packed {
    pub fn new(rows: &[Vec<i8>]) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        let tile = |strip: &[Vec<i8>], left: usize| -> Tile {
            let weight = |row: usize, column| strip.get(row)?.get(left + column).copied();
            array::from_fn(|row| array::from_fn(|col| weight(row, col).unwrap_or(0)))
        };
        let tiles = rows.chunks(LANES).flat_map(|strip| {
            (0..columns)
                .step_by(LANES)
                .map(move |left| tile(strip, left))
        });
        Self {
            tiles: tiles.collect(),
            rows: rows.len(),
            columns,
        }
    }

    /// `None` if it is empty, or too large for a model.
    pub fn matrix(&self) -> Option<Matrix<'_>> {
        Some(Matrix::from_prefix(self.tiles.as_bytes(), self.rows, self.columns)?.0)
    }
}

/// `scales` in fours. Those that fill the last four give 0.
pub(super) fn pack(scales: &[Rescale]) -> Vec<Scales> {
    let four = |some: &[Rescale]| {
        let lanes: [_; LANES] = array::from_fn(|lane| *some.get(lane).unwrap_or(&Rescale::ZERO));
        Scales {
            biases: lanes.map(|scale| scale.bias.into()),
            multipliers: lanes.map(|scale| scale.multiplier.into()),
            shifts: lanes.map(|scale| scale.shift),
        }
    };
    scales.chunks(LANES).map(four).collect()
}

/// The first `count` of `scales`.
pub(super) fn unpack(scales: &[Scales], count: usize) -> Vec<Rescale> {
    scales.iter().flat_map(Scales::lanes).take(count).collect()
}

/// A dense layer.
#[derive(Clone, Debug)]
pub struct DensePart {
    pub(super) weights: Packed,
    pub(super) scales: Vec<Scales>,
    pub(super) range: OutputRange,
}

impl DensePart {
    /// A layer with a row of weights and a scale for each output.
    pub fn new(rows: &[Vec<i8>], scales: Vec<Rescale>, range: OutputRange) -> Self {
        Self {
            weights: Packed::new(rows),
            scales: pack(&scales),
            range,
        }
    }

    /// The weights: a row for each output.
    pub fn rows(&self) -> Vec<Vec<i8>> {
        let Packed {
            tiles,
            rows,
            columns,
        } = &self.weights;
        let strips = tiles.chunks(columns.div_ceil(LANES).max(1));
        let row = |strip: &[Tile], lane: usize| {
            let quads = strip.iter().filter_map(|tile| tile.get(lane));
            quads.flatten().copied().take(*columns).collect()
        };
        strips
            .flat_map(|strip| (0..LANES).map(move |lane| row(strip, lane)))
            .take(*rows)
            .collect()
    }

    /// Each output's scale.
    pub fn scales(&self) -> Vec<Rescale> {
        unpack(&self.scales, self.weights.rows)
    }

    /// The outputs' range.
    pub fn range(&self) -> OutputRange {
        self.range
    }

    /// The device's outputs.
    pub fn run(&self, input: &[i8]) -> Vec<i16> {
        let (rows, input) = (self.weights.rows, pad(input));
        let (mut output, mut words) = (vec![0; rows], vec![0; padded(rows)]);
        (self.dense())
            .and_then(|layer| layer.run_wide(&mut Arena::new(&input, &mut words), &mut output));
        output
    }

    pub(super) fn dense(&self) -> Option<Dense<'_>> {
        Some(Dense {
            weights: self.weights.matrix()?,
            requantiser: Requantiser {
                scales: &self.scales,
                range: &self.range,
            },
        })
    }
}

/// A hidden layer. `fill` is the input's zero point, which the padding holds.
#[derive(Clone, Debug)]
pub enum LayerPart {
    /// Fully connected.
    Dense(DensePart),
    /// A dense layer applied to each patch.
    #[allow(missing_docs)]
    Convolution {
        sweep: Sweep,
        fill: i8,
        filters: DensePart,
    },
    /// One filter for each channel. The weights lie as a patch does.
    #[allow(missing_docs)]
    Depthwise {
        sweep: Sweep,
        fill: i8,
        weights: Vec<i8>,
        scales: Vec<Rescale>,
        range: OutputRange,
    },
    /// Each channel's greatest value in a patch.
    MaxPool(Sweep),
    /// Each channel's mean over a patch.
    AveragePool(Sweep),
    /// Each channel's mean over all pixels, rescaled.
    Mean(Mean),
}

impl LayerPart {
    /// The device's outputs; none if no model could hold the layer.
    pub fn run(&self, input: &[i8]) -> Vec<i8> {
        let outputs = match *self {
            Self::Dense(ref layer) => layer.dense().and_then(|layer| run(&layer, input)),
            Self::Convolution {
                sweep,
                fill,
                ref filters,
            } => (filters.dense())
                .and_then(|dense| run(&Convolution::new(sweep, fill, dense), input)),
            Self::Depthwise {
                sweep,
                fill,
                ref weights,
                ref scales,
                ref range,
            } => {
                let scales = &pack(scales);
                let layer = Depthwise {
                    sweep,
                    fill,
                    weights,
                    requantiser: Requantiser { scales, range },
                };
                run(&layer, input)
            }
            Self::MaxPool(sweep) => run(&MaxPool(sweep), input),
            Self::AveragePool(sweep) => run(&AveragePool(sweep), input),
            Self::Mean(mean) => run(&mean, input),
        };
        outputs.unwrap_or_default()
    }
}

fn run(layer: &impl Layer, input: &[i8]) -> Option<Vec<i8>> {
    let (sizes, input) = (layer.sizes(), pad(input));
    let mut words = vec![0; sizes.room + sizes.work];
    let mut arena = Arena::new(&input, &mut words);
    layer.run(&mut arena)?;
    Some(arena.outputs()?.get(..sizes.outputs)?.to_vec())
}

/// An imported member's input for each sample.
#[derive(Clone, Debug)]
pub struct LookupPart {
    /// Those in a window.
    pub values: usize,
    /// The sample of the first entry.
    pub first: i16,
    /// At least one entry. Samples beyond it take the entry at that end.
    pub table: Vec<i8>,
}

impl LookupPart {
    /// The device's input of the member.
    pub fn run(&self, window: Window<'_>) -> Vec<i8> {
        let (values, first, table) = (self.values, self.first, &self.table);
        let mut output = vec![0; values];
        Lookup {
            values,
            first,
            table,
        }
        .fill(window, &mut output);
        output
    }
}

/// One network of the ensemble.
#[derive(Clone, Debug)]
pub struct MemberPart {
    /// What it takes in place of the features, if it was imported.
    pub lookup: Option<LookupPart>,
    /// From that input on.
    pub hidden: Vec<LayerPart>,
    /// The layer that gives the logits.
    pub last: DensePart,
    /// The value of one step of the logits.
    pub logit_scale: LogitScale,
}

impl MemberPart {
    /// The device's last hidden layer.
    pub fn hidden(&self, features: &[i8]) -> Vec<i8> {
        (self.hidden.iter()).fold(features.to_vec(), |x, layer| layer.run(&x))
    }

    /// The value that stands for 0 in that layer, if it has weights or follows one that has.
    pub fn hidden_zero_point(&self) -> Option<i8> {
        let range = self.hidden.iter().rev().find_map(|layer| match layer {
            LayerPart::Dense(filters) | LayerPart::Convolution { filters, .. } => {
                Some(filters.range)
            }
            LayerPart::Depthwise { range, .. } | LayerPart::Mean(Mean { range, .. }) => {
                Some(*range)
            }
            LayerPart::MaxPool(_) | LayerPart::AveragePool(_) => None,
        });
        range?.zero_point.get().try_into().ok()
    }

    /// The device's logits.
    pub fn logits(&self, features: &[i8]) -> Vec<i16> {
        self.last.run(&self.hidden(features))
    }
}

pub(super) fn pad(input: &[i8]) -> Vec<i8> {
    let mut input = input.to_vec();
    input.resize(padded(input.len()), 0);
    input
}
