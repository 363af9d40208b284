//! How a kernel moves over an image whose values lie row by row, pixel by pixel, channel by channel.

use crate::kernel::{self, Strides};
use core::ops::Range;

/// A kernel's movement along the rows or the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The input's length.
    pub inputs: usize,
    /// The kernel's positions. They imply the padding after the input.
    pub outputs: usize,
    /// The kernel's length.
    pub size: usize,
    /// From one position to the next.
    pub stride: usize,
    /// The padding before the input.
    pub padding: usize,
}

impl Axis {
    /// Whether the kernel touches the input at every position.
    pub(crate) fn is_valid(&self) -> bool {
        self.padding < self.size
            && self.outputs.saturating_sub(1) * self.stride < self.inputs + self.padding
    }

    /// The overlap at each position.
    #[inline(always)]
    pub(super) fn overlaps(&self) -> impl Iterator<Item = Overlap> {
        (0..self.outputs).map(|position| self.overlap(position))
    }

    #[inline(always)]
    fn overlap(&self, position: usize) -> Overlap {
        let start = position * self.stride;
        let end = (start + self.size - self.padding).min(self.inputs);
        let first = start.max(self.padding);
        (first - start, first - self.padding..end)
    }
}

/// The kernel's first tap that lies on the input, and the inputs under the kernel.
type Overlap = (usize, Range<usize>);

/// A kernel's movement over an image. A stream is an image of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// Downwards.
    pub rows: Axis,
    /// To the right.
    pub columns: Axis,
    /// The values in a pixel of the input.
    pub channels: usize,
}

/// The part of the input under the kernel at one position.
#[derive(Clone, Debug)]
pub struct Patch {
    first: Run,
    rows: usize,
    /// From one row to the next, in the kernel and in the input.
    steps: (usize, usize),
}

/// One row of a [`Patch`]: values that are adjacent both in the kernel and in the input.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// The first value's place in the kernel.
    pub kernel: usize,
    /// Its place in the input.
    pub input: usize,
    /// The number of values: whole pixels.
    pub len: usize,
}

impl Sweep {
    /// The values in the input.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.rows.inputs * self.columns.inputs * self.channels
    }

    /// The pixels of the output.
    #[inline]
    pub fn positions(&self) -> usize {
        self.rows.outputs * self.columns.outputs
    }

    /// The values under the kernel, padding included.
    #[inline]
    pub fn patch_len(&self) -> usize {
        self.rows.size * self.columns.size * self.channels
    }

    /// The patch of each pixel of the output, in order.
    #[cfg(feature = "tooling")]
    #[inline]
    pub fn patches(&self) -> impl Iterator<Item = Patch> + use<> {
        let sweep = *self;
        (0..sweep.rows.outputs).flat_map(move |row| {
            (0..sweep.columns.outputs).map(move |column| sweep.patch(row, column))
        })
    }

    /// Visits the patch of each pixel of the output, in order. It ends at the first `None`.
    #[inline(always)]
    pub(super) fn each_patch(&self, mut visit: impl FnMut(&Patch) -> Option<()>) -> Option<()> {
        for rows in self.rows.overlaps() {
            for columns in self.columns.overlaps() {
                visit(&self.between(rows.clone(), columns))?;
            }
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn patch(&self, row: usize, column: usize) -> Patch {
        self.between(self.rows.overlap(row), self.columns.overlap(column))
    }

    #[inline(always)]
    fn between(&self, (top, rows): Overlap, (left, columns): Overlap) -> Patch {
        let (kernel_step, input_step) = (
            self.columns.size * self.channels,
            self.columns.inputs * self.channels,
        );
        Patch {
            first: Run {
                kernel: top * kernel_step + left * self.channels,
                input: rows.start * input_step + columns.start * self.channels,
                len: (columns.end - columns.start) * self.channels,
            },
            rows: rows.end - rows.start,
            steps: (kernel_step, input_step),
        }
    }
}

impl Patch {
    /// The values that lie on the input rather than on padding.
    #[cfg(feature = "tooling")]
    #[inline]
    pub fn covered(&self) -> usize {
        self.rows * self.first.len
    }

    /// Copies its part of `input` to where that lies in `kernel`.
    #[inline(always)]
    pub(super) fn copy(&self, input: &[i8], kernel: &mut [i8]) -> Option<()> {
        let (Run { len, .. }, (kernel_step, input_step)) = (self.first, self.steps);
        let reach = |step: usize| ..(self.rows - 1) * step + len;
        kernel::copy_rows(
            input.get(self.first.input..)?.get(reach(input_step))?,
            (kernel.get_mut(self.first.kernel..)?).get_mut(reach(kernel_step))?,
            Strides {
                len,
                steps: [input_step.try_into().ok()?, kernel_step.try_into().ok()?],
            },
        );
        Some(())
    }

    /// Its rows, from the top.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = Run> + use<> {
        let (first, (kernel_step, input_step)) = (self.first, self.steps);
        (0..self.rows).map(move |row| Run {
            kernel: first.kernel + row * kernel_step,
            input: first.input + row * input_step,
            len: first.len,
        })
    }
}

impl Run {
    /// Its part of `input`; nothing if `input` is too short.
    #[inline]
    pub fn of<'a, T>(&self, input: &'a [T]) -> &'a [T] {
        input
            .get(self.input..self.input + self.len)
            .unwrap_or_default()
    }
}
