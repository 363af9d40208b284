//! Checks a data set's labels against a model's classes.

use super::{Dataset, LabelSource};
use crate::support::ui::{Ui, count, list};
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The advice for data that has one label or none.
pub const ONLY_NORMAL: &str =
    "If it is all normal running, `train --normal` learns to flag what differs from it";

impl Dataset {
    /// Warns of labels that are not among the `known`.
    pub fn check_labels(&self, known: &[String], ui: &Ui) {
        let mut unknown = self.labels();
        unknown.retain(|label| !known.contains(label));
        if !unknown.is_empty() {
            ui.warn(format_args!(
                "the model has no class {}; its guesses there count as wrong{}",
                list(unknown),
                self.label_hint()
            ));
        }
    }

    /// Replaces the labels by the names of `classes`, if all labels are class indices and no class
    /// is named by a number. A label that spells a class's number or accents in another way is respelt.
    pub fn with_classes_named(mut self, classes: &[String], ui: &Ui) -> Self {
        self = self.with_labels_spelt_like(classes);
        let number = |label: &str| label.parse::<f64>().ok();
        for label in self
            .labels()
            .iter()
            .filter(|label| number(label).is_some() && !classes.contains(label))
        {
            if let Some(class) = classes.iter().find(|class| number(class) == number(label)) {
                let own = self
                    .recordings
                    .iter_mut()
                    .filter(|r| r.label.as_deref() == Some(label));
                own.for_each(|recording| recording.label = Some(class.as_str().into()));
            }
        }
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

    /// Drops the recordings without a label. Fails if none is left.
    pub fn labelled(mut self, ui: &Ui) -> Result<Self> {
        if self.label_column.is_none() {
            ensure!(
                self.recordings.iter().any(|r| r.is_item) && self.reading.row_values.is_none(),
                "no column holds the labels; call one \"label\" or name it with --label, or take \
                 them from the names of folders or files with --names or --label-from"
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
        ensure!(
            !self.recordings.is_empty(),
            "every label is empty{}",
            self.label_hint()
        );
        Ok(self)
    }

    /// Gives every recording the same `label`, in place of any that it has.
    pub fn with_one_label(mut self, label: &str) -> Self {
        let label = Some(Arc::from(label));
        (self.recordings.iter_mut()).for_each(|recording| recording.label.clone_from(&label));
        self
    }

    /// The part of the files' names that held the labels, if no column did.
    pub(crate) fn label_source(&self) -> Option<LabelSource> {
        LabelSource::of_column(self.label_column.as_deref()?)
    }

    /// Advice for a message about wrong labels, if they came from the files' names.
    fn label_hint(&self) -> String {
        self.label_source().map_or(String::new(), |source| {
            format!(
                ". Each file's label is its {}; --names or --label-from says otherwise",
                source.noun()
            )
        })
    }
}
