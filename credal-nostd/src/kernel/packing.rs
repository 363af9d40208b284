//! Converts weights and scales between plain lists and the layouts that the kernels read.

use super::{LANES, Matrix, OutputRange, Scales, Tile};
use crate::fixed::Rescale;
use alloc::vec::Vec;
use core::array;
use zerocopy::IntoBytes;

/// An int8 matrix that owns its tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedMatrix {
    pub tiles: Vec<Tile>,
    pub rows: usize,
    pub columns: usize,
}

impl OwnedMatrix {
    pub fn from_rows(rows: &[Vec<i8>]) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        let tile = |strip: &[Vec<i8>], left: usize| -> Tile {
            let weight = |row: usize, column| strip.get(row)?.get(left + column).copied();
            array::from_fn(|row| array::from_fn(|column| weight(row, column).unwrap_or(0)))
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

    pub fn to_rows(&self) -> Vec<Vec<i8>> {
        let row = |strip: &[Tile], lane: usize| {
            let quads = strip.iter().filter_map(|tile| tile.get(lane));
            quads.flatten().copied().take(self.columns).collect()
        };
        self.strips()
            .flat_map(|strip| (0..LANES).map(move |lane| row(strip, lane)))
            .take(self.rows)
            .collect()
    }

    /// The rows of tiles, from the top.
    pub fn strips(&self) -> impl Iterator<Item = &[Tile]> {
        self.tiles.chunks(self.columns.div_ceil(LANES).max(1))
    }

    /// The matrix as the kernels take it; `None` if it is empty, or too large for a model.
    pub fn view(&self) -> Option<Matrix<'_>> {
        Some(Matrix::from_prefix(self.tiles.as_bytes(), self.rows, self.columns)?.0)
    }
}

impl From<Matrix<'_>> for OwnedMatrix {
    fn from(matrix: Matrix<'_>) -> Self {
        Self {
            tiles: matrix.tiles().into(),
            rows: matrix.rows(),
            columns: matrix.columns(),
        }
    }
}

impl Scales {
    /// Groups `scales` in fours. The lanes left over in the last group get a scale that gives 0.
    pub(crate) fn pack(scales: &[Rescale]) -> Vec<Self> {
        let group = |some: &[Rescale]| {
            let lanes: [_; LANES] =
                array::from_fn(|lane| *some.get(lane).unwrap_or(&Rescale::ZERO));
            Self {
                biases: lanes.map(|scale| scale.bias.into()),
                multipliers: lanes.map(|scale| scale.multiplier.into()),
                shifts: lanes.map(|scale| scale.shift),
            }
        };
        scales.chunks(LANES).map(group).collect()
    }

    /// The first `count` scales in `groups`.
    pub(crate) fn unpack(groups: &[Self], count: usize) -> Vec<Rescale> {
        groups.iter().flat_map(Self::lanes).take(count).collect()
    }
}

impl OutputRange {
    /// The range from `min` to `max`, in which `zero_point` stands for 0.
    pub fn new(zero_point: impl Into<i16>, min: impl Into<i16>, max: impl Into<i16>) -> Self {
        Self {
            zero_point: zero_point.into().into(),
            min: min.into().into(),
            max: max.into().into(),
        }
    }
}

/// A copy of `values` with zeros up to whole lanes, which is how the kernels take their input.
pub fn pad(values: &[i8]) -> Vec<i8> {
    let mut values = values.to_vec();
    values.resize(super::padded(values.len()), 0);
    values
}
