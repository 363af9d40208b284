//! What two sides of the data have in common.

use super::{Dataset, Form, Recording};
use crate::ui::{Ui, count, list};
use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hasher};

/// So many changing samples do not come twice by chance.
const STRETCH: usize = 32;

impl Dataset {
    /// Warns if this data, for `purpose`, shares groups or rows with `training`.
    pub fn check_apart_from(&self, training: &Self, purpose: &str, ui: &Ui) {
        let groups = |data: &Self| {
            BTreeSet::from_iter(data.recordings.iter().filter_map(|r| r.group.clone()))
        };
        let shared = &groups(self) & &groups(training);
        let what = match shared.is_empty() {
            false => format!("the groups {}", list(shared)),
            true => match (self.copies_from(training), self.form) {
                (0, _) => return,
                (copies, Form::Stream) => format!("rows of {}", count(copies, "recording")),
                (copies, Form::Windows(_)) => format!("samples of {}", count(copies, "window")),
                (copies, form) => count(copies, form.noun()),
            },
        };
        ui.warn(format_args!(
            "the {purpose} data shares {what} with the training data, so its figures are \
             optimistic; remove duplicates, or keep them in one group"
        ));
    }

    /// How many recordings have samples that `training` has too.
    fn copies_from(&self, training: &Self) -> usize {
        let seen = HashSet::<_>::from_iter(training.recordings.iter().flat_map(|r| self.marks(r)));
        let is_copy = |r: &&Recording| self.marks(r).any(|mark| seen.contains(&mark));
        self.recordings.iter().filter(is_copy).count()
    }

    /// A hash of all of `recording`, and of each stretch of time that starts with its peak. Another
    /// cut of the same samples has the same peaks.
    fn marks<'a>(&self, recording: &'a Recording) -> impl Iterator<Item = u64> + use<'a> {
        let (width, values) = (self.channels.len(), &recording.values[..]);
        let is_telling = move |stretch: &&[f32]| {
            let (first, mut later) = (&stretch[..width], stretch.chunks(width).skip(1));
            let changes = stretch
                .chunks(width)
                .zip(later.clone())
                .filter(|(a, b)| a != b);
            later.all(|sample| sample < first) && changes.count() > STRETCH / 2
        };
        let in_time = if self.form.is_image() { &[] } else { values };
        let stretches = in_time.windows(STRETCH * width).step_by(width);
        stretches.filter(is_telling).chain([values]).map(|values| {
            let mut hasher = DefaultHasher::new();
            values
                .iter()
                .for_each(|value| hasher.write_u32(value.to_bits()));
            hasher.finish()
        })
    }
}
