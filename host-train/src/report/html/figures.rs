//! The page's two charts: accuracy as inputs are rejected, and EU against AU.

use super::Page;
use super::chart::{Axis, Chart};
use crate::evaluate::metrics::rejection_curve;
use crate::fit::calibrate::{Case, PolicyFamily};
use credal_nostd::Score;
use maud::{Markup, html};

/// More dots than this would hide one another, and swell the file.
const MOST_DOTS: usize = 1500;

impl Page<'_> {
    pub(super) fn rejection_curves(&self) -> Markup {
        let family = PolicyFamily::of(self.model.policy(), self.model.classes());
        let loosest = family.policy(Score::INFINITY);
        let rank = |case: &Case| {
            (
                (!case.is_accepted(&loosest), family.threshold(&case.scores)),
                case.is_wrong(),
            )
        };
        let ours = rejection_curve(self.shown.cases.iter().map(rank).collect());
        let summary = self.summary();
        let [mean, single] =
            [self.model.members(), 1].map(|members| self.by_top_probability(members));
        let least = [&ours, &mean, &single]
            .into_iter()
            .flatten()
            .fold(0.99, |least, point| point.1.min(least));
        let chart = Chart([
            Axis::new("rejected", 0.0, 1.0, true),
            Axis::new("accuracy on the rest", least, 1.0, true),
        ]);
        let marks = html! {
            (chart.line("chance", &[(0.0, summary.accuracy), (1.0, summary.accuracy)]))
            (chart.line("single", &single))
            (chart.line("mean", &mean))
            (chart.line("ours", &ours))
            @if let Some(error) = summary.error_accepted { (chart.dot("point", (1.0 - summary.coverage, 1.0 - error), 6.0)) }
        };
        let key = [
            ("point", "this model's limits"),
            ("ours", "credal measures and guard"),
            ("mean", "the mean's top probability"),
            ("single", "one network's top probability"),
            ("chance", "at random"),
        ];
        chart.draw(marks, &key)
    }

    /// The rejection curve if inputs are ranked by the top probability of the first `members`'
    /// mean.
    fn by_top_probability(&self, members: usize) -> Vec<(f64, f64)> {
        let ranked = (self.shown.logits.iter())
            .zip(&self.shown.cases)
            .map(|(logits, case)| {
                let mut sums = vec![0.0; self.model.classes()];
                for logits in logits.chunks(self.model.classes()).take(members) {
                    let top = logits.iter().copied().fold(f32::MIN, f32::max);
                    let weights = logits.iter().map(|logit| f64::from(logit - top).exp());
                    let total: f64 = weights.clone().sum();
                    sums.iter_mut()
                        .zip(weights)
                        .for_each(|(sum, weight)| *sum += weight / total);
                }
                let best = (0..sums.len())
                    .rev()
                    .max_by(|&a, &b| sums[a].total_cmp(&sums[b]))
                    .unwrap_or(0);
                // Positive floats have the order of their bits.
                (!sums[best].to_bits(), case.truth != Some(best))
            });
        rejection_curve(ranked.collect())
    }

    pub(super) fn uncertainties(&self) -> Markup {
        let policy = self.model.policy();
        let place = |case: &Case| {
            (
                case.scores.aleatoric.to_f64(),
                case.scores.epistemic.to_f64(),
            )
        };
        let most = |part: fn((f64, f64)) -> f64| {
            self.shown
                .cases
                .iter()
                .map(place)
                .map(part)
                .filter(|x| x.is_finite())
                .fold(0.1, f64::max)
        };
        let chart = Chart([
            Axis::new(
                format!(
                    "upper AU ({}): the classes overlap",
                    policy.aleatoric.loss.name()
                ),
                0.0,
                most(|at| at.0),
                false,
            ),
            Axis::new(
                format!("EU ({}): members disagree", policy.epistemic.loss.name()),
                0.0,
                most(|at| at.1),
                false,
            ),
        ]);
        let stride = self.shown.cases.len().div_ceil(MOST_DOTS);
        let mut shown = Vec::from_iter(self.shown.cases.iter().step_by(stride));
        shown.sort_by_key(|case| case.is_wrong());
        let au = policy.aleatoric.max.to_f64();
        let eu = policy.epistemic.max.to_f64();
        let marks = html! {
            @for case in shown { (chart.dot(if case.is_wrong() { "wrong" } else { "right" }, place(case), 2.6)) }
            (chart.line("limit", &[(0.0, eu), (au, eu), (au, 0.0)]))
        };
        let key = [
            ("right", "right best guess"),
            ("wrong", "wrong best guess"),
            ("limit", "accepted inside, if healthy and familiar enough"),
        ];
        html! {
            (chart.draw(marks, &key))
            @if stride > 1 { p.note { "One " (self.noun()) " in " (stride) " is shown." } }
        }
    }
}
