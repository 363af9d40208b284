//! Max pooling. Padding takes no part in it, and the output keeps the input's quantisation.

use super::geometry::ConvGeometry;
use crate::graph::{Arena, Layer, Sizes};
use crate::kernel::{self, LANES, Strides};
use crate::record::{Reader, Tag};
use crate::rows::rows_mut;
use zerocopy::transmute_mut;

/// Each channel's greatest value in each patch.
#[derive(Clone, Copy, Debug)]
pub struct MaxPool(pub ConvGeometry);

impl MaxPool {
    /// The values in a row of the input with its padding, and those that the kernel starts in.
    #[inline(always)]
    fn widths(&self) -> (usize, usize) {
        let ConvGeometry {
            columns, channels, ..
        } = &self.0;
        let last = (columns.outputs - 1) * columns.stride;
        let padded = (last + columns.size).max(columns.padding + columns.inputs);
        (padded * channels, (last + 1) * channels)
    }

    /// Whether the input's rows can be pooled in place, without a copy.
    #[inline(always)]
    fn is_direct(&self) -> bool {
        self.0.rows.size == 1 && self.widths().0 == self.0.columns.inputs * self.0.channels
    }
}

impl Layer<'_> for MaxPool {
    const TAG: Tag = *b"MAXP";

    #[inline(always)]
    fn read(record: &mut Reader<'_>) -> Option<Self> {
        ConvGeometry::read_pool(record).map(Self)
    }

    #[inline]
    fn sizes(&self) -> Sizes {
        let scratch_words = usize::from(!self.is_direct()) * self.widths().0.div_ceil(LANES);
        Sizes::new(
            self.0.inputs(),
            self.0.positions() * self.0.channels,
            scratch_words,
        )
    }

    /// Pools down the columns into a row whose padding is the least value, and then along that row.
    /// Each kernel call thus serves a whole row of the output.
    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let ConvGeometry {
            columns, channels, ..
        } = self.0;
        let (padded, starts) = self.widths();
        let buffers = arena.advance(self.sizes().output_words)?;
        let width = columns.inputs * channels;
        let padded_row: &mut [i8] = transmute_mut!(buffers.scratch);
        let padded_row = padded_row.get_mut(..usize::from(!self.is_direct()) * padded)?;
        kernel::fill(padded_row, i8::MIN);
        let along = Strides {
            len: channels,
            steps: [
                (columns.stride * channels).try_into().ok()?,
                channels.try_into().ok()?,
            ],
        };
        let mut outputs = rows_mut(buffers.output, columns.outputs * channels);
        for (_, rows) in self.0.rows.overlaps() {
            let mut row = buffers.input.get(rows.start * width..rows.end * width)?;
            if let Some(inside) = padded_row
                .get_mut(columns.padding * channels..)
                .and_then(|rest| rest.get_mut(..width))
            {
                greatest(row, width, width, inside, Strides::one(width))?;
                row = padded_row;
            }
            let taps = row.get(..starts + (columns.size - 1) * channels)?;
            greatest(taps, starts, channels, outputs.next()?, along)?;
        }
        Some(())
    }
}

/// Writes the element-wise maximum of the slices of `len` values that start `step` apart in
/// `values`.
#[inline(always)]
fn greatest(
    mut values: &[i8],
    len: usize,
    step: usize,
    output: &mut [i8],
    strides: Strides,
) -> Option<()> {
    kernel::copy_rows(values.get(..len)?, output, strides);
    while let Some(rest) = values.get(step..)
        && let Some(slice) = rest.get(..len)
    {
        kernel::keep_greater(slice, output, strides);
        values = rest;
    }
    Some(())
}

#[cfg(feature = "tooling")]
impl crate::graph::WriteLayer for MaxPool {
    const NAME: &str = "max";

    fn write(&self, out: &mut crate::record::Writer) {
        self.0.write(0, out);
    }

    fn output_range(&self) -> Option<kernel::OutputRange> {
        None
    }
}
