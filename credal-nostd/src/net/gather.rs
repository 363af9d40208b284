//! Puts a patch's values in a row, which turns a convolution into a matrix product.

use super::{Axis, Sweep};
use crate::kernel::{self, Strides};

/// The patches of one input.
pub struct Gatherer<'a> {
    sweep: &'a Sweep,
    /// Along the rows and the columns.
    inside: [Inside; 2],
    fill: i8,
    input: &'a [i8],
    /// As long as a patch, padded.
    buffer: &'a mut [i8],
    strides: Strides,
    /// From a whole patch's first value to its last: in the input, and in the buffer.
    reach: [usize; 2],
}

impl<'a> Gatherer<'a> {
    /// The padding holds `fill`.
    #[inline]
    pub fn new(sweep: &'a Sweep, fill: i8, input: &'a [i8], buffer: &'a mut [i8]) -> Option<Self> {
        let len = sweep.columns.size * sweep.channels;
        let step = sweep.columns.inputs * sweep.channels;
        Some(Self {
            sweep,
            inside: [
                Inside::new(&sweep.rows, step),
                Inside::new(&sweep.columns, sweep.channels),
            ],
            fill,
            input,
            buffer,
            strides: Strides {
                len,
                steps: [step.try_into().ok()?, len.try_into().ok()?],
            },
            reach: [
                (sweep.rows.size - 1)
                    .saturating_mul(step)
                    .saturating_add(len),
                sweep.patch_len(),
            ],
        })
    }

    /// The patch at one position, padded: in place if it lies so, and otherwise in the buffer.
    #[inline(always)]
    pub fn at(&mut self, row: usize, column: usize) -> Option<&[i8]> {
        let [rows, columns] = &self.inside;
        let Some(start) = rows
            .offset(row)
            .and_then(|top| Some(top + columns.offset(column)?))
        else {
            return self.on_edge(row, column);
        };
        let values = self.input.get(start..)?;
        let [there, here] = self.reach;
        if there == here && values.len() >= self.buffer.len() {
            return values.get(..self.buffer.len());
        }
        kernel::copy_rows(
            values.get(..there)?,
            self.buffer.get_mut(..here)?,
            self.strides,
        );
        Some(self.buffer)
    }

    #[inline(never)]
    fn on_edge(&mut self, row: usize, column: usize) -> Option<&[i8]> {
        kernel::fill(self.buffer, self.fill);
        self.sweep
            .patch(row, column)
            .copy(self.input, self.buffer)?;
        Some(self.buffer)
    }
}

/// The positions along an axis where none of the kernel lies on padding.
struct Inside {
    stride: usize,
    padding: usize,
    /// The inputs that such a kernel can start at.
    starts: usize,
    /// The values from one input to the next.
    step: usize,
}

impl Inside {
    #[inline]
    fn new(axis: &Axis, step: usize) -> Self {
        Self {
            stride: axis.stride,
            padding: axis.padding,
            starts: (axis.inputs + 1).saturating_sub(axis.size),
            step,
        }
    }

    /// The values before the kernel at `position`, if that is inside.
    #[inline(always)]
    fn offset(&self, position: usize) -> Option<usize> {
        let start = (position * self.stride).wrapping_sub(self.padding);
        (start < self.starts).then(|| start * self.step)
    }
}
