//! Convolutions: the ordinary one, and the depthwise one that keeps channels apart.

use super::{Dense, OutputRange, Patch, Sweep};
use crate::fixed::Rescale;
use crate::rows::rows_mut;

/// A dense layer applied to each patch.
#[derive(Clone, Copy)]
pub struct Convolution<'a> {
    pub sweep: Sweep,
    /// What the padding holds: the input's zero point.
    pub fill: i8,
    pub filters: Dense<'a>,
}

impl Convolution<'_> {
    /// `work` holds a patch, padded.
    pub fn run(&self, input: &[i8], output: &mut [i8], work: &mut [i8]) {
        let pixels = rows_mut(output, self.filters.weights.rows);
        for (patch, pixel) in self.sweep.patches().zip(pixels) {
            gather(&self.sweep, &patch, self.fill, input, work);
            self.filters.run_i8(work, pixel);
        }
    }
}

/// One filter for each channel.
#[derive(Clone, Copy)]
pub struct Depthwise<'a> {
    pub sweep: Sweep,
    /// What the padding holds: the input's zero point.
    pub fill: i8,
    /// Laid out as a patch is.
    pub weights: &'a [i8],
    /// Each channel's bias and scale.
    pub scales: &'a [Rescale],
    pub range: OutputRange,
}

impl Depthwise<'_> {
    /// `work` holds a patch.
    pub fn run(&self, input: &[i8], output: &mut [i8], work: &mut [i8]) {
        let channels = self.sweep.channels;
        for (patch, pixel) in self.sweep.patches().zip(rows_mut(output, channels)) {
            gather(&self.sweep, &patch, self.fill, input, work);
            let places = pixel.iter_mut().zip(self.scales);
            for (channel, (place, scale)) in places.enumerate() {
                let (mut tap, mut sum) = (channel, 0_i32);
                while let (Some(&weight), Some(&x)) = (self.weights.get(tap), work.get(tap)) {
                    sum += i32::from(weight) * i32::from(x);
                    tap += channels;
                }
                *place = self.range.fit(scale.apply(sum)) as i8;
            }
        }
    }
}

/// Copies `patch` of `input` to the start of `work`.
#[inline]
fn gather(sweep: &Sweep, patch: &Patch, fill: i8, input: &[i8], work: &mut [i8]) {
    let len = sweep.patch_len();
    if patch.covered() < len {
        work.iter_mut().take(len).for_each(|place| *place = fill);
    }
    for run in patch.runs() {
        let places = work.iter_mut().skip(run.kernel);
        places.zip(run.of(input)).for_each(|(place, &x)| *place = x);
    }
}
