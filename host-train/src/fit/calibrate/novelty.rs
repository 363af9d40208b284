//! The guard's limit, as a quantile of familiar inputs' novelty.

use crate::support::ui::{Ui, percent};
use anyhow::{Context, Result};
use credal_nostd::Score;
use std::collections::HashMap;

/// The share of familiar inputs that the guard of a model with members may flag, by default.
pub const USUAL_FALSE_ALARMS: f64 = 0.01;
/// By default, a model of normal running starts from the limit for this share, and raises it by at
/// most this factor.
const NORMAL_FALSE_ALARMS: f64 = 0.001;
const MOST_MARGIN: f64 = 2.0;
/// That limit is at most this many times the novelty that this share of the inputs stays below, so
/// that a knock in the training data does not hide every lesser fault.
const MOST_OF_USUAL: f64 = 4.0;
const USUAL_SHARE: f64 = 0.95;

/// The novelty guard's limit, and the rate of false alarms to expect from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoveltyLimit {
    pub score: Score,
    /// The share of familiar inputs expected above the limit. With too few scores, this share
    /// exceeds the rate asked for.
    pub false_alarms: f64,
}

/// The limit that a new input exceeds with a chance of about `rate`, or else the largest of
/// `scores`, which holds each score's group.
///
/// The limit for independent inputs is the conformal quantile, which allows for one more alarm than
/// was seen. Alarms of grouped inputs come in bursts, so their limit allows for one more burst.
pub fn novelty_limit(mut scores: Vec<(Score, usize)>, rate: f64, ui: &Ui) -> Result<NoveltyLimit> {
    scores.sort_unstable_by(|a, b| b.cmp(a));
    let mut alarms = HashMap::<usize, usize>::new();
    let mut squares = 0;
    let mut limits = scores.iter().enumerate().map(|(above, &(score, group))| {
        let in_group = alarms.entry(group).or_default();
        squares += 2 * *in_group + 1;
        *in_group += 1;
        // The alarms in the group of a typical alarm.
        let burst = squares as f64 / (above + 1) as f64;
        NoveltyLimit {
            score,
            false_alarms: (above as f64 + burst) / (scores.len() as f64 + burst),
        }
    });
    let largest = limits.next().context(
        "no group can be spared to set the guard's limit; record each class in more groups",
    )?;
    if largest.false_alarms > rate && percent(largest.false_alarms) != percent(rate) {
        ui.warn(format_args!(
            "there is too little data for {} false alarms; the guard's limit is the largest score \
             seen, which supports {}",
            percent(rate),
            percent(largest.false_alarms)
        ));
    }
    Ok(limits
        .take_while(|limit| limit.false_alarms <= rate)
        .last()
        .unwrap_or(largest))
}

/// The default limit of a model of normal running, from held-out `scores` with their groups.
///
/// A machine gives thousands of windows an hour, so even a high quantile would be a constant alarm,
/// and most recordings are too short to show a rarer one. The limit is therefore that quantile
/// times its ratio to the median.
pub fn normal_limit(mut scores: Vec<(Score, usize)>) -> Result<Score> {
    let quantile = novelty_limit(scores.clone(), NORMAL_FALSE_ALARMS, &Ui::default())?.score;
    scores.sort_unstable();
    let [median, usual] =
        [0.5, USUAL_SHARE].map(|share| scores[(share * scores.len() as f64) as usize].0.to_f64());
    let margin = (quantile.to_f64() / median).min(MOST_MARGIN);
    let limit = (quantile.to_f64() * margin).min(MOST_OF_USUAL * usual);
    Ok(Score::from_f32(limit as f32))
}
