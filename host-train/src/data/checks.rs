//! What may be wrong with data that could be read.

use super::{Dataset, Form, Rate};
use crate::ui::{Ui, count, list};
use anyhow::{Result, ensure};
use std::collections::HashMap;
use std::ops::Range;

/// A channel that rises through fewer rows than this may do so by chance.
const COUNTER_ROWS: usize = 30;
/// Outside these rates, a guess at the unit of time may well be off by a factor of 1000.
const LIKELY_HERTZ: Range<f32> = 2.0..900.0;

impl Dataset {
    /// Fails if no recording holds a `window`, and warns if some do not.
    pub fn check_lengths(&self, window: usize, ui: &Ui) -> Result<()> {
        let longest = self
            .recordings
            .iter()
            .map(|r| self.length(r))
            .max()
            .unwrap_or(0);
        ensure!(
            longest >= window || !self.is_sound,
            "a window is {window} samples, but the longest sound has {longest}; pad it with background noise"
        );
        ensure!(
            longest >= window,
            "a window is {window} samples, but the longest run without a change of file, label \
             or group, or a gap in time, has {longest}"
        );
        let mut short = self.recordings.iter().filter(|r| self.length(r) < window);
        if let Some(first) = short.next() {
            ui.warn(format_args!(
                "passing over {} shorter than a window of {window} samples, the first at {}",
                count(1 + short.count(), "recording"),
                first.locate(0),
            ));
        }
        Ok(())
    }

    /// Warns of arrays whose axes look mixed up, of channels that look like no sensor's, of an
    /// unlikely rate, and of labels that differ only in letter case.
    pub fn check_for_training(&self, ui: &Ui) {
        let channels = self.channels.len();
        match self.form {
            Form::Images { height, .. } if height <= 4 && channels > 4 => ui.warn(format_args!(
                "the images are {height} high and have {channels} channels; if the channels come \
                 first, as in PyTorch, move them to the last axis"
            )),
            Form::Windows(samples) if samples <= channels => ui.warn(format_args!(
                "the windows have {samples} samples of {channels} channels; channels go on the last \
                 axis, and grey images need the shape (images, height, width, 1)"
            )),
            _ => {}
        }
        let constant = self.channels_that(|channel| self.is_constant(channel));
        if !constant.is_empty() {
            ui.warn(format_args!(
                "these channels never change: {}. They teach nothing, and any change in the field \
                 will count as a fault or as unfamiliar; check the sensor, or --ignore them",
                list(constant)
            ));
        }
        let has_rows = matches!(self.form, Form::Stream | Form::Table);
        for (channel, name) in self.channels.iter().enumerate().filter(|_| has_rows) {
            let steps = self.column(channel).zip(self.column(channel).skip(1));
            let steps = steps
                .filter(|(a, b)| a.0.source == b.0.source)
                .map(|(a, b)| b.2 - a.2);
            let (all, rising) = (
                steps.clone().count(),
                steps.filter(|&step| step > 0.0).count(),
            );
            // As an f32, a count since 1970 hardly moves.
            let is_date = self.column(channel).all(|(.., value)| value > 1e9);
            if all >= COUNTER_ROWS && (rising * 100 >= all * 98 || is_date) {
                ui.warn(format_args!(
                    "the channel {name:?} rises like a clock; if it is one, rename \
                     it \"time_ms\" or \"time_s\", and if it is a counter, pass --ignore {name:?}"
                ));
            }
        }
        let fixed = self.channels_that(|channel| {
            self.form == Form::Stream && self.changes_only_between_recordings(channel)
        });
        if !fixed.is_empty() {
            ui.warn(format_args!(
                "these channels change only between recordings: {}. If one is no sensor's, give it to \
                 --label, --group or --ignore",
                list(fixed)
            ));
        }
        if let Some(Rate {
            hertz,
            guessed: true,
        }) = self.rate
            && !LIKELY_HERTZ.contains(&hertz)
        {
            ui.warn(format_args!(
                "the rate of {hertz} Hz rests on a guess at the unit of time; if it is wrong, name the \
                 column \"time_s\", \"time_ms\" or \"time_us\""
            ));
        }
        let mut spellings = HashMap::new();
        for label in self.labels() {
            if let Some(other) = spellings.insert(label.to_lowercase(), label.clone()) {
                ui.warn(format_args!(
                    "{other:?} and {label:?} are two classes; spell them alike if they are one"
                ));
            }
        }
    }

    fn channels_that(&self, test: impl Fn(usize) -> bool) -> Vec<&String> {
        let chosen = (0..self.channels.len()).filter(|&channel| test(channel));
        chosen.map(|channel| &self.channels[channel]).collect()
    }

    fn is_constant(&self, channel: usize) -> bool {
        let mut values = self.column(channel).map(|(.., value)| value);
        values
            .next()
            .is_some_and(|first| values.all(|value| value == first))
    }

    fn changes_only_between_recordings(&self, channel: usize) -> bool {
        let mut steps = self.column(channel).zip(self.column(channel).skip(1));
        !self.is_constant(channel) && steps.all(|((.., a), (_, sample, b))| sample == 0 || a == b)
    }
}
