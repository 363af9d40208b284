//! Puts a patch's values in a row, which turns a convolution into a matrix product.

use super::{Axis, Sweep};
use crate::kernel::{self, Strides};

/// The patches of one input.
pub struct Gatherer<'a> {
    sweep: &'a Sweep,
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
            fill,
            input,
            buffer,
            strides: Strides {
                len,
                steps: [step.try_into().ok()?, len.try_into().ok()?],
            },
            reach: [(sweep.rows.size - 1).saturating_mul(step).saturating_add(len), sweep.patch_len()],
        })
    }

    /// The patch at one position, padded: in place if it lies so, and otherwise in the buffer.
    #[inline(never)]
    pub fn at(&mut self, row: usize, column: usize) -> Option<&[i8]> {
        let Sweep { rows, columns, channels } = self.sweep;
        let (Some(top), Some(left)) = (inside(rows, row), inside(columns, column)) else {
            return self.on_edge(row, column);
        };
        let values = self.input.get((top * columns.inputs + left) * channels..)?;
        let [there, here] = self.reach;
        if there == here && values.len() >= self.buffer.len() {
            return values.get(..self.buffer.len());
        }
        kernel::copy_rows(values.get(..there)?, self.buffer.get_mut(..here)?, self.strides);
        Some(self.buffer)
    }

    #[inline(never)]
    fn on_edge(&mut self, row: usize, column: usize) -> Option<&[i8]> {
        kernel::fill(self.buffer, self.fill);
        self.sweep.patch(row, column).copy(self.input, self.buffer)?;
        Some(self.buffer)
    }
}

/// The first input under the kernel, unless some of the kernel lies on padding.
#[inline(always)]
fn inside(axis: &Axis, position: usize) -> Option<usize> {
    let first = (position * axis.stride).checked_sub(axis.padding)?;
    (first + axis.size <= axis.inputs).then_some(first)
}
