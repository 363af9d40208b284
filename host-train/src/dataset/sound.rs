//! Brings recordings of sound to a model's rate, pads short clips, and finds the silent windows.

use super::{Dataset, Form, Rate, ReadOptions, Recording, WindowIndex, Windowing, is_same_hertz};
use crate::support::ui::{Ui, count};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

/// The fastest sound that is resampled.
const HIGHEST_HERTZ: f32 = 48_000.0;
/// A clip that is shorter than a window by this factor is a fragment, and is not padded.
const MOST_PADDING: usize = 20;
/// A window is silent if it has less than this share of the power of its recording's loudest window.
const SILENT: f32 = 0.01;
const FILTER_TAPS: usize = 128;
const CHUNK_SAMPLES: usize = 1024;

impl Dataset {
    /// Resamples data for a model that has a rate of `hertz`, if its training data was taken as
    /// sound, as `reading` tells. Data without a rate has that of the training data.
    pub fn like_sound(
        mut self,
        reading: &ReadOptions,
        hertz: Option<f32>,
        ui: &Ui,
    ) -> Result<Self> {
        let Some((recorded, hertz)) = reading.sound_hertz.zip(hertz) else {
            return Ok(self);
        };
        self.reading.sound_hertz = Some(recorded);
        let from = self.likely_rate().map_or(recorded, |own| {
            let agrees = |&hertz: &f32| own.agrees_with(Rate { hertz, ..own });
            [hertz, recorded]
                .into_iter()
                .find(agrees)
                .unwrap_or(own.hertz)
        });
        self.resampled(from, hertz, ui)
    }

    /// Lowers the rate from `from` hertz to `to`. Counts stay whole numbers that fit `i16`.
    pub fn resampled(mut self, from: f32, to: f32, ui: &Ui) -> Result<Self> {
        if is_same_hertz(from.into(), to.into()) {
            return Ok(self);
        }
        ensure!(
            from > to,
            "the sample rate is {from} Hz, but the model's is {to} Hz, and it listens to \
             frequencies that this sound lacks; record at {to} Hz or more"
        );
        ensure!(
            from <= HIGHEST_HERTZ || is_same_hertz(from.into(), HIGHEST_HERTZ.into()),
            "the sample rate is {from} Hz, but sound may have at most {HIGHEST_HERTZ} Hz; resample \
             it to {to} Hz"
        );
        ui.say(format_args!(
            "Resampling the sound from {from} Hz to {to} Hz. The firmware must push {to} samples a \
             second, so set the microphone to that rate, or filter and decimate"
        ));
        let ratio = f64::from(to) / f64::from(from);
        let width = self.channels.len();
        let filter = SincInterpolationParameters::new(FILTER_TAPS, WindowFunction::BlackmanHarris2);
        let resampler =
            || Async::new_sinc(ratio, 1.0, &filter, CHUNK_SAMPLES, width, FixedAsync::Input);
        let share = self.recordings.len().div_ceil(rayon::current_num_threads());
        (self.recordings.par_chunks_mut(share.max(1))).try_for_each(|recordings| {
            let resampler = &mut resampler()?;
            (recordings.iter_mut()).try_for_each(|recording| resample(recording, resampler))
        })?;
        if let (Form::Windows(_), Some(first)) = (self.form, self.recordings.first()) {
            self.form = Form::Windows(self.length(first));
        }
        self.resampled_from_hertz = Some(from);
        self.rate = Some(Rate::exact(to));
        Ok(self)
    }

    /// The windows that a label says something about: all but the silent ones between words.
    pub fn audible_windows(&self, windowing: Windowing) -> Vec<WindowIndex> {
        self.audible(self.windows(windowing), windowing.window)
    }

    /// The audible ones among `windows` of this `length`, which are in order.
    pub fn audible(&self, windows: Vec<WindowIndex>, length: usize) -> Vec<WindowIndex> {
        if !self.reading.is_sound() {
            return windows;
        }
        let power =
            |&window: &WindowIndex| self.frame_powers(self.values(window, length), length)[0];
        let mut audible = Vec::new();
        for windows in windows.chunk_by(|a, b| a.recording == b.recording) {
            if let [only] = windows {
                audible.push(*only);
                continue;
            }
            let least = SILENT * windows.iter().map(power).fold(0.0, f32::max);
            audible.extend(windows.iter().filter(|window| power(window) >= least));
        }
        audible
    }

    /// Lengthens each clip of sound that is shorter than `window` with silence at its end. If streams
    /// are to `stay_whole`, a recording that is part of a longer one is no clip.
    pub fn padded(mut self, window: usize, stay_whole: bool, ui: &Ui) -> Self {
        let width = self.channels.len();
        let is_sound = self.reading.is_sound();
        let streams = self.streams().into_iter();
        let are_clips =
            streams.flat_map(|s| std::iter::repeat_n(s.len() == 1 || !stay_whole, s.len()));
        let clips = self.recordings.iter_mut().zip(are_clips);
        let clips =
            clips.filter_map(|(recording, is_clip)| (is_sound && is_clip).then_some(recording));
        let is_short = |recording: &&mut Recording| {
            (window.div_ceil(MOST_PADDING)..window).contains(&(recording.values.len() / width))
        };
        let mut padded = 0;
        for recording in clips.filter(is_short) {
            let silence = silence(&recording.values, width);
            let missing = window * width - recording.values.len();
            (recording.values).extend(silence.iter().cycle().take(missing));
            padded += 1;
        }
        if padded > 0 {
            ui.say(format_args!(
                "Padding {} with silence, to a window of {window} samples",
                count(padded, "short clip")
            ));
            if let Form::Windows(_) = self.form {
                self.form = Form::Windows(window);
            }
        }
        self
    }
}

fn resample(recording: &mut Recording, resampler: &mut Async<f32>) -> Result<()> {
    let width = resampler.nbr_channels();
    let length = recording.values.len() / width;
    // The filter takes zeros beyond both ends, which would make a click of any offset.
    let silence = silence(&recording.values, width);
    let centred = recording.values.iter().zip(silence.iter().cycle());
    let centred = Vec::from_iter(centred.map(|(value, silence)| value - silence));
    let input = InterleavedSlice::new(&centred, width, length)?;
    let output = resampler.process_all(&input, length, None)?.take_data();
    let has_counts = has_counts(&recording.values);
    let values = output.iter().zip(silence.iter().cycle());
    let values = values.map(|(value, silence)| match has_counts {
        true => f32::from((value + silence).round() as i16),
        false => value + silence,
    });
    recording.values = values.collect();
    if !recording.is_item {
        recording.first_row = (recording.first_row as f64 * resampler.resample_ratio()) as usize;
    }
    Ok(())
}

/// A sample of silence: each channel's mean, since a microphone may have an offset.
fn silence(values: &[f32], width: usize) -> Vec<f32> {
    let has_counts = has_counts(values);
    let mean = |channel| {
        let samples = values.iter().skip(channel).step_by(width);
        let mean = samples.clone().map(|&x| f64::from(x)).sum::<f64>() / samples.len() as f64;
        (if has_counts { mean.round() } else { mean }) as f32
    };
    (0..width).map(mean).collect()
}

/// Whether all `values` are whole numbers that fit `i16`, as a sensor's counts are.
pub fn has_counts(values: &[f32]) -> bool {
    values.iter().all(|&value| f32::from(value as i16) == value)
}
