//! From the user's units to samples.

use crate::Error;
use zerocopy::little_endian::F32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// What one channel's `i16` samples stand for, in the units of the training logs.
/// [`Model::sample`](crate::Model::sample) converts values to them.
///
/// Training on raw counts gives the identity, and such firmware can push its readings as they are.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Scaling {
    pub(crate) step: F32,
    pub(crate) offset: F32,
}

impl Scaling {
    /// The scaling under which a sample stands for `offset` + sample × `step`.
    #[cfg(feature = "tooling")]
    #[doc(hidden)]
    pub fn new(step: f32, offset: f32) -> Self {
        Self {
            step: step.into(),
            offset: offset.into(),
        }
    }

    /// The value of one count.
    #[inline]
    pub fn step(&self) -> f32 {
        self.step.get()
    }

    /// The value of a sample of 0.
    #[inline]
    pub fn offset(&self) -> f32 {
        self.offset.get()
    }

    /// A positive, finite step and a finite offset; tested on the bits, to link no floating point.
    pub(crate) fn is_valid(&self) -> bool {
        const INFINITY: u32 = f32::INFINITY.to_bits();
        (1..INFINITY).contains(&self.step().to_bits())
            && self.offset().to_bits() & INFINITY != INFINITY
    }
}

/// The sample for `value`: (`value` − offset) / step, rounded half away from zero; or the sum of that over `steps`.
///
/// Rounding to a common step and then to each member's would not give what the member was built
/// for. The sum rises whenever any member's input does, so it keeps them all exactly.
#[inline]
pub fn sample(
    scaling: &Scaling,
    steps: &[impl Copy + Into<f32>],
    value: f32,
) -> Result<i16, Error> {
    if !value.is_finite() {
        return Err(Error::NotFinite);
    }
    let rounded = |step: f32| libm::roundf((value - scaling.offset()) / step) as i16;
    if steps.is_empty() {
        return Ok(rounded(scaling.step()));
    }
    // Each step takes a share of the range, so that a fine step cannot crowd a coarse one out.
    let most = (i16::MAX as usize / steps.len()) as i16;
    Ok(steps
        .iter()
        .map(|&step| rounded(step.into()).min(most).max(-most))
        .sum())
}
