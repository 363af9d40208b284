//! Measures the sample rate, and checks that all files have the same one.

use super::{LogClock, LogFile};
use crate::dataset::{Rate, four_digits, is_same_hertz};
use anyhow::{Result, bail};
use std::ops::Range;

/// Each estimate of the rate spans this many ticks of the clock, to average jitter out.
const TICKS_PER_ESTIMATE: usize = 32;

/// The spacing in time of a stream's samples.
pub enum SampleSpacing {
    /// The samples come at a known rate.
    Rate(Rate),
    /// The samples lie this step apart in a time column whose unit is in doubt.
    Step(f32),
}

/// An estimate of the sample rate, from the rows that start at `row`.
#[derive(Clone, Copy)]
pub struct RateEstimate {
    pub hertz: f64,
    /// The seconds that were assumed for one unit of time, if that is in doubt.
    unsure_unit: Option<f64>,
    row: usize,
    reliable: bool,
}

impl RateEstimate {
    /// The rate that a whole file states.
    pub fn stated(hertz: f64) -> Self {
        Self {
            hertz,
            unsure_unit: None,
            row: 0,
            reliable: true,
        }
    }

    /// Whether the unit of time that the rate rests on is beyond doubt.
    pub fn is_unit_sure(&self) -> bool {
        self.unsure_unit.is_none()
    }
}

/// The spacing that all `rates` agree on, to four digits. Fails if a reliable estimate disagrees.
pub fn common_spacing(mut rates: Vec<(&LogFile, RateEstimate)>) -> Result<Option<SampleSpacing>> {
    rates.sort_by(|a, b| a.1.hertz.total_cmp(&b.1.hertz));
    let Some((usual_log, usual)) = rates.get(rates.len() / 2) else {
        return Ok(None);
    };
    let mut reliable = rates.iter().filter(|(_, rate)| rate.reliable);
    if let Some((log, rate)) = reliable.find(|(_, rate)| !is_same_hertz(rate.hertz, usual.hertz)) {
        bail!(
            "{}: the sample rate is {} Hz, but {} Hz at {}; pass --rate {} to resample the data{}",
            log.locate(rate.row),
            four_digits(rate.hertz),
            four_digits(usual.hertz),
            usual_log.locate(usual.row),
            four_digits(
                rates
                    .iter()
                    .find(|(_, rate)| rate.reliable)
                    .map_or(rate.hertz, |(_, slowest)| slowest.hertz)
            ),
            match log.states_rate() {
                false => ", or --time-unit if the unit was misjudged",
                true => "",
            }
        );
    }
    if let Some(unit) = usual.unsure_unit {
        let step = four_digits((usual.hertz * unit).recip());
        return Ok(step.is_normal().then_some(SampleSpacing::Step(step)));
    }
    let rate = Rate {
        hertz: usual_log
            .hertz
            .map_or(four_digits(usual.hertz), |hertz| hertz as f32),
        guessed: !usual_log.states_rate(),
    };
    Ok(rate.hertz.is_normal().then_some(SampleSpacing::Rate(rate)))
}

/// The rate of one unbroken run of `log`: the stated one, the middle of its `estimates`, or if it is too
/// short for those, that of the `clock`'s usual step.
pub fn of_run(
    log: &LogFile,
    clock: Option<&LogClock<'_>>,
    estimates: &[RateEstimate],
) -> Option<RateEstimate> {
    let mut reliable = Vec::from_iter(estimates.iter().filter(|rate| rate.reliable));
    reliable.sort_by(|a, b| a.hertz.total_cmp(&b.hertz));
    let usual = |clock: &LogClock<'_>| RateEstimate {
        unsure_unit: clock.sure_unit.is_none().then(|| clock.unit_seconds()),
        ..RateEstimate::stated(clock.period().recip())
    };
    let measured = reliable.get(reliable.len() / 2).map(|&&rate| rate);
    (log.hertz.map(RateEstimate::stated))
        .or(measured)
        .or(clock.map(usual))
}

/// Estimates the rate in each part of `rows`, which must hold no break in time.
pub fn estimates(log: &LogFile, clock: &LogClock<'_>, rows: Range<usize>) -> Vec<RateEstimate> {
    let times = &log.times;
    let ticks = (rows.start + 1..rows.end).filter(|&row| times[row] > times[row - 1]);
    let ticks: Vec<usize> = ticks.collect();
    let rate = |ticks: &[usize]| {
        let first = ticks[0];
        let last = ticks[ticks.len() - 1];
        RateEstimate {
            hertz: (last - first) as f64 / ((times[last] - times[first]) * clock.unit_seconds()),
            unsure_unit: clock.sure_unit.is_none().then(|| clock.unit_seconds()),
            row: first,
            reliable: ticks.len() >= TICKS_PER_ESTIMATE / 4,
        }
    };
    ticks
        .chunks(TICKS_PER_ESTIMATE)
        .filter(|s| s.len() > 1)
        .map(rate)
        .collect()
}
