//! Copies of a sound as another speaker, microphone or room might give it, and noise of many kinds.

use super::{normal, pace};
use crate::dataset::Dataset;
use crate::support::seed::Random;
use rand::RngExt;
use std::f32::consts::{PI, TAU};
use std::ops::Range;

/// A window is cut into this many frames to find its loud part.
const FRAMES: usize = 64;
/// A frame is loud if it has at least this share of the loudest one's power.
const LOUD: f32 = 1e-3;
/// The share of the copies that gets background noise, and its distance below the sound in decibels.
const NOISY: f64 = 0.7;
const SIGNAL_TO_NOISE: Range<f32> = 10.0..45.0;
/// The number of bands whose gain varies, and the range of their centres in cycles per sample.
const BANDS: usize = 3;
const CENTRES: Range<f32> = 0.015..0.4;
/// Noise has much more varied colours than a microphone gives, by this many decibels.
const NOISE_COLOUR: f32 = 12.0;

/// The window `original`, played at `speed`, coloured, moved and given a background. Its loud part
/// stays inside as far as it fits.
pub fn copy(
    data: &Dataset,
    original: &[f32],
    speed: f64,
    colour: f32,
    random: &mut Random,
) -> Vec<f32> {
    let width = data.channels.len();
    let window = original.len() / width;
    let (loud, size) = loud_part(data, original);
    // One of these starts puts the loud part at the window's end, and the other at its front.
    let [earliest, latest] = [loud.end as f64 - speed * window as f64, loud.start as f64];
    let start = earliest + (latest - earliest) * random.random::<f64>();
    let mut values = pace::played(original, width, start, speed, window);
    let bands = random_bands(colour, random);
    let level = f32::from(random.random_bool(NOISY))
        * size
        * 10_f32.powf(-random.random_range(SIGNAL_TO_NOISE) / 20.0);
    each_channel(&mut values, width, |samples| {
        filter(samples, &bands);
        if level > 0.0 {
            let background = steady_noise(window, random);
            (samples.iter_mut().zip(background)).for_each(|(sample, x)| *sample += level * x);
        }
    });
    values
}

/// A window of noise or hum, steady, swelling or in a burst. It is at most a few times as loud as the
/// window `original`, and may be nearly silent.
pub fn noise(data: &Dataset, original: &[f32], random: &mut Random) -> Vec<f32> {
    let window = original.len() / data.channels.len();
    let mut values = original.to_vec();
    let level = loud_part(data, &values).1 * 10_f32.powf(random.random_range(-3.0..0.5));
    let bands = random_bands(NOISE_COLOUR * random.random::<f32>(), random);
    let envelope = envelope(window, random);
    let has_hum = random.random_bool(0.25);
    let hum = f32::from(has_hum) * 10_f32.powf(random.random_range(0.0..2.0));
    let pitch = TAU * log_uniform(0.003..0.3, random);
    each_channel(&mut values, data.channels.len(), |samples| {
        let mut noise = steady_noise(window, random);
        filter(&mut noise, &bands);
        for (time, (sample, noise)) in samples.iter_mut().zip(noise).enumerate() {
            let tone = if has_hum {
                hum * (pitch * time as f32).sin()
            } else {
                0.0
            };
            *sample = level * envelope[time] * (noise + tone) / (1.0 + hum);
        }
    });
    values
}

/// Changes the gain of `values` in a few broad bands, by about so many `decibels`.
pub fn colour(values: &mut [f32], width: usize, decibels: f32, random: &mut Random) {
    let bands = random_bands(decibels, random);
    each_channel(values, width, |samples| filter(samples, &bands));
}

/// The samples from the first loud frame of `values` to the last, and their root mean square.
fn loud_part(data: &Dataset, values: &[f32]) -> (Range<usize>, f32) {
    let width = data.channels.len();
    let frame = (values.len() / width).div_ceil(FRAMES);
    let powers = data.frame_powers(values, frame);
    let threshold = LOUD * powers.iter().copied().fold(0.0, f32::max);
    let first = powers.iter().position(|&power| power >= threshold);
    let last = powers.iter().rposition(|&power| power >= threshold);
    let samples = first.unwrap_or(0) * frame..(last.unwrap_or(0) + 1) * frame;
    let size = (powers.iter().sum::<f32>() / (samples.len() * width) as f32).sqrt();
    (samples, size)
}

/// Lets `change` work on each channel of `values`, less its mean.
fn each_channel(values: &mut [f32], width: usize, mut change: impl FnMut(&mut [f32])) {
    for channel in 0..width {
        let mut samples = Vec::from_iter(values.iter().skip(channel).step_by(width).copied());
        let mean = samples.iter().sum::<f32>() / samples.len() as f32;
        samples.iter_mut().for_each(|sample| *sample -= mean);
        change(&mut samples);
        for (value, sample) in values.iter_mut().skip(channel).step_by(width).zip(samples) {
            *value = sample + mean;
        }
    }
}

/// Noise of unit power, of any colour from blue through white to brown.
fn steady_noise(length: usize, random: &mut Random) -> Vec<f32> {
    let memory = random.random_range(-0.6_f32..1.2).min(0.98);
    let gain = (3.0 * (1.0 - memory * memory)).sqrt() / f32::from(i16::MAX);
    let mut draws = vec![0_i16; length];
    random.fill(&mut draws[..]);
    let mut last = 0.0;
    let next = |draw| {
        last = memory * last + gain * f32::from(draw);
        last
    };
    draws.into_iter().map(next).collect()
}

/// The loudness of a noise over time: steady, swelling, or a burst on a fainter background.
fn envelope(length: usize, random: &mut Random) -> Vec<f32> {
    let times = (0..length).map(|time| time as f32 / length as f32);
    match random.random_range(0..4) {
        0 | 1 => vec![1.0; length],
        2 => {
            let [cycles, phase] = [log_uniform(0.3..8.0, random), random.random()];
            let swell = |time: f32| (2.0 * (cycles * time + phase).fract() - 1.0).abs();
            times.map(swell).collect()
        }
        _ => {
            let duration = random.random_range(0.1..1.0);
            let start = random.random::<f32>() * (1.0 - duration);
            let background = log_uniform(1e-4..0.3, random);
            let is_loud = |time| (start..start + duration).contains(&time);
            (times.map(|time| if is_loud(time) { 1.0 } else { background })).collect()
        }
    }
}

fn log_uniform(range: Range<f32>, random: &mut Random) -> f32 {
    random.random_range(range.start.ln()..range.end.ln()).exp()
}

/// A broad band whose gain is changed, by a state-variable filter.
struct Band {
    /// The tangent of half the centre's angle per sample.
    tangent: f32,
    /// The gain at the centre, less 1.
    excess: f32,
}

/// Bands at random centres, whose gains have a deviation of so many `decibels`.
fn random_bands(decibels: f32, random: &mut Random) -> [Band; BANDS] {
    [(); BANDS].map(|()| Band {
        tangent: (PI * log_uniform(CENTRES, random)).tan(),
        excess: 10_f32.powf(normal(random) * decibels / 20.0) - 1.0,
    })
}

fn filter(samples: &mut [f32], bands: &[Band; BANDS]) {
    // This tiny offset keeps the states from fading into subnormal numbers, which are slow.
    const OFFSET: f32 = 1e-20;
    let shares = (bands.each_ref()).map(|band| (1.0 + band.tangent * (band.tangent + 1.0)).recip());
    let mut states = [[0.0; 2]; BANDS];
    for sample in samples {
        for ((band, share), [first, second]) in bands.iter().zip(shares).zip(&mut states) {
            let passed = share * (*first + band.tangent * (*sample + OFFSET - *second));
            *first = 2.0 * passed - *first + OFFSET;
            *second += 2.0 * band.tangent * passed;
            *sample += band.excess * passed;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_has_its_gain_at_its_centre_and_none_far_from_it() {
        let gain = |frequency: f32| {
            let bands = [3.0, 0.0, 0.0].map(|excess| Band {
                tangent: (PI * 0.05).tan(),
                excess,
            });
            let mut wave = Vec::from_iter((0..4000).map(|t| (TAU * frequency * t as f32).sin()));
            filter(&mut wave, &bands);
            (wave[2000..].iter().map(|x| x * x).sum::<f32>() / 1000.0).sqrt()
        };
        assert!((gain(0.05) - 4.0).abs() < 0.01);
        assert!((gain(0.001) - 1.0).abs() < 0.01);
    }
}
