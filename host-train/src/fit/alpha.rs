//! The α-cut: dropping members that explain the training data too badly (2024 paper, eq. 26).

use super::train::Examples;
use crate::support::ui::{Ui, count};
use anyhow::{Context, Result};
use credal_nostd::CredalSlice;
use credal_nostd::measure::{Likelihoods, Pooling};
use credal_nostd::tooling::{GraphRunner, OwnedGraph, limits};

/// The indices of the members whose likelihood on `examples` is below `alpha` times the best one's.
pub fn implausible(
    ensemble: &OwnedGraph,
    examples: &Examples,
    alpha: f32,
    pooling: Pooling,
    ui: &Ui,
) -> Result<Vec<usize>> {
    let members = &ensemble.members;
    let runner = GraphRunner::new(ensemble).context("a member is too large for a model")?;
    let mut likelihoods = Likelihoods::<{ limits::MEMBERS }>::new();
    for (features, &class) in examples.features.iter().zip(&examples.classes) {
        let logits = runner
            .logits(features, None)
            .context("the members take other features")?;
        let classes = logits.len() / members.len();
        let mut words = vec![0; CredalSlice::words(classes, members.len())];
        let mut set = CredalSlice::new(classes, &mut words);
        for (member, logits) in members.iter().zip(logits.chunks(classes)) {
            set.push_i16_logits(logits, member.logit_scale)?;
        }
        likelihoods.observe(&set, class)?;
    }

    let mut dropped = Vec::new();
    let kept = likelihoods.cut(alpha, pooling)?;
    for (member, (log2, kept)) in likelihoods.log2_relative(pooling)?.zip(kept).enumerate() {
        let relative = f64::from(log2).exp2();
        let fate = if kept { "kept" } else { "dropped" };
        ui.say(format_args!(
            "Member {member} has a relative likelihood of {relative:.4e}: {fate}"
        ));
        dropped.extend((!kept).then_some(member));
    }
    if dropped.len() + 1 == members.len() && !dropped.is_empty() {
        let others = count(dropped.len(), "other");
        ui.warn(format_args!(
            "--alpha keeps one member and drops {others}, so EU is always 0; lower it"
        ));
    }
    Ok(dropped)
}
