//! What may be wrong with data that could be read.

use super::{Dataset, Form, Recording};
use crate::ui::{Ui, count, list};
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A channel that rises through fewer rows than this may do so by chance.
const COUNTER_ROWS: usize = 30;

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

    /// Warns of labels that are not among the `known`.
    pub fn check_labels(&self, known: &[String], ui: &Ui) {
        let mut unknown = self.labels();
        unknown.retain(|label| !known.contains(label));
        if !unknown.is_empty() {
            ui.warn(format_args!(
                "the model has no class {}; its guesses there count as wrong",
                list(unknown)
            ));
        }
    }

    /// With the names of `classes` in place of labels that are all their indices, unless some name
    /// is a number itself.
    pub fn with_classes_named(mut self, classes: &[String], ui: &Ui) -> Self {
        let named = |label: &str| classes.get(label.parse::<usize>().ok()?);
        let labels = self.labels();
        if !labels.is_empty()
            && labels.iter().all(|label| named(label).is_some())
            && classes.iter().all(|class| class.parse::<f64>().is_err())
        {
            ui.say(format_args!(
                "Taking the labels 0, 1 and so on as {}",
                list(classes)
            ));
            for recording in &mut self.recordings {
                recording.label = recording
                    .label
                    .as_deref()
                    .and_then(named)
                    .map(|name| name.as_str().into());
            }
        }
        self
    }

    /// Warns of `classes` that this calibration data lacks.
    pub fn check_covers(&self, classes: &[String], ui: &Ui) {
        let present = BTreeSet::from_iter(self.labels());
        let missing = Vec::from_iter(classes.iter().filter(|class| !present.contains(*class)));
        if !missing.is_empty() {
            ui.warn(format_args!(
                "the calibration groups lack {}, so the limits and figures do not cover that; \
                 record each class in more groups",
                list(missing)
            ));
        }
    }

    /// The recordings that have a label; at least one.
    pub fn labelled(mut self, ui: &Ui) -> Result<Self> {
        if self.label_column.is_none() {
            ensure!(
                self.recordings.iter().any(|r| r.is_item),
                "no column holds the labels; call one \"label\" or name it with --label, or take \
                 them from the names of folders or files with --label-from"
            );
            bail!(
                "there are no labels; give an array's in a file, with --labels or --test-labels, \
                 and put pictures in a folder for each class"
            );
        }
        let blank = self.recordings.iter().filter(|r| r.label.is_none());
        if let Some(first) = blank.clone().next() {
            ui.warn(format_args!(
                "passing over {} without a label, the first at {}",
                match first.is_item {
                    true => count(blank.count(), self.form.noun()),
                    false => count(blank.map(|r| self.length(r)).sum(), "row"),
                },
                first.locate(0),
            ));
        }
        self.recordings.retain(|r| r.label.is_some());
        ensure!(!self.recordings.is_empty(), "every label is empty");
        Ok(self)
    }

    /// Warns of arrays whose axes look mixed up, of channels that are constant or look like
    /// counters, and of labels that differ only in letter case.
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
        let is_constant = |&channel: &usize| {
            let mut values = self.column(channel).map(|(.., value)| value);
            values
                .next()
                .is_some_and(|first| values.all(|value| value == first))
        };
        let constant = Vec::from_iter(
            (0..channels)
                .filter(is_constant)
                .map(|channel| &self.channels[channel]),
        );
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
            if all >= COUNTER_ROWS && rising * 100 >= all * 98 {
                ui.warn(format_args!(
                    "the channel {name:?} rises with nearly every row; if it is a clock, rename \
                     it \"time_ms\" or \"time_s\", and if it is a counter, pass --ignore {name:?}"
                ));
            }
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

    /// Warns if this data, for `purpose`, shares groups or whole recordings with `training`.
    pub fn check_apart_from(&self, training: &Self, purpose: &str, ui: &Ui) {
        let groups = |data: &Self| {
            BTreeSet::from_iter(data.recordings.iter().filter_map(|r| r.group.clone()))
        };
        let shared = &groups(self) & &groups(training);
        let bits =
            |recording: &Recording| Vec::from_iter(recording.values.iter().map(|v| v.to_bits()));
        let seen: HashSet<_> = training.recordings.iter().map(bits).collect();
        let copies = self
            .recordings
            .iter()
            .filter(|r| seen.contains(&bits(r)))
            .count();
        let what = match (shared.is_empty(), copies) {
            (true, 0) => return,
            (true, _) => count(
                copies,
                if self.form == Form::Stream {
                    "recording"
                } else {
                    self.form.noun()
                },
            ),
            (false, _) => format!("the groups {}", list(shared)),
        };
        ui.warn(format_args!(
            "the {purpose} data shares {what} with the training data, so its figures are \
             optimistic; remove duplicates, or keep them in one group"
        ));
    }
}
