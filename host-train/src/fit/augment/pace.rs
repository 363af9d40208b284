//! Plays a window faster or slower.

use crate::dataset::{Dataset, WindowIndex};
use crate::support::seed::Random;
use rand::RngExt;
use std::f32::consts::PI;
use std::sync::LazyLock;

/// The samples around a point that give its value. Two, as in linear interpolation, would dull the
/// high frequencies, so that every copy of a vibration differed from the real thing.
const TAPS: usize = 8;
/// The points between two samples that have weights of their own.
const PHASES: usize = 256;

/// The Lanczos weights of each phase, which sum to 1.
static WEIGHTS: LazyLock<[[f32; TAPS]; PHASES]> = LazyLock::new(|| {
    let sinc = |x: f32| {
        if x == 0.0 {
            1.0
        } else {
            (PI * x).sin() / (PI * x)
        }
    };
    std::array::from_fn(|phase| {
        let weights: [f32; TAPS] = std::array::from_fn(|tap| {
            let distance = (TAPS / 2 - 1) as f32 + phase as f32 / PHASES as f32 - tap as f32;
            sinc(distance) * sinc(distance / (TAPS / 2) as f32)
        });
        weights.map(|weight| weight / weights.iter().sum::<f32>())
    })
});

/// A window from near `place`, at `speed` as far as that fits within the same recording. Also
/// returns the speed that it has.
pub fn near(
    data: &Dataset,
    place: WindowIndex,
    window: usize,
    speed: f64,
    random: &mut Random,
) -> (Vec<f32>, f64) {
    let recording = &data.recordings[place.recording];
    let last = (data.length(recording) - 1) as f64;
    let steps = (window - 1) as f64;
    let speed = speed.min(last / steps);
    let start = place.start as f64 + random.random_range(-0.25..0.25) * steps;
    let start = start.min(last - speed * steps).max(0.0);
    let values = played(&recording.values, data.channels.len(), start, speed, window);
    (values, speed)
}

/// So many samples of `values`, from the time `start` on and `speed` apart. The first and the last
/// sample go on beyond the ends.
pub fn played(values: &[f32], width: usize, start: f64, speed: f64, length: usize) -> Vec<f32> {
    // Only the part in reach is copied, one channel at a time, so that the taps lie side by side.
    let first = start.floor() as isize - (TAPS / 2 - 1) as isize;
    let offset = start - start.floor();
    let reach = (offset + speed * length as f64) as isize + TAPS as isize + 1;
    let last = (values.len() / width - 1) as isize;
    let phases = &*WEIGHTS;
    let mut output = vec![0.0; length * width];
    for channel in 0..width {
        let rows = (first..first + reach).map(|row| row.clamp(0, last) as usize);
        let source = Vec::from_iter(rows.map(|row| values[row * width + channel]));
        for (step, output) in output.iter_mut().skip(channel).step_by(width).enumerate() {
            let time = ((offset + speed * step as f64) * PHASES as f64) as usize;
            let taps = &source[time / PHASES..][..TAPS];
            // Weighing differences keeps a flat channel exactly flat.
            let centre = taps[TAPS / 2 - 1];
            let terms = taps.iter().zip(&phases[time % PHASES]);
            *output = centre + terms.map(|(x, weight)| (x - centre) * weight).sum::<f32>();
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fast_wave_keeps_its_size_between_the_samples() {
        let wave = |time: f64| (0.6 * std::f64::consts::PI * time).sin() as f32;
        let values = Vec::from_iter((0..200).flat_map(|time| [wave(time.into()), 7.0]));
        for (step, sample) in played(&values, 2, 10.5, 1.25, 100).chunks(2).enumerate() {
            assert!((sample[0] - wave(10.5 + 1.25 * step as f64)).abs() < 0.03);
            assert_eq!(sample[1], 7.0);
        }
    }
}
