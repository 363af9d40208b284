//! Puts a patch's values in a row, which turns a convolution into a matrix product.

use super::geometry::{ConvAxis, ConvGeometry};
use crate::kernel::{self, Strides};

/// The patches of one input.
pub struct Gatherer<'a> {
    geometry: &'a ConvGeometry,
    /// The positions without padding, along the rows and along the columns.
    inside: [Inside; 2],
    pad_value: i8,
    input: &'a [i8],
    /// The memory for one patch, padded to whole words.
    buffer: &'a mut [i8],
    strides: Strides,
    /// The distance from a whole patch's first value to its end: in the input, and in the buffer.
    span: [usize; 2],
}

impl<'a> Gatherer<'a> {
    #[inline]
    pub fn new(
        geometry: &'a ConvGeometry,
        pad_value: i8,
        input: &'a [i8],
        buffer: &'a mut [i8],
    ) -> Option<Self> {
        let len = geometry.columns.size * geometry.channels;
        let step = geometry.columns.inputs * geometry.channels;
        Some(Self {
            geometry,
            inside: [
                Inside::new(&geometry.rows, step),
                Inside::new(&geometry.columns, geometry.channels),
            ],
            pad_value,
            input,
            buffer,
            strides: Strides {
                len,
                steps: [step.try_into().ok()?, len.try_into().ok()?],
            },
            span: [
                (geometry.rows.size - 1)
                    .saturating_mul(step)
                    .saturating_add(len),
                geometry.patch_len(),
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
        let [in_input, in_buffer] = self.span;
        if in_input == in_buffer && values.len() >= self.buffer.len() {
            return values.get(..self.buffer.len());
        }
        kernel::copy_rows(
            values.get(..in_input)?,
            self.buffer.get_mut(..in_buffer)?,
            self.strides,
        );
        Some(self.buffer)
    }

    #[inline(never)]
    fn on_edge(&mut self, row: usize, column: usize) -> Option<&[i8]> {
        kernel::fill(self.buffer, self.pad_value);
        self.geometry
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
    fn new(axis: &ConvAxis, step: usize) -> Self {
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
