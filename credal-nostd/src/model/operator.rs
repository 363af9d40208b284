//! The kinds of layer that firmware links only if it names them.

use super::format::{self, Tag, limits};
use super::layers;
use super::reader::Reader;
use crate::net::{self, Sweep};
use core::fmt;

/// The code for one kind of layer, for [`Model::parse_with`](crate::Model::parse_with).
#[derive(Clone, Copy)]
pub struct Operator {
    pub(super) tag: Tag,
    /// Reads all of a record, and checks it.
    pub(super) check: fn(&mut Reader<'_>) -> Option<Sizes>,
    pub(super) run: Run,
}

/// Runs a checked record from an input to an output, with room for a patch.
type Run = fn(Reader<'_>, &[i8], &mut [i8], &mut [i8]);

/// The values that a layer reads, writes and works in.
pub struct Sizes {
    pub inputs: usize,
    pub outputs: usize,
    pub patch: usize,
}

impl Sizes {
    fn of(sweep: &Sweep, channels: usize, patch: usize) -> Option<Self> {
        let outputs = sweep.positions().saturating_mul(channels);
        (outputs <= limits::ACTIVATIONS).then(|| Self {
            inputs: sweep.inputs(),
            outputs,
            patch,
        })
    }
}

impl Operator {
    /// Convolution in one or two dimensions.
    pub const CONVOLUTION: Self = Self {
        tag: format::CONVOLUTION,
        check: |reader| {
            let layer = layers::convolution(reader)?;
            let (filters, weights) = (layer.filters, layer.filters.weights);
            Sizes::of(&layer.sweep, weights.rows, weights.columns)
                .filter(|_| filters.is_valid() && filters.range.fits_i8())
        },
        run: |mut record, input, output, patch| {
            if let Some(layer) = layers::convolution(&mut record) {
                layer.run(input, output, patch);
            }
        },
    };

    /// Depthwise convolution.
    pub const DEPTHWISE: Self = Self {
        tag: format::DEPTHWISE,
        check: |reader| {
            let layer = layers::depthwise(reader)?;
            Sizes::of(&layer.sweep, layer.sweep.channels, layer.weights.len())
                .filter(|_| layer.range.is_valid_with(layer.scales) && layer.range.fits_i8())
        },
        run: |mut record, input, output, patch| {
            if let Some(layer) = layers::depthwise(&mut record) {
                layer.run(input, output, patch);
            }
        },
    };

    /// Max pooling.
    pub const MAX_POOL: Self = Self {
        tag: format::MAX_POOL,
        check: check_pool,
        run: |mut record, input, output, _| {
            if let Some(sweep) = layers::pool(&mut record) {
                net::max_pool(&sweep, input, output);
            }
        },
    };

    /// Average pooling.
    pub const AVERAGE_POOL: Self = Self {
        tag: format::AVERAGE_POOL,
        check: check_pool,
        run: |mut record, input, output, _| {
            if let Some(sweep) = layers::pool(&mut record) {
                net::average_pool(&sweep, input, output);
            }
        },
    };

    /// Every operator of this release.
    pub const ALL: &[Self] = &[
        Self::CONVOLUTION,
        Self::DEPTHWISE,
        Self::MAX_POOL,
        Self::AVERAGE_POOL,
    ];
}

fn check_pool(reader: &mut Reader<'_>) -> Option<Sizes> {
    let sweep = layers::pool(reader)?;
    Sizes::of(&sweep, sweep.channels, 0)
}

impl fmt::Debug for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operator({})", self.tag.escape_ascii())
    }
}
