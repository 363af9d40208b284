//! The page's two charts: accuracy as inputs are rejected, and EU against AU.

use super::Page;
use super::chart::{Chart, ChartAxis, ChartSeries, Mark};
use crate::evaluate::metrics::rejection_curve;
use crate::fit::calibrate::{PolicyFamily, ScoredCase};
use crate::support::palette;
use credal_nostd::Score;
use maud::{Markup, html};
use plotters::style::BLACK;

/// More dots than this would hide one another, and swell the file.
const MOST_DOTS: usize = 1500;
/// The share of its length by which an axis goes on past the farthest value.
const MARGIN: f64 = 0.05;

impl Page<'_> {
    pub(super) fn rejection_curves(&self) -> Markup {
        let family = PolicyFamily::of(self.model.policy(), self.model.classes());
        let loosest = family.policy(Score::INFINITY);
        let rank = |case: &ScoredCase| {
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
        let shares = |title: &str, least: f64| ChartAxis {
            title: title.into(),
            range: least..1.0,
            is_percent: true,
        };
        let chance = vec![(0.0, summary.accuracy), (1.0, summary.accuracy)];
        let limits = (summary.error_accepted).map(|error| (1.0 - summary.coverage, 1.0 - error));
        let chart = Chart {
            x: shares("rejected", 0.0),
            y: shares(
                "accuracy on the rest",
                (least - MARGIN * (1.0 - least)).max(0.0),
            ),
            series: vec![
                ChartSeries {
                    name: "at random",
                    mark: Mark::DashedLine,
                    colour: palette::GREY,
                    points: chance,
                },
                ChartSeries {
                    name: "one network's top probability",
                    mark: Mark::Line,
                    colour: palette::ORANGE,
                    points: single,
                },
                ChartSeries {
                    name: "the mean's top probability",
                    mark: Mark::Line,
                    colour: palette::GREEN,
                    points: mean,
                },
                ChartSeries {
                    name: "this model's scores and guard",
                    mark: Mark::BoldLine,
                    colour: palette::BLUE,
                    points: ours,
                },
                ChartSeries {
                    name: "this model's limits",
                    mark: Mark::Highlight,
                    colour: BLACK,
                    points: Vec::from_iter(limits),
                },
            ],
        };
        chart.markup()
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
        let cases = &self.shown.cases;
        let (au_name, au_limit, au): (_, _, fn(&ScoredCase) -> f64) = match policy.aleatoric_of_mean
        {
            Score::INFINITY => (
                format!("upper AU ({})", policy.aleatoric.loss.name()),
                policy.aleatoric.max.to_f64(),
                |case| case.scores.aleatoric.to_f64(),
            ),
            limit => ("AU of the mean".into(), limit.to_f64(), |case| {
                case.scores.aleatoric_of_mean.to_f64()
            }),
        };
        let eu = |case: &ScoredCase| case.scores.epistemic.to_f64();
        let axis = |title: String, score: fn(&ScoredCase) -> f64| {
            let finite = cases.iter().map(score).filter(|score| score.is_finite());
            ChartAxis {
                title,
                range: 0.0..(1.0 + MARGIN) * finite.fold(0.1, f64::max),
                is_percent: false,
            }
        };
        let stride = cases.len().div_ceil(MOST_DOTS);
        let dots = |is_wrong: bool| {
            let shown = cases
                .iter()
                .step_by(stride)
                .filter(|case| case.is_wrong() == is_wrong);
            shown.map(|case| (au(case), eu(case))).collect()
        };
        let eu_limit = policy.epistemic.max.to_f64();
        let chart = Chart {
            x: axis(format!("{au_name}: the classes overlap"), au),
            y: axis(
                format!("EU ({}): members disagree", policy.epistemic.loss.name()),
                eu,
            ),
            series: vec![
                ChartSeries {
                    name: "right best guess",
                    mark: Mark::FaintDots,
                    colour: palette::BLUE,
                    points: dots(false),
                },
                ChartSeries {
                    name: "wrong best guess",
                    mark: Mark::Dots,
                    colour: palette::VERMILION,
                    points: dots(true),
                },
                ChartSeries {
                    name: "accepted inside, if healthy and familiar enough",
                    mark: Mark::DashedLine,
                    colour: BLACK,
                    points: vec![(0.0, eu_limit), (au_limit, eu_limit), (au_limit, 0.0)],
                },
            ],
        };
        html! {
            (chart.markup())
            @if stride > 1 { p.note { "One " (self.noun()) " in " (stride) " is shown." } }
        }
    }
}
