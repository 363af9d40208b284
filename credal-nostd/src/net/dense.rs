//! The fully connected layer.

use super::{Arena, Layer, Sizes};
use crate::kernel::{self, Matrix, OutputRange, Quad, Scales, padded};

/// From a layer's sums to its outputs.
#[derive(Clone, Copy)]
pub struct Requantiser<'a> {
    /// Each output's bias and scale. The input's zero point is folded into the biases.
    pub scales: &'a [Scales],
    pub range: &'a OutputRange,
}

impl Requantiser<'_> {
    pub fn is_valid(&self) -> bool {
        self.range.is_valid() && self.scales.iter().all(Scales::is_valid)
    }

    /// Writes whole lanes to the front of `output`, for a range that fits `i8`.
    #[inline(always)]
    pub fn write(&self, sums: &[Quad<i32>], output: &mut [i8]) {
        kernel::requantise(sums, self.scales, self.range, output.as_chunks_mut().0);
    }
}

/// A fully connected layer.
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub weights: Matrix<'a>,
    pub requantiser: Requantiser<'a>,
}

impl Dense<'_> {
    pub fn is_valid(&self) -> bool {
        self.requantiser.is_valid() && self.weights.is_valid()
    }

    /// Runs a last layer, whose logits may be wider than `i8`. The arena keeps its latest values.
    pub fn run_wide(&self, arena: &mut Arena<'_>, logits: &mut [i16]) -> Option<()> {
        let (input, work) = arena.view()?;
        let (sums, Requantiser { scales, range }) = (work.as_chunks_mut().0, self.requantiser);
        kernel::products(&self.weights, input.as_chunks().0, sums);
        kernel::requantise_wide(sums, scales, range, logits);
        Some(())
    }
}

impl Layer for Dense<'_> {
    fn sizes(&self) -> Sizes {
        Sizes {
            inputs: self.weights.columns(),
            outputs: self.weights.rows(),
            room: self.weights.strips(),
            work: padded(self.weights.rows()),
        }
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let step = arena.step(self.weights.strips())?;
        let (sums, _) = step.work.as_chunks_mut();
        kernel::products(&self.weights, step.input.as_chunks().0, sums);
        self.requantiser.write(sums, step.output);
        Some(())
    }
}
