//! Changes the rate of a run of samples, with `rubato`'s windowed sinc filter.

use crate::dataset::{four_digits, has_counts};
use anyhow::{Result, ensure};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};
use std::iter::repeat_n;

/// The rate may be lowered or raised by at most these factors.
const MOST_DOWN: f64 = 100.0;
const MOST_UP: f64 = 8.0;
/// The filter spans this many samples of the lower rate.
const FILTER_SAMPLES: usize = 64;
/// The filter is worked out at about this many points.
const FILTER_POINTS: usize = 2048;
const CHUNK_SAMPLES: usize = 1024;

/// Resamples `values`, which are samples of `width` channels, `from` one rate `to` another. The first
/// sample keeps its moment, and counts stay whole numbers.
pub fn resample(values: &[f32], width: usize, from: f64, to: f64) -> Result<Vec<f32>> {
    let ratio = to / from;
    ensure!(
        (MOST_DOWN.recip()..=MOST_UP).contains(&ratio),
        "its {} Hz cannot become {} Hz, since a rate is lowered at most {MOST_DOWN} times \
         and raised at most {MOST_UP} times",
        four_digits(from),
        four_digits(to)
    );
    let taps = ((FILTER_SAMPLES as f64 / ratio.min(1.0)) as usize).next_multiple_of(8);
    // A longer filter is smoother, so it needs fewer steps between its taps, and is as quick to make.
    let filter = SincInterpolationParameters::new(taps, WindowFunction::BlackmanHarris2)
        .oversampling_factor((FILTER_POINTS / taps).max(4));
    let mut resampler =
        Async::<f64>::new_sinc(ratio, 1.0, &filter, CHUNK_SAMPLES, width, FixedAsync::Input)?;

    // The filter takes zeros beyond both ends, so the first and the last sample are held there. Output
    // `n` lies at the input `(n + delay) / ratio - taps / 2`, and one of them is to lie at the first.
    let (delay, half) = ((resampler.output_delay() + 1) as f64, (taps / 2) as f64);
    let lead = ((4.0 * half * ratio).ceil() / ratio - half).round();
    let lead_out = ((lead + half) * ratio - delay).round() as usize;
    let held = |sample| repeat_n(sample, lead as usize).flatten();
    let padded = held(&values[..width])
        .chain(values)
        .chain(held(&values[values.len() - width..]));
    let padded = Vec::from_iter(padded.map(|&value| f64::from(value)));
    let input = InterleavedSlice::new(&padded, width, padded.len() / width)?;
    let output = resampler
        .process_all(&input, padded.len() / width, None)?
        .take_data();

    let length = ((values.len() / width) as f64 * ratio).round().max(1.0) as usize;
    let has_counts = has_counts(values);
    let own = output
        .into_iter()
        .skip(lead_out * width)
        .take(length * width);
    Ok(Vec::from_iter(own.map(|value| match has_counts {
        true => f32::from(value.round() as i16),
        false => (value as f32).clamp(f32::MIN, f32::MAX),
    })))
}
