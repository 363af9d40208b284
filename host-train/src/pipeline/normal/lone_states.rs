//! Finds states of a machine that only one group shows.
//!
//! Such a group looks like a gross fault while it is held out, and would raise the limit past every
//! real one.

use crate::dataset::Grouped;
use crate::fit::calibrate::{HeldOut, ScoredCase};
use crate::support::ui::{Ui, list};
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use std::collections::BTreeSet;

/// A group shows a state of its own if its median novelty is this many times as high while it is held
/// out as that of all the data is once it has been learnt.
const LEAST_RATIO: f64 = 5.0;
/// A group of fewer inputs is too short to be cut up.
const FEWEST_INPUTS: usize = 4;

/// The data of `scored` with each such group cut up and labelled apart, if there is any. `model` has learnt from it all.
pub fn cut(model: &OwnedModel, scored: &HeldOut, ui: &Ui) -> Result<Option<Grouped>> {
    let learnt = HeldOut::score(&Model::parse(&model.to_bytes()?)?, scored.data.clone())?;
    let usual = median_novelty(&learnt.cases);
    let mut cases = scored.cases.clone();
    cases.sort_by_key(|case| case.group);
    let groups = cases.chunk_by(|a, b| a.group == b.group);
    let lone = groups.filter(|group| {
        group.len() >= FEWEST_INPUTS && median_novelty(group) > LEAST_RATIO * usual
    });
    let lone = BTreeSet::from_iter(lone.map(|group| group[0].group));
    if lone.is_empty() {
        return Ok(None);
    }
    let names = scored.data.names();
    ui.warn(format_args!(
        "no other group is like {}. If that is a fault, remove it, or it will never be flagged. If it \
         is normal, record it again; until then it is cut up, and the figures are optimistic",
        list(lone.iter().map(|&group| &names[group]))
    ));
    // Folds get even shares of each label, so a label for each state spreads its pieces over them.
    let mut data = scored.data.clone();
    for (recording, group) in data.data.recordings.iter_mut().zip(&data.groups) {
        if lone.contains(group) {
            recording.label = Some(group.to_string().into());
        }
    }
    Ok(Some(data.with_groups_cut(&lone, model.window)))
}

fn median_novelty(cases: &[ScoredCase]) -> f64 {
    let mut novelties = Vec::from_iter(cases.iter().map(|case| case.scores.novelty));
    novelties.select_nth_unstable(cases.len() / 2).1.to_f64()
}
