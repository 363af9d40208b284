//! Each channel's mean over a whole image, on a scale of its own.

use super::{Arena, Layer, Sizes};
use crate::fixed::Rescale;
use crate::kernel::{self, LANES, OutputRange};
use crate::rows::rows;

/// TensorFlow Lite's `MEAN`, which unlike a pool rescales the sum and does not divide it.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    /// Those of the input.
    pub pixels: usize,
    /// The values in a pixel, and so the outputs.
    pub channels: usize,
    /// For every channel's sum. Its multiplier may be below 2³⁰, so no kernel can apply it.
    pub scale: Rescale,
    /// The output's.
    pub range: OutputRange,
}

impl Mean {
    pub(crate) fn is_valid(&self) -> bool {
        self.scale.multiplier > 0
            && (-31..=30).contains(&self.scale.shift)
            && self.range.is_valid()
            && self.range.fits_i8()
    }
}

impl Layer for Mean {
    fn sizes(&self) -> Sizes {
        Sizes {
            inputs: self.pixels * self.channels,
            outputs: self.channels,
            room: self.channels.div_ceil(LANES),
            work: self.channels,
        }
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let step = arena.step(self.sizes().room)?;
        let sums = step.work.get_mut(..self.channels)?;
        sums.fill(0);
        for pixel in rows(step.input, self.channels).take(self.pixels) {
            kernel::accumulate(pixel, sums);
        }
        let [zero_point, min, max] = self.range.get();
        for (mean, &sum) in step.output.iter_mut().zip(&*sums) {
            *mean = self
                .scale
                .apply(sum)
                .saturating_add(zero_point)
                .max(min)
                .min(max) as i8;
        }
        Some(())
    }
}
