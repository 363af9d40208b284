//! The usual window for each kind of signal.

use crate::dataset::{Dataset, Form, Signal};
use crate::pipeline::{Arch, Settings};
use crate::support::ui::Ui;
use credal_nostd::tooling::limits;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A window of motion lasts about as long as one repetition of a movement, within these lengths.
const MOTION_SECONDS: f32 = 2.5;
const MOTION_SAMPLES: RangeInclusive<usize> = 16..=256;
/// A window of vibration holds a few turns of most shafts.
const VIBRATION_SECONDS: f32 = 0.2;
const VIBRATION_SAMPLES: RangeInclusive<usize> = 256..=4096;
/// A window of sound lasts a second, which holds any one word.
const SOUND_SAMPLES: RangeInclusive<usize> = 128..=limits::WINDOW;
/// The window of a stream without a rate.
const UNTIMED_SAMPLES: usize = 128;

impl Settings {
    /// The window that a model of `data` has, unless the search finds a better one.
    pub fn window_for(&self, data: &Dataset) -> usize {
        let usual = || match data.signal(None) {
            // Short clips are padded.
            Signal::Sound => self.uncut_window(data),
            Signal::Motion | Signal::Vibration => cut_to_fit(self.uncut_window(data), data),
        };
        self.fixed_window(data).unwrap_or_else(usual)
    }

    /// The window that the user or the data's form fixes, if either does.
    pub(crate) fn fixed_window(&self, data: &Dataset) -> Option<usize> {
        self.window.or(data.form.item_length())
    }

    /// Warns if the recordings of `data` are too short for the usual window.
    pub(crate) fn check_window(&self, data: &Dataset, ui: &Ui) {
        let window = self.window_for(data);
        let usual = self.uncut_window(data);
        if data.form == Form::Stream && self.window.is_none() && window < usual {
            ui.warn(format_args!(
                "the window is cut from {usual} to {window} samples to fit the recordings; record \
                 longer ones, or for gestures between labelled pauses, pass --background"
            ));
        }
    }

    fn uncut_window(&self, data: &Dataset) -> usize {
        let Some(hertz) = data.likely_rate().map(|rate| rate.hertz) else {
            return UNTIMED_SAMPLES;
        };
        let power_of_two = |seconds: f32| (hertz * seconds).log2().round().exp2() as usize;
        let is_spectrogram = data.is_sound && self.arch_for(data) == Arch::Mel;
        let (samples, range) = match data.signal(None) {
            signal if signal == Signal::Sound || is_spectrogram => (hertz as usize, SOUND_SAMPLES),
            Signal::Vibration => (power_of_two(VIBRATION_SECONDS), VIBRATION_SAMPLES),
            _ => (power_of_two(MOTION_SECONDS), MOTION_SAMPLES),
        };
        samples.clamp(*range.start(), *range.end())
    }
}

/// Cuts `window` so that nine tenths of each class's samples lie in recordings that hold one. A
/// very rare class, which may be a mistyped label, has no say.
fn cut_to_fit(window: usize, data: &Dataset) -> usize {
    let mut lengths = BTreeMap::<_, Vec<usize>>::new();
    for recording in &data.recordings {
        lengths
            .entry(&recording.label)
            .or_default()
            .push(data.length(recording));
    }
    let rare = lengths.values().flatten().sum::<usize>() / lengths.len().max(1) / 20;
    let caps = lengths.into_values().filter_map(|mut lengths| {
        lengths.sort_unstable();
        let total = lengths.iter().sum::<usize>();
        let mut shorter = 0;
        lengths.into_iter().find(|length| {
            shorter += length;
            total > rare && shorter * 10 > total
        })
    });
    caps.fold(window, usize::min)
}
