//! Warns of data that could be read, but would train badly.

use super::{Dataset, Form};
use crate::support::ui::{Ui, count, list};
use anyhow::{Result, ensure};
use std::collections::HashMap;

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
            let first = first.locate(0);
            ui.warn_of(1 + short.count(), move |short| {
                format!("passing over {} shorter than a window of {window} samples, the first at {first}", count(short, "recording"))
            });
        }
        Ok(())
    }

    /// [Checks the lengths](Self::check_lengths) of the recordings, or of the streams if they
    /// `stay_whole`.
    pub fn check_runs(&self, window: usize, stay_whole: bool, ui: &Ui) -> Result<()> {
        match stay_whole {
            true => self.with_streams_joined().check_lengths(window, ui),
            false => self.check_lengths(window, ui),
        }
    }

    /// Warns of arrays whose axes may be mixed up, of channels that hardly change, of an unknown
    /// unit of time, and of labels that differ only in letter case.
    pub fn check_for_training(&self, ui: &Ui) {
        let channels = self.channels.len();
        if let Form::Windows(samples) = self.form
            && samples <= channels
        {
            ui.warn(format_args!(
                "the windows have {samples} samples of {channels} channels; channels go on the last \
                 axis, and grey images need the shape (images, height, width, 1)"
            ));
        }
        let constant = self.channels_that(|channel| self.is_constant(channel));
        if !constant.is_empty() {
            ui.warn(format_args!(
                "these channels never change: {}. They teach nothing, and any change in the field \
                 will count as a fault or as unfamiliar; check the sensor, or --ignore them",
                list(constant)
            ));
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
        if let Some(step) = self.reading.time_step {
            ui.warn(format_args!(
                "the time column rises by {step} but states no unit, so the model and its exports \
                 will state no sample rate; pass --time-unit s, ms, us or ns"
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

    pub(crate) fn is_constant(&self, channel: usize) -> bool {
        let mut values = self.column(channel).map(|(.., value)| value);
        values
            .next()
            .is_some_and(|first| values.all(|value| value == first))
    }

    pub(crate) fn changes_only_between_recordings(&self, channel: usize) -> bool {
        let mut steps = self.column(channel).zip(self.column(channel).skip(1));
        !self.is_constant(channel) && steps.all(|((.., a), (_, sample, b))| sample == 0 || a == b)
    }
}
