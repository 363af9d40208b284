//! What one file's time column shows: its usual step, its unit and its breaks.

use super::LogFile;
use crate::dataset::TimeUnit;

/// A step up to this is in seconds, since in milliseconds it would mean 20 kHz or more.
const LONGEST_SURE_SECONDS: f64 = 0.051;
/// A whole step below this is in milliseconds, unless it is one of [`USUAL_PERIODS`].
const LONGEST_SURE_MILLISECONDS: f64 = 100.0;
/// Steps that are as usual in seconds, for a slow logger, as in milliseconds.
const USUAL_PERIODS: [f64; 7] = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0];

/// Times with exactly six decimals count microseconds, and so are seconds, up to this step.
const LONGEST_FINE_SECONDS: f64 = 2.5;

/// The steps in time between neighbouring rows of the same label and group.
pub(super) fn steps(log: &LogFile) -> impl Iterator<Item = f64> {
    let segments = log
        .segments
        .iter()
        .filter_map(|segment| log.times.get(segment.rows.clone()));
    segments.flat_map(|times| times.windows(2).map(|pair| pair[1] - pair[0]))
}

/// The value that `share` of the `values` lie below; `None` if there are no values.
pub(super) fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The clock that one file's time column shows.
pub struct LogClock<'a> {
    log: &'a LogFile,
    /// The usual step forwards. A coarse clock also repeats times.
    tick: f64,
    /// The longest step that is no gap. A longer one has lost a sample.
    longest_step: f64,
    /// The unit of time, if it is stated or only one fits the values.
    pub(super) sure_unit: Option<TimeUnit>,
}

impl<'a> LogClock<'a> {
    /// Measures the clock of `log`. Returns `None` if the file has no times, or they never advance.
    pub fn of(log: &'a LogFile) -> Option<Self> {
        let forward: Vec<f64> = steps(log).filter(|&step| step > 0.0).collect();
        let tick = quantile(forward.clone(), 0.5)?;
        let jitter = quantile(forward.iter().map(|s| (s - tick).abs()).collect(), 0.75)?;
        Some(Self {
            log,
            tick,
            longest_step: 1.5 * tick + (4.0 * jitter).min(2.0 * tick),
            sure_unit: log.time_unit.or_else(|| only_unit(&log.times, tick)),
        })
    }

    /// Whether time jumps, or runs backwards, between `row` and the row before.
    pub fn breaks_at(&self, row: usize) -> bool {
        !(0.0..=self.longest_step).contains(&(self.log.times[row] - self.log.times[row - 1]))
    }

    /// The usual step forwards, in the column's unit.
    pub fn tick(&self) -> f64 {
        self.tick
    }

    /// The seconds in one unit of the time column, by the likeliest unit if none is sure.
    pub(super) fn unit_seconds(&self) -> f64 {
        let likeliest = || match self.log.times[0] {
            1e14.. => TimeUnit::Us,
            1e9..4e9 => TimeUnit::S,
            _ => TimeUnit::likeliest(self.tick),
        };
        self.sure_unit.unwrap_or_else(likeliest).seconds()
    }

    /// The times of the file's first row and of its last.
    pub fn span(&self) -> (f64, f64) {
        (self.log.times[0], self.log.times[self.log.times.len() - 1])
    }

    /// The time of `row` in seconds.
    pub fn seconds(&self, row: usize) -> f64 {
        self.log.times[row] * self.unit_seconds()
    }

    /// The time of the first row in seconds.
    pub fn start(&self) -> f64 {
        self.seconds(0)
    }

    /// The time of the last row in seconds.
    pub fn end(&self) -> f64 {
        self.seconds(self.log.times.len() - 1)
    }

    /// The usual step forwards in seconds.
    pub fn period(&self) -> f64 {
        self.tick * self.unit_seconds()
    }

    /// The longest step that is no gap, in seconds.
    pub fn longest_period(&self) -> f64 {
        self.longest_step * self.unit_seconds()
    }
}

/// The unit of `times`, which usually rise by `tick`, if only one fits them.
fn only_unit(times: &[f64], tick: f64) -> Option<TimeUnit> {
    let is_usual_in_milliseconds =
        tick.fract() == 0.0 && tick < LONGEST_SURE_MILLISECONDS && !USUAL_PERIODS.contains(&tick);
    let first = &times[..times.len().min(64)];
    let have_at_most = |decimals: i32| {
        let mut scaled = first.iter().map(|time| time * 10_f64.powi(decimals));
        scaled.all(|time| (time - time.round()).abs() < 1e-3)
    };
    match times[0] {
        // The first four ranges are counts since 1970. Smaller counts may also be the
        // microseconds or nanoseconds since a device started, and those have far larger steps.
        1e17.. => Some(TimeUnit::Ns),
        1e15..4e15 => Some(TimeUnit::Us),
        1e12..4e12 if tick < 1e5 => Some(TimeUnit::Ms),
        1e9..4e9 if tick < 100.0 => Some(TimeUnit::S),
        _ if tick <= LONGEST_SURE_SECONDS => Some(TimeUnit::S),
        _ if tick <= LONGEST_FINE_SECONDS && have_at_most(6) && !have_at_most(5) => {
            Some(TimeUnit::S)
        }
        _ => is_usual_in_milliseconds.then_some(TimeUnit::Ms),
    }
}
