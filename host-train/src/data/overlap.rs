//! What two sides of the data have in common.

use super::{Dataset, Form, Grouped, Seen, number, seen};
use crate::ui::{Ui, count, list};
use std::collections::{BTreeSet, HashMap};

impl Dataset {
    /// Warns if this data, for `purpose`, shares groups or samples with `training`.
    pub fn check_apart_from(&self, training: &Self, window: usize, purpose: &str, ui: &Ui) {
        let groups = |data: &Self| {
            BTreeSet::from_iter(data.recordings.iter().filter_map(|r| r.group.clone()))
        };
        let shared = &groups(self) & &groups(training);
        let what = if shared.is_empty() {
            let seen = Seen::of(training, window).recordings(self, window);
            match (seen.iter().filter(|&&seen| seen).count(), self.form) {
                (0, _) => return,
                (copies, Form::Stream) => format!("rows of {}", count(copies, "recording")),
                (copies, Form::Windows(_)) => format!("samples of {}", count(copies, "window")),
                (copies, form) => count(copies, form.noun()),
            }
        } else {
            format!("the groups {}", list(shared))
        };
        ui.warn(format_args!(
            "the {purpose} data shares {what} with the training data, so its figures are \
             optimistic; remove duplicates, or keep them in one group"
        ));
    }
}

impl Grouped {
    /// Joins groups that hold copies of one recording, so that no copy is held out from its
    /// original. Groups that the user has named stay as they are, and so do all if joining would
    /// leave a class in one group.
    pub fn with_copies_joined(mut self, ui: &Ui) -> Self {
        let recordings = &self.data.recordings;
        if recordings.iter().any(|r| r.group.is_some()) || seen::repeats_by_chance(&self.data) {
            return self;
        }
        // Each group points at an earlier one that it has been joined to, or at itself.
        let mut parents = Vec::from_iter(0..self.count());
        let root = |parents: &[usize], mut group: usize| {
            while parents[group] != group {
                group = parents[group];
            }
            group
        };
        let (mut originals, mut copies) = (HashMap::new(), 0);
        for (recording, &group) in recordings.iter().zip(&self.groups) {
            // A sensor at rest gives equal recordings that are no copies.
            let mut samples = recording.values.chunks(self.data.channels.len());
            let first = samples.next();
            if samples.len() > 0 && samples.all(|sample| Some(sample) == first) {
                continue;
            }
            let original = *originals
                .entry(seen::hash(&recording.values))
                .or_insert(group);
            let [a, b] = [original, group].map(|group| root(&parents, group));
            parents[a.max(b)] = a.min(b);
            copies += usize::from(a != b);
        }
        if copies == 0 {
            return self;
        }
        let lonely = self.lonely_classes().len();
        let joined = number(self.groups.iter().map(|&group| root(&parents, group)));
        let apart = std::mem::replace(&mut self.groups, joined);
        if self.lonely_classes().len() > lonely {
            self.groups = apart;
            return self;
        }
        let noun = match self.data.form {
            Form::Stream => "recording",
            form => form.noun(),
        };
        ui.say(format_args!(
            "Found {}; each counts as one group with its original",
            count(copies, &format!("duplicate {noun}"))
        ));
        self
    }
}
