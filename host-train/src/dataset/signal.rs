//! Tells motion, vibration and sound apart, since each has defaults of its own.

use super::{Dataset, Form, Recording, is_same_hertz};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A signal at this rate or above is vibration, unless it is sound.
const VIBRATION_HERTZ: f32 = 500.0;
/// Without a rate, a window this long shows vibration.
const VIBRATION_WINDOW: usize = 512;
/// A file that does not say that it is sound may still be, at one of these rates.
const SOUND_RATES: [f64; 9] = [
    8000.0, 11_025.0, 15_625.0, 16_000.0, 22_050.0, 24_000.0, 32_000.0, 44_100.0, 48_000.0,
];
/// Sound files that last at most this long are clips, however steady they are.
const CLIP_SECONDS: f32 = 1.5;

/// Loudness is measured over frames that hold a few turns of most shafts. A clip that has been trimmed
/// to its word gets shorter ones, so that it has this many.
const FRAME_SECONDS: RangeInclusive<f32> = 0.025..=0.06;
const FEWEST_FRAMES: usize = 16;
/// A recording rises and falls if its loudest frame has this many times the power of its quiet ones.
const LEAST_CONTRAST: f32 = 16.0;

/// The kind of signal that a stream or a set of windows holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Signal {
    /// A slow signal, such as the movement of a limb.
    #[default]
    Motion,
    /// A fast and steady signal, such as a machine's vibration or noise.
    Vibration,
    /// Words or other short sounds.
    Sound,
}

impl Dataset {
    /// The kind of signal, given the `window` that the user or the data's form fixes.
    pub fn signal(&self, window: Option<usize>) -> Signal {
        let is_fast = match self.likely_rate() {
            Some(rate) => rate.hertz >= VIBRATION_HERTZ,
            None => {
                !self.form.is_image() && window.is_some_and(|window| window >= VIBRATION_WINDOW)
            }
        };
        match (self.reading.sound_hertz, is_fast) {
            (Some(_), _) => Signal::Sound,
            (None, true) => Signal::Vibration,
            (None, false) => Signal::Motion,
        }
    }

    /// Whether the recordings are words or other short sounds, whatever files they came in.
    pub fn holds_short_sounds(&self) -> bool {
        let Some(hertz) = self.rate.map(|rate| rate.hertz) else {
            return false;
        };
        let may_be_sound = matches!(self.form, Form::Stream | Form::Windows(_))
            && self.channels.len() <= 2
            && (SOUND_RATES.iter()).any(|&rate| is_same_hertz(rate, hertz.into()));
        let is_clip = |r: &Recording| self.length(r) as f32 <= CLIP_SECONDS * hertz;
        let is_short_sound =
            |r: &Recording| (self.is_sound && is_clip(r)) || self.rises_and_falls(r, hertz);
        (self.is_sound || may_be_sound) && self.holds_in_half_the_classes(is_short_sound)
    }

    /// The power of each `frame` of `values`, about its mean and summed over the channels.
    pub fn frame_powers(&self, values: &[f32], frame: usize) -> Vec<f32> {
        let width = self.channels.len();
        let power = |frame: &[f32], channel: usize| {
            let samples = frame.iter().skip(channel).step_by(width);
            let mean = samples.clone().sum::<f32>() / samples.len() as f32;
            samples.map(|sample| (sample - mean).powi(2)).sum::<f32>()
        };
        let frames = values.chunks_exact(frame * width);
        frames
            .map(|frame| (0..width).map(|channel| power(frame, channel)).sum())
            .collect()
    }

    fn rises_and_falls(&self, recording: &Recording, hertz: f32) -> bool {
        let [shortest, longest] = [FRAME_SECONDS.start(), FRAME_SECONDS.end()]
            .map(|seconds| (seconds * hertz).ceil() as usize);
        let frame = (self.length(recording) / FEWEST_FRAMES).clamp(shortest, longest);
        let mut powers = self.frame_powers(&recording.values, frame);
        powers.sort_unstable_by(f32::total_cmp);
        (powers.last()).is_some_and(|&loudest| loudest > LEAST_CONTRAST * powers[powers.len() / 10])
    }

    /// Whether `test` holds for most recordings, in at least half of the classes.
    fn holds_in_half_the_classes(&self, test: impl Fn(&Recording) -> bool) -> bool {
        let mut balances = BTreeMap::<_, isize>::new();
        for recording in &self.recordings {
            *balances.entry(&recording.label).or_default() += if test(recording) { 1 } else { -1 };
        }
        2 * balances.values().filter(|&&balance| balance > 0).count() >= balances.len()
    }
}
