//! The fully connected layer.

use super::{LANES, Matrix};
use crate::fixed::Rescale;
use zerocopy::little_endian::I16;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// A layer's output quantisation. A ReLU is a `min` at the zero point.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct OutputRange {
    /// The output that stands for 0.
    pub zero_point: I16,
    /// The least output.
    pub min: I16,
    /// The greatest output.
    pub max: I16,
}

impl OutputRange {
    /// `value` moved by the zero point, and clamped.
    #[inline]
    pub(crate) fn fit(&self, value: i32) -> i32 {
        let zero_point = i32::from(self.zero_point.get());
        let min = i32::from(self.min.get()) - zero_point;
        let max = i32::from(self.max.get()) - zero_point;
        value.max(min).min(max) + zero_point
    }

    /// Whether it is in order, and `scales` are valid.
    pub(crate) fn is_valid_with(&self, scales: &[Rescale]) -> bool {
        self.min <= self.max && scales.iter().all(Rescale::is_valid)
    }

    pub(crate) fn fits_i8(&self) -> bool {
        i8::try_from(self.min.get()).is_ok() && i8::try_from(self.max.get()).is_ok()
    }
}

/// A fully connected layer. The input's zero point is folded into the biases.
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub weights: Matrix<'a>,
    /// Each row's bias and scale.
    pub scales: &'a [Rescale],
    pub range: OutputRange,
}

impl Dense<'_> {
    pub fn is_valid(&self) -> bool {
        self.range.is_valid_with(self.scales) && self.weights.is_valid()
    }

    /// Runs a layer whose range fits `i8`.
    pub fn run_i8(&self, input: &[i8], output: &mut [i8]) {
        self.run(input, output, |value| value as i8);
    }

    /// Runs a last layer, whose logits may be wider.
    pub fn run_i16(&self, input: &[i8], output: &mut [i16]) {
        self.run(input, output, |value| value as i16);
    }

    fn run<T>(&self, input: &[i8], output: &mut [T], narrow: impl Fn(i32) -> T) {
        let range = self.range;
        let strips = output.chunks_mut(LANES).zip(self.scales.chunks(LANES));
        for (sums, (output, scales)) in self.weights.products(input).zip(strips) {
            for ((place, scale), &sum) in output.iter_mut().zip(scales).zip(&sums) {
                *place = narrow(range.fit(scale.apply(sum)));
            }
        }
    }
}
