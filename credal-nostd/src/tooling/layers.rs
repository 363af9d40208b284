//! A model's networks, owned, and runnable before there is a file.

use crate::LogitScale;
use crate::fixed::Rescale;
use crate::net::{
    self, Convolution, Dense, Depthwise, LANES, Matrix, OutputRange, Sweep, Tile, padded,
};
use alloc::{vec, vec::Vec};

#[derive(Clone, Debug)]
pub(super) struct Packed {
    tiles: Vec<Tile>,
    rows: usize,
    columns: usize,
}

impl Packed {
    pub fn new(rows: &[Vec<i8>]) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        let tile = |strip: &[Vec<i8>], left: usize| -> Tile {
            let weight = |row: usize, column| strip.get(row)?.get(left + column).copied();
            core::array::from_fn(|row| core::array::from_fn(|col| weight(row, col).unwrap_or(0)))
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

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix {
            tiles: &self.tiles,
            rows: self.rows,
            columns: self.columns,
        }
    }
}

/// A dense layer.
#[derive(Clone, Debug)]
pub struct DensePart {
    weights: Packed,
    scales: Vec<Rescale>,
    range: OutputRange,
}

impl DensePart {
    /// A layer with a row of weights and a scale for each output.
    pub fn new(rows: &[Vec<i8>], scales: Vec<Rescale>, range: OutputRange) -> Self {
        Self {
            weights: Packed::new(rows),
            scales,
            range,
        }
    }

    /// The device's outputs.
    pub fn run(&self, input: &[i8]) -> Vec<i16> {
        let mut output = vec![0; self.weights.rows];
        self.dense().run_i16(&pad(input), &mut output);
        output
    }

    pub(super) fn dense(&self) -> Dense<'_> {
        Dense {
            weights: self.weights.matrix(),
            scales: &self.scales,
            range: self.range,
        }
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
}

impl LayerPart {
    /// The device's outputs.
    pub fn run(&self, input: &[i8]) -> Vec<i8> {
        let buffers = |sweep: &Sweep, channels: usize| {
            let output = vec![0; sweep.positions() * channels];
            (output, vec![0; padded(sweep.patch_len())])
        };
        match *self {
            Self::Dense(ref layer) => layer.run(input).iter().map(|&y| y as i8).collect(),
            Self::Convolution {
                sweep,
                fill,
                ref filters,
            } => {
                let (mut output, mut work) = buffers(&sweep, filters.weights.rows);
                let filters = filters.dense();
                Convolution {
                    sweep,
                    fill,
                    filters,
                }
                .run(input, &mut output, &mut work);
                output
            }
            Self::Depthwise {
                sweep,
                fill,
                ref weights,
                ref scales,
                range,
            } => {
                let (mut output, mut work) = buffers(&sweep, sweep.channels);
                Depthwise {
                    sweep,
                    fill,
                    weights,
                    scales,
                    range,
                }
                .run(input, &mut output, &mut work);
                output
            }
            Self::MaxPool(sweep) => {
                let (mut output, _) = buffers(&sweep, sweep.channels);
                net::max_pool(&sweep, input, &mut output);
                output
            }
            Self::AveragePool(sweep) => {
                let (mut output, _) = buffers(&sweep, sweep.channels);
                net::average_pool(&sweep, input, &mut output);
                output
            }
        }
    }
}

/// One network of the ensemble.
#[derive(Clone, Debug)]
pub struct MemberPart {
    /// From the features on.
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
            LayerPart::Depthwise { range, .. } => Some(*range),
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
