//! Values far from the rest: faults such as a logger's -9999, and events such as impacts.

use std::ops::RangeInclusive;

/// How many times the middle values' range a value may lie outside it.
const REACH: f64 = 8.0;
/// Fewer values than this do not show what is usual.
const FEWEST: usize = 50;
/// Far values are measurements if there are this many different ones. A fault repeats its code.
const FEWEST_EVENTS: usize = 8;

/// The range outside which a value is an outlier. It holds at least 98 in 100 of `values`.
pub fn fence(mut values: Vec<f64>) -> RangeInclusive<f64> {
    if values.len() >= FEWEST {
        let tail = values.len().div_ceil(100);
        let ranks = [tail, values.len() - 1 - tail];
        let [low, high] = ranks.map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
        // Where nearly all values are the same, the others are the signal.
        if low < high {
            return low - REACH * (high - low)..=high + REACH * (high - low);
        }
    }
    f64::NEG_INFINITY..=f64::INFINITY
}

/// The `fence` widened to hold brief events, if the `values` outside it are varied enough for that.
pub fn fence_around_events(
    fence: &RangeInclusive<f64>,
    values: impl Iterator<Item = f64>,
) -> Option<RangeInclusive<f64>> {
    let centre = fence.start().midpoint(*fence.end());
    let far = values.filter(|value| !fence.contains(value));
    let mut distances = Vec::from_iter(far.map(|value| (value - centre).abs()));
    distances.sort_unstable_by(f64::total_cmp);
    distances.dedup();
    // The farthest few may still be faults.
    let rank = distances.len().checked_sub(FEWEST_EVENTS)?;
    let reach = REACH * distances[rank.max(distances.len() / 2)];
    Some(centre - reach..=centre + reach)
}
