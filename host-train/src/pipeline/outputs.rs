//! Outputs with their labels and groups, ready to calibrate on.

use crate::fit::calibrate::{PolicyFamily, ScoredCase};
use crate::formats::outputs::Reader;
use crate::formats::outputs::column::{read_classes, read_groups};
use crate::support::ui::{Ui, list};
use anyhow::{Result, ensure};
use credal_nostd::Score;
use std::collections::BTreeSet;
use std::path::Path;

/// A case for each input, scored in `family`'s losses, and the groups' names. Without `groups`, each
/// input is its own group.
pub fn cases(
    reader: Reader,
    family: &PolicyFamily,
    labels: &Path,
    groups: Option<&Path>,
    ui: &Ui,
) -> Result<(Vec<ScoredCase>, Vec<String>)> {
    let (policy, mut scores) = (family.policy(Score::INFINITY), Vec::new());
    let mut members = None;
    reader.for_each(ui, |input, set| {
        let (usual, found) = (*members.get_or_insert(set.len()), set.len());
        ensure!(
            found == usual,
            "input {input:?} has {found} members, but the first has {usual}; give every \
             member's output"
        );
        scores.push(policy.scores(set)?);
        Ok(())
    })?;
    let classes = read_classes(labels, scores.len(), family.classes)?;
    let present = BTreeSet::from_iter(&classes);
    let missing = (0..family.classes).filter(|class| !present.contains(class));
    if present.len() < family.classes {
        let missing = list(missing.map(|class| class.to_string()));
        ui.warn(format_args!(
            "no input has the class {missing}, so the limits and figures do not cover that"
        ));
    }
    let inputs = 0..scores.len();
    let (groups, names) = match groups {
        Some(path) => read_groups(path, inputs.len())?,
        None => inputs.map(|input| (input, input.to_string())).unzip(),
    };
    let cases = scores.into_iter().zip(classes).zip(groups);
    let cases = cases.map(|((scores, class), group)| ScoredCase {
        scores,
        truth: Some(class),
        group,
    });
    Ok((cases.collect(), names))
}
