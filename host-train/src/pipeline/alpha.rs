//! The α-cut: dropping members that explain the training data too badly (2024 paper, eq. 26).

use super::Settings;
use crate::fit::train::Examples;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::CredalSlice;
use credal_nostd::measure::Likelihoods;
use credal_nostd::tooling::{MemberPart, limits};

/// The indices of the int8 `members` that are implausible on `examples`.
pub fn implausible(
    members: &[MemberPart],
    examples: &Examples,
    classes: usize,
    settings: &Settings,
    ui: &Ui,
) -> Result<Vec<usize>> {
    if settings.alpha == 0.0 {
        return Ok(Vec::new());
    }
    let mut likelihoods = Likelihoods::<{ limits::MEMBERS }>::new();
    let mut words = vec![0; CredalSlice::words(classes, members.len())];
    for (features, &class) in examples.features.iter().zip(&examples.classes) {
        let mut set = CredalSlice::new(classes, &mut words);
        for member in members {
            set.push_i16_logits(&member.logits(features), member.logit_scale)?;
        }
        likelihoods.observe(&set, class)?;
    }

    let mut dropped = Vec::new();
    let kept = likelihoods.cut(settings.alpha, settings.pooling)?;
    for (member, (log2, kept)) in likelihoods
        .log2_relative(settings.pooling)?
        .zip(kept)
        .enumerate()
    {
        let (relative, fate) = (
            f64::from(log2).exp2(),
            if kept { "kept" } else { "dropped" },
        );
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
