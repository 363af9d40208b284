//! Warns of test or calibration data that overlaps the training data.

use super::{Resolution, Seen};
use crate::dataset::{Dataset, Form};
use crate::support::ui::{Ui, count, list};
use std::collections::BTreeSet;

impl Dataset {
    /// Warns if this data, for `purpose`, shares groups or samples with `training`.
    pub fn check_apart_from(&self, training: &Self, window: usize, purpose: &str, ui: &Ui) {
        let groups = |data: &Self| {
            BTreeSet::from_iter(data.recordings.iter().filter_map(|r| r.group.clone()))
        };
        let shared = &groups(self) & &groups(training);
        let what = if shared.is_empty() {
            let exact = Resolution {
                window,
                scalings: &[],
            };
            let seen = Seen::of(training, exact).recordings(self, exact);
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
