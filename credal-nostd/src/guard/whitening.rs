//! The guard's whitening layer. Its matrix is the inverse of a Cholesky factor, so only its lower half is stored.

use crate::graph::{Arena, Requantiser};
use crate::kernel::{self, LANES, Matrix, Tile};
use core::slice;
use zerocopy::IntoBytes;

/// A square dense layer whose tiles above the diagonal are zero.
#[derive(Clone, Copy)]
pub struct Whitening<'a> {
    /// The number of inputs, which is also the number of outputs.
    pub width: usize,
    /// Each strip of tiles, up to and with the one on the diagonal.
    pub tiles: &'a [Tile],
    pub requantiser: Requantiser<'a>,
}

impl Whitening<'_> {
    /// The tiles that a whitening of `width` values has.
    pub fn tile_count(width: usize) -> usize {
        let strips = width.div_ceil(LANES);
        strips * (strips + 1) / 2
    }

    pub fn is_valid(&self) -> bool {
        // Only the last strip reaches the input's padding.
        let last = self.tiles.len().saturating_sub(self.width.div_ceil(LANES));
        let bytes = self.tiles.get(last..).unwrap_or_default().as_bytes();
        Matrix::from_prefix(bytes, LANES, self.width).is_some_and(|(strip, _)| strip.is_valid())
            && self.requantiser.is_valid()
            && self.requantiser.range.fits_i8()
    }

    /// Whitens the arena's latest tensor.
    pub fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let strips = self.width.div_ceil(LANES);
        let buffers = arena.advance(strips)?;
        let mut rest = self.tiles.as_bytes();
        let sums = buffers.scratch.as_chunks_mut().0.get_mut(..strips)?;
        for (tiles, sums) in (1..).zip(&mut *sums) {
            let strip;
            (strip, rest) = Matrix::from_prefix(rest, LANES, tiles * LANES)?;
            kernel::products(&strip, buffers.input.as_chunks().0, slice::from_mut(sums));
        }
        self.requantiser.write(sums, buffers.output);
        Some(())
    }
}
