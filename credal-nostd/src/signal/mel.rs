//! A log-mel spectrogram: the power of short, tapered frames under overlapping triangles.

use super::{Spectrum, Window};
use crate::fixed::log2;
use crate::kernel::{self, Pair};
use crate::rows::rows_mut;
use zerocopy::{transmute_mut, transmute_ref};

/// The frames of a window, and their bands.
#[derive(Clone, Copy)]
pub struct Mel<'a> {
    /// Of one frame. Its band ends are the triangles' corners after the first, which is bin 1: each
    /// triangle has its feet at its neighbours' peaks.
    pub spectrum: Spectrum<'a>,
    /// How many a window has.
    pub frames: u16,
    /// The samples from one frame's start to the next's.
    pub stride: u16,
}

impl Mel<'_> {
    /// The most samples in a frame.
    pub const LONGEST_FRAME: usize = 4096;

    /// The samples in a frame.
    pub fn frame(&self) -> usize {
        2 * self.spectrum.twiddles.len()
    }

    /// The bands of a channel.
    pub fn bands(&self) -> usize {
        self.spectrum.band_ends.len().wrapping_sub(1)
    }

    /// Hands over each frame's log₂ band powers in Q20, channel after channel.
    pub(crate) fn each_frame(
        &self,
        window: Window<'_>,
        work: &mut [i32],
        mut take: impl FnMut(&[i32]) -> Option<()>,
    ) -> Option<()> {
        let (tapered, rest) = work.split_at_mut_checked(self.frame() / 2)?;
        let (bins, powers) = rest.split_at_mut_checked(self.frame() / 2)?;
        let (tapered, bins): (&mut [i16], &mut [Pair]) =
            (transmute_mut!(tapered), transmute_mut!(bins));
        for frame in 0..usize::from(self.frames) {
            for (samples, powers) in window.channels().zip(rows_mut(powers, self.bands())) {
                self.taper(samples.get(frame * usize::from(self.stride)..)?, tapered);
                let log_gain = self.spectrum.bins(tapered, kernel::levels(tapered), bins)?;
                self.filter(bins, log_gain, powers)?;
            }
            take(powers)?;
        }
        Some(())
    }

    /// Hann's taper, (1 − cos) / 2. The twiddles hold half a turn of the cosine.
    fn taper(&self, samples: &[i16], tapered: &mut [i16]) {
        let cosines = self
            .spectrum
            .twiddles
            .iter()
            .map(|[cos, _]| i32::from(cos.get()));
        let turn = cosines.clone().chain(cosines.map(|cos| -cos));
        for ((place, &sample), cos) in tapered.iter_mut().zip(samples).zip(turn) {
            let weight = ((1 << 15) - cos) >> 1;
            *place = ((i32::from(sample) * weight + (1 << 14)) >> 15) as i16;
        }
    }

    /// The weights are whole numbers up to rise × fall, whose logarithm then comes off.
    fn filter(&self, bins: &[Pair], log_gain: i32, powers: &mut [i32]) -> Option<()> {
        let mut corners = self
            .spectrum
            .band_ends
            .iter()
            .map(|end| usize::from(end.get()));
        let (mut low, mut peak) = (1, corners.next()?);
        for (power, high) in powers.iter_mut().zip(corners) {
            let (rise, fall, mut sum) = (peak - low, high - peak, 0_u64);
            let parts: &[i16] = transmute_ref!(bins.get(low..high)?);
            for (parts, bin) in parts.as_chunks::<2>().0.iter().zip(low..) {
                let [re, im] = parts.map(|part| u32::from(part.unsigned_abs()).pow(2));
                let weight = ((bin - low) * fall).min((high - bin) * rise);
                sum += u64::from(re + im) * weight as u64;
            }
            *power = (log2(sum) as i32 - log2((rise * fall) as u64) as i32 + log_gain).max(0);
            (low, peak) = (peak, high);
        }
        Some(())
    }
}
