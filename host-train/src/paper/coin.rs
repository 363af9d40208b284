//! Figure 1 of the supplement: the uncertainty about a coin, toss by toss.

use super::PaperFigure;
use super::figure::{FigureRow, Legend, Point, moments};
use super::two_class::{MEASURES, kind};
use anyhow::Result;
use credal_nostd::measure::Interval;
use statrs::distribution::{Binomial, Discrete};

const LEGEND: Legend = Legend {
    name: "coin",
    title: "Tossing a coin, under the imprecise Dirichlet model",
    subject: "theta",
    x: Some("tosses"),
    y: "expected uncertainty",
    panel: |point| format!("{}, θ = {}", kind(&point.measure), point.subject),
};
/// The chances of heads.
const BIASES: [f64; 3] = [0.5, 0.7, 0.9];
/// The imprecise Dirichlet model's parameter s.
const CAUTION: f32 = 2.0;

/// Computes each measure's mean and deviation over all outcomes of up to `tosses` tosses. Both are
/// exact sums over the binomial distribution, so there are no runs.
pub fn figure(tosses: u32) -> Result<PaperFigure> {
    let mut rows = Vec::new();
    for (name, measure) in MEASURES {
        for theta in BIASES {
            for trials in 0..=tosses {
                let chances = Binomial::new(theta, trials.into())?;
                let outcome = |heads: u32| {
                    let measures =
                        Interval::imprecise_dirichlet(heads, trials, CAUTION)?.measures();
                    Ok((measure(&measures).to_f64(), chances.pmf(heads.into())))
                };
                let outcomes = (0..=trials).map(outcome).collect::<Result<Vec<_>>>()?;
                let (value, deviation) = moments(outcomes.into_iter());
                let point = Point {
                    subject: theta.to_string(),
                    measure: name.into(),
                    x: Some(trials.into()),
                    value,
                };
                rows.push(FigureRow {
                    point,
                    deviation,
                    runs: 0,
                });
            }
        }
    }
    Ok(PaperFigure {
        legend: LEGEND,
        rows,
    })
}
