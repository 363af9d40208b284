//! Finds sound that has only a telephone's band, whatever its rate.

use super::Dataset;
use std::f64::consts::{PI, TAU};

/// The top of a telephone's band, as sound that was recorded at 8 kHz has it.
const NARROW_HERTZ: f64 = 4000.0;
/// The high-pass filter stops that band. Its slope is centred here, and it lasts so long.
const CUT_OFF_HERTZ: f64 = 4800.0;
const FILTER_SECONDS: f64 = 0.004;
/// The band above is empty if it has less than this share of the power. Speech has ten times that
/// or more.
const EMPTY: f64 = 1e-4;
/// The first seconds of so many recordings are measured, at every so many samples.
const RECORDINGS: usize = 64;
const SECONDS: f64 = 3.0;
const STRIDE: usize = 7;

impl Dataset {
    /// The top of the band that holds the sound, whose rate is `hertz`.
    pub fn highest_frequency(&self, hertz: f64) -> f64 {
        if hertz <= 2.0 * CUT_OFF_HERTZ {
            return hertz / 2.0;
        }
        let taps = high_pass(hertz);
        let width = self.channels.len();
        let [mut high, mut all] = [0.0; 2];
        let spacing = self.recordings.len().div_ceil(RECORDINGS).max(1);
        for recording in self.recordings.iter().step_by(spacing) {
            for channel in 0..width {
                let samples = recording.values.iter().skip(channel).step_by(width);
                let samples = Vec::from_iter(
                    samples
                        .take((SECONDS * hertz) as usize)
                        .map(|&x| f64::from(x)),
                );
                let mean = samples.iter().sum::<f64>() / samples.len() as f64;
                for around in samples.windows(taps.len()).step_by(STRIDE) {
                    let terms = around.iter().zip(&taps).map(|(x, tap)| (x - mean) * tap);
                    high += terms.sum::<f64>().powi(2);
                    all += (around[taps.len() / 2] - mean).powi(2);
                }
            }
        }
        if high < EMPTY * all {
            NARROW_HERTZ
        } else {
            hertz / 2.0
        }
    }
}

/// The taps of a windowed sinc, under Blackman's taper.
fn high_pass(hertz: f64) -> Vec<f64> {
    let reach = (FILTER_SECONDS * hertz / 2.0) as i32;
    let cut_off = CUT_OFF_HERTZ / hertz;
    let tap = |offset: i32| {
        let time = f64::from(offset);
        let angle = PI * time / f64::from(reach);
        let taper = 0.42 + 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos();
        match offset {
            0 => 1.0 - 2.0 * cut_off,
            _ => -taper * (TAU * cut_off * time).sin() / (PI * time),
        }
    };
    (-reach..=reach).map(tap).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::{Form, Recording};

    #[test]
    fn a_faint_hiss_above_a_telephones_band_keeps_the_whole_band() {
        for (hiss, expected) in [(0.0, 4000.0), (0.03, 8000.0)] {
            let tone = |hertz: f64, time: i32| (TAU * hertz * f64::from(time) / 16_000.0).sin();
            let values =
                (0..4000).map(|time| (5.0 + tone(3900.0, time) + hiss * tone(6100.0, time)) as f32);
            let clip = Recording::item("clip".into(), 0, None, values.collect());
            let data = Dataset::of_items(Form::Windows(4000), 1, vec![clip]);
            assert_eq!(data.highest_frequency(16_000.0), expected);
        }
    }
}
