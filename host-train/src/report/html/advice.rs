//! Advice on what data to collect next, derived from the reasons to abstain.

use super::Page;
use super::tally::VerdictCounts;
use crate::fit::calibrate::target::Promise;
use crate::support::ui::{count, list, percent};
use credal_nostd::Reason;

/// The least share of a class or a group that is worth advice.
const NOTABLE: f64 = 0.05;
/// Drift on this share of the test data is no false alarm.
const MUCH_DRIFT: f64 = 0.2;
const MOST_NAMED: usize = 3;
/// Certifying 5% at 95% confidence takes at least this many groups.
const CERTIFYING_GROUPS: usize = 59;

/// The few `tallies` with the greatest notable share of `counted`, and that share.
fn worst(
    tallies: &[VerdictCounts],
    counted: impl Fn(&VerdictCounts) -> usize,
) -> Vec<(&VerdictCounts, f64)> {
    let shares = tallies
        .iter()
        .filter(|tally| counted(tally) > 1)
        .map(|tally| (tally, tally.share(counted(tally))));
    let mut shares = Vec::from_iter(shares.filter(|&(_, share)| share >= NOTABLE));
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares.truncate(MOST_NAMED);
    shares
}

fn named(shares: &[(&VerdictCounts, f64)]) -> Option<String> {
    let names = shares
        .iter()
        .map(|(tally, share)| format!("“{}” ({})", tally.name, percent(*share)));
    Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty())
}

impl Page<'_> {
    pub(super) fn advice(&self) -> Vec<String> {
        let classes = self.classes();
        let groups = self.groups();
        let labels = Vec::from_iter(self.model.labels());
        let by = |tallies, reason| named(&worst(tallies, |tally| tally.abstained(reason)));
        let mut lines = Vec::new();
        let unknown = Vec::from_iter(
            classes
                .iter()
                .map(|tally| tally.name.as_str())
                .filter(|name| !labels.contains(name)),
        );
        if !unknown.is_empty() {
            lines.push(format!(
                "The model has no class {}. Train on it, if it will come up.",
                list(unknown)
            ));
        }
        lines.extend(
            by(&groups, Reason::BadInput).map(|names| {
                format!("Check the sensor in {names}: a channel is stuck or saturated.")
            }),
        );
        lines.extend(by(&groups, Reason::Unfamiliar).map(|names| {
            format!("Record more groups like {names}, which the guard finds unfamiliar.")
        }));
        lines.extend(by(&classes, Reason::Disagreement).map(|names| {
            format!("Label more of {names}, on which the members disagree. “host-train select” picks the inputs that would teach most.")
        }));
        for (tally, share) in worst(&classes, |tally| {
            tally.mistakes.values().copied().max().unwrap_or(0)
        }) {
            let rival = tally
                .mistakes
                .iter()
                .max_by_key(|(_, count)| **count)
                .map_or(0, |(&class, _)| class);
            lines.push(format!(
                "{} of “{}” looks like “{}”. Check those labels, and record both under the same conditions.",
                percent(share), tally.name, labels[rival]
            ));
        }
        if self.summary().accuracy < 1.0 {
            lines.extend(by(&classes, Reason::Ambiguous).map(|names| {
                format!("{names} often seem ambiguous. More of the same helps little there; try a longer window, another sensor, or merging classes.")
            }));
        }
        if let Some(share) = self.summary().drift.filter(|&share| share >= MUCH_DRIFT) {
            lines.push(format!(
                "Drift is raised on {} of the test data, which is steadily unlike the training data. Train on groups like it.",
                percent(share)
            ));
        }
        let calibration = &self.report.calibration;
        if self.report.is_contradicted() {
            lines.push("The test data has more wrong answers than the calibration groups. Train on groups like it, and keep those apart with “--group”; until then, no bound from the calibration groups applies to it.".into());
        } else if !calibration
            .bound
            .is_some_and(|bound| bound.kind == Promise::Certified)
        {
            lines.push(match calibration.summary.groups {
                groups @ ..CERTIFYING_GROUPS => format!(
                    "The limits rest on {}. New groups tighten the estimate more than longer recordings do, and \
                     bounding the error at 5% takes at least {CERTIFYING_GROUPS}. “--max-risk 0.05” takes about 20.",
                    count(groups, "group")
                ),
                _ => "There may be enough groups for a guarantee: try --max-error with --certify.".into(),
            });
        }
        if self.report.test.is_none() {
            lines.push("Record a test set where and how the device will be used, and measure the model on it.".into());
        }
        if lines.is_empty() {
            lines.push("Nothing stands out. Collect what the device is least sure of in the field, with “host-train pull”.".into());
        }
        lines
    }
}
