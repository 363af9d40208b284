//! Power in frequency bands, from a 16-bit real FFT.

use crate::fixed::{LOG_BITS, log2};
use crate::kernel::{self, Levels, Pair, Twiddle};
use crate::record::Reader;
use zerocopy::little_endian::U16;
use zerocopy::transmute_ref;

/// Samples are scaled to stay within 2¹⁴, which leaves each butterfly room.
const PEAK_BITS: u32 = 14;

/// The bands of an FFT of N points, where N is the window's length rounded up to a power of two,
/// and at least 8.
#[derive(Clone, Copy)]
pub struct Spectrum<'a> {
    /// The angles 2πk / N for k below N / 2. They travel in the model, so that flash holds a table
    /// of just the size in use.
    pub twiddles: &'a [Twiddle],
    /// Each band's last bin plus one. The first band starts at bin 1.
    pub band_ends: &'a [U16],
}

impl<'a> Spectrum<'a> {
    /// Reads the tables for an FFT of `length` samples and so many `bands`.
    #[inline]
    pub fn read(record: &mut Reader<'a>, length: usize, bands: usize) -> Option<Self> {
        Some(Self {
            twiddles: record.slice(length.next_power_of_two() / 2)?,
            band_ends: record.slice(bands)?,
        })
    }

    /// Writes the tables for an FFT of so many `points`.
    #[cfg(feature = "tooling")]
    pub fn write(
        points: usize,
        band_ends: impl IntoIterator<Item = u16>,
        out: &mut crate::record::Writer,
    ) {
        for k in 0..points / 2 {
            let (sin, cos) = libm::sincos(core::f64::consts::TAU * k as f64 / points as f64);
            let twiddle: Twiddle =
                [cos, sin].map(|value| (libm::round(value * 32768.0) as i16).into());
            out.put(&twiddle);
        }
        for end in band_ends {
            out.put(&U16::new(end));
        }
    }

    /// The ends of bands that cut each octave into `per_octave`, as far as it has the bins.
    #[cfg(feature = "tooling")]
    pub fn octave_bands(points: usize, per_octave: usize) -> alloc::vec::Vec<u16> {
        let steps = 1..=per_octave * (points.ilog2() as usize).saturating_sub(1);
        let ends =
            steps.map(|step| libm::round(libm::exp2(step as f64 / per_octave as f64)) as u16);
        let mut ends = alloc::vec::Vec::from_iter(ends.filter(|&end| end > 1));
        ends.dedup();
        ends
    }

    /// Each band's edges in cycles per sample. They lie midway between two bins.
    #[cfg(feature = "tooling")]
    pub fn band_edges(&self) -> impl Iterator<Item = [f64; 2]> {
        let points = 2.0 * self.twiddles.len() as f64;
        let ends = self.band_ends.iter().map(|end| end.get());
        let bands = core::iter::once(1).chain(ends.clone()).zip(ends);
        bands.map(move |(start, end)| [start, end].map(|bin| (f64::from(bin) - 0.5) / points))
    }

    /// Whether the bands rise within the bins, and no twiddle is longer than rounding makes it. A
    /// longer one could overflow, and the cores differ in how.
    pub(crate) fn is_valid(&self) -> bool {
        let square = |part: i16| u32::from(part.unsigned_abs()).pow(2);
        let is_short = |[cos, sin]: &Twiddle| square(cos.get()) + square(sin.get()) < 0x4001_0000;
        let mut ends = self.band_ends.iter().map(|end| usize::from(end.get()));
        let last = ends.try_fold(1, |start, end| (end > start).then_some(end));
        let bins = self.twiddles.len();
        bins >= 4 && last.is_some_and(|last| last <= bins) && self.twiddles.iter().all(is_short)
    }

    /// Gives each band's log₂ Σ|DFT|² in Q20, or 0 if less, for the samples less their mean.
    ///
    /// `data` has one element for each twiddle.
    #[inline]
    pub(crate) fn log_powers(
        &self,
        samples: &[i16],
        levels: Levels,
        data: &mut [Pair],
        powers: &mut [i32],
    ) -> Option<()> {
        let log_gain = self.bins(samples, levels, data)?;
        let mut start = 1;
        for (power, end) in powers.iter_mut().zip(self.band_ends) {
            let end = usize::from(end.get());
            let parts: &[i16] = transmute_ref!(data.get(start..end)?);
            *power = (log2(kernel::dot(parts, parts) as u64) as i32 + log_gain).max(0);
            start = end;
        }
        Some(())
    }

    /// Fills `data` with the bins from 1 on, and gives what log₂ of their power lacks, in Q20.
    #[inline(always)]
    pub(super) fn bins(&self, samples: &[i16], levels: Levels, data: &mut [Pair]) -> Option<i32> {
        let (mean, peak) = mean_and_peak(levels, samples.len())?;
        let peak_bits = u32::BITS - peak.leading_zeros();
        load(samples, mean, peak_bits, data);
        self.transform(data);
        self.untangle(data)?;

        // The bins are 2^(14 − peak_bits) / (N / 2) times the DFT's.
        let half_bits = (data.len() | 1).ilog2();
        Some((2 * (half_bits + peak_bits) as i32 - 2 * PEAK_BITS as i32) << LOG_BITS)
    }

    /// Decimation in time over bit-reversed input, halving at each stage.
    #[inline]
    fn transform(&self, data: &mut [Pair]) {
        first_stages(data);
        let mut span = 4;
        let mut stride = data.len() / 4;
        while stride > 1 {
            kernel::butterflies(data, span, self.twiddles, stride);
            span *= 2;
            stride /= 2;
        }
    }

    /// Turns the transform of the even and odd samples into the real signal's bins, but for bin 0. The
    /// upper half comes out conjugated, which its power does not show.
    #[inline(never)]
    fn untangle(&self, data: &mut [Pair]) -> Option<()> {
        let (lower, upper) = data
            .get_mut(1..)?
            .split_at_mut_checked(self.twiddles.len() / 2)?;
        let pairs = lower.iter_mut().zip(self.twiddles.get(1..)?);
        for (b, (a, twiddle)) in upper.iter_mut().rev().zip(pairs) {
            let (sum, difference) = a.butterfly(*b);
            let odd = difference.with_im(sum).turned_back(twiddle);
            (*a, *b) = sum.with_im(difference).quarter_sums(odd);
        }
        Some(())
    }
}

/// The mean of so many `samples`, rounded towards 0, and their greatest distance from it.
#[inline(always)]
pub(super) fn mean_and_peak(levels: Levels, samples: usize) -> Option<(i32, u32)> {
    let size = levels.sum.unsigned_abs().checked_div(samples as u32)? as i32;
    let mean = size * levels.sum.signum();
    Some((
        mean,
        levels.max.abs_diff(mean).max(levels.min.abs_diff(mean)),
    ))
}

/// Centres and scales the samples, pairs them as complex numbers and pads them with zeros, all in
/// bit-reversed order.
#[inline]
fn load(samples: &[i16], mean: i32, peak_bits: u32, data: &mut [Pair]) {
    let scaled = |x: i32| x << PEAK_BITS >> (peak_bits % 32);
    let (pairs, odd) = samples.as_chunks();
    if pairs.len() < data.len() {
        data.fill(Pair::new(0, 0));
    }
    kernel::load_reversed(pairs, peak_bits, scaled(mean), data);
    let unused_bits = data.len().leading_zeros() + 1;
    if let Some(&last) = odd.first()
        && let Some(place) = data.get_mut(pairs.len().reverse_bits() >> (unused_bits % usize::BITS))
    {
        *place = Pair::new(scaled(last.into()) - scaled(mean), 0);
    }
}

/// The first two stages as one: their angles are quarter turns, which need no multiplication.
#[inline(never)]
fn first_stages(data: &mut [Pair]) {
    for [a, b, c, d] in data.as_chunks_mut().0 {
        let (sum, rest) = a.butterfly(*b);
        let (other_sum, other_rest) = c.butterfly(*d);
        (*a, *c) = sum.butterfly(other_sum);
        (*b, *d) = rest.quarter_butterfly(other_rest);
    }
}
