//! What time columns show: the sample rate, gaps, and files that continue one another.

use super::log::Log;
use crate::dataset::{Rate, TimeUnit};
use anyhow::{Result, bail, ensure};
use std::ops::Range;

/// Rates that differ by a larger factor are different rates.
const RATE_TOLERANCE: f64 = 1.15;
/// From this rate up, clocks are crystals, and 44.1 kHz is not 48.
const SOUND_HERTZ: f64 = 4000.0;
const SOUND_TOLERANCE: f64 = 1.02;
/// Rates are compared over stretches of this many ticks of the clock, to average jitter out.
const STRETCH: usize = 32;
/// Rows are a stream's if label and group stay the same for this many, typically.
const STREAM_ROWS: usize = 4;
/// Blank rows separate recordings if those between them typically have this many rows.
const BLOCK_ROWS: usize = 8;
/// A step up to this is in seconds, since in milliseconds it would mean 20 kHz or more.
const LONGEST_SURE_SECONDS: f64 = 0.051;
/// A whole step below this is in milliseconds, unless it is one of [`USUAL_PERIODS`].
const LONGEST_SURE_MILLISECONDS: f64 = 100.0;
/// Steps that are as usual in seconds, for a slow logger, as in milliseconds.
const USUAL_PERIODS: [f64; 7] = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0];

/// The steps in time between rows of the same label and group.
fn steps(log: &Log) -> impl Iterator<Item = f64> {
    let runs = log
        .runs
        .iter()
        .filter_map(|run| log.times.get(run.rows.clone()));
    runs.flat_map(|times| times.windows(2).map(|pair| pair[1] - pair[0]))
}

fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// Whether a file states a rate, or time mostly runs forwards through long runs of one label.
/// Fails for what looks like a stream, but for its times.
pub fn shows_stream(logs: &[Log]) -> Result<bool> {
    if logs.iter().any(|log| log.hertz.is_some()) {
        return Ok(true);
    }
    let runs = logs.iter().flat_map(|log| &log.runs);
    if !in_long_runs(runs.map(|run| run.rows.len())) {
        return Ok(false);
    }
    check_advances(logs)?;
    let [forwards, backwards] = directions(logs);
    Ok(forwards > 3 * backwards)
}

/// Whether most rows lie in runs that are long enough to be a stream's, given the runs' `lengths`.
pub fn in_long_runs(lengths: impl Iterator<Item = usize> + Clone) -> bool {
    let long = lengths.clone().filter(|&rows| rows >= STREAM_ROWS);
    4 * long.sum::<usize>() > 3 * lengths.sum::<usize>()
}

/// The rows at which blank rows start a new recording in a log without a clock. There are none if
/// the log is double-spaced.
pub fn blank_breaks(log: &Log) -> &[usize] {
    let rows = log.after_blanks.as_slice();
    let rows = rows.strip_prefix(&[0]).unwrap_or(rows);
    let edges = [&[0], rows, &[log.lines.len()]].concat();
    let lengths = edges.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
    match quantile(lengths.collect(), 0.5) {
        Some(usual) if usual >= BLOCK_ROWS as f64 => rows,
        _ => &[],
    }
}

/// Fails if there are times, but they stand still or mostly run backwards.
pub fn check_advances(logs: &[Log]) -> Result<()> {
    let Some(timed) = logs.iter().find(|log| steps(log).count() >= STREAM_ROWS) else {
        return Ok(());
    };
    let (name, [forwards, backwards]) = (timed.path.display(), directions(logs));
    ensure!(
        backwards <= 3 * forwards,
        "{name}: time runs backwards; put the oldest row first"
    );
    ensure!(
        forwards > 0,
        "{name}: time stands still, as when a spreadsheet has rounded it; --ignore that column, and \
         pass --window if the rows are samples in time"
    );
    Ok(())
}

/// The steps forwards, and those backwards.
fn directions(logs: &[Log]) -> [usize; 2] {
    [1.0, -1.0].map(|sign| {
        logs.iter()
            .flat_map(steps)
            .filter(|step| sign * step > 0.0)
            .count()
    })
}

/// A file's clock.
pub struct Clock<'a> {
    log: &'a Log,
    /// The usual step forwards. A coarse clock also repeats times.
    tick: f64,
    /// Any longer step has lost a sample.
    longest_step: f64,
}

impl<'a> Clock<'a> {
    /// `None` if the file has no times, or they never advance.
    pub fn of(log: &'a Log) -> Option<Self> {
        let forward: Vec<f64> = steps(log).filter(|&step| step > 0.0).collect();
        let tick = quantile(forward.clone(), 0.5)?;
        let jitter = quantile(forward.iter().map(|s| (s - tick).abs()).collect(), 0.75)?;
        Some(Self {
            log,
            tick,
            longest_step: 1.5 * tick + (4.0 * jitter).min(2.0 * tick),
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

    /// The unit of time, if it is stated or only one fits the values.
    fn sure_unit(&self) -> Option<TimeUnit> {
        let is_usual_in_milliseconds = self.tick.fract() == 0.0
            && self.tick < LONGEST_SURE_MILLISECONDS
            && !USUAL_PERIODS.contains(&self.tick);
        self.log.time_unit.or(match self.log.times[0] {
            // Counts since 1970. Smaller ones may also be the microseconds or nanoseconds since a
            // device started, and those have far larger steps.
            1e17.. => Some(TimeUnit::Ns),
            1e15..4e15 => Some(TimeUnit::Us),
            1e12..4e12 if self.tick < 1e5 => Some(TimeUnit::Ms),
            1e9..4e9 if self.tick < 100.0 => Some(TimeUnit::S),
            _ if self.tick <= LONGEST_SURE_SECONDS => Some(TimeUnit::S),
            _ => is_usual_in_milliseconds.then_some(TimeUnit::Ms),
        })
    }

    /// The seconds in one unit of time, or the likeliest.
    fn unit(&self) -> f64 {
        let likeliest = || match self.log.times[0] {
            1e14.. => TimeUnit::Us,
            1e9..4e9 => TimeUnit::S,
            _ => likeliest_unit(self.tick),
        };
        self.sure_unit().unwrap_or_else(likeliest).seconds()
    }

    /// The rate in each stretch of `rows`, which has no break.
    pub fn rates(&self, rows: Range<usize>) -> Vec<RateEstimate> {
        let times = &self.log.times;
        let ticks = (rows.start + 1..rows.end).filter(|&row| times[row] > times[row - 1]);
        let ticks: Vec<usize> = ticks.collect();
        let rate = |stretch: &[usize]| {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            RateEstimate {
                hertz: (last - first) as f64 / ((times[last] - times[first]) * self.unit()),
                unsure_unit: self.sure_unit().is_none().then(|| self.unit()),
                row: first,
                reliable: stretch.len() >= STRETCH / 4,
            }
        };
        ticks
            .chunks(STRETCH)
            .filter(|s| s.len() > 1)
            .map(rate)
            .collect()
    }

    /// The first time and the last.
    pub fn span(&self) -> (f64, f64) {
        (self.log.times[0], self.log.times[self.log.times.len() - 1])
    }
}

/// The likeliest unit of a time column that rises by `step`.
fn likeliest_unit(step: f64) -> TimeUnit {
    if step < 0.9 {
        TimeUnit::S
    } else {
        TimeUnit::Ms
    }
}

impl Rate {
    /// The likeliest rate of a time column that rises by `step` in an unknown unit.
    pub fn of_step(step: f32) -> Self {
        let step = f64::from(step);
        Self {
            hertz: rounded((step * likeliest_unit(step).seconds()).recip()),
            guessed: true,
        }
    }
}

/// How fast a stream's samples come.
pub enum Pace {
    /// At this rate.
    Rate(Rate),
    /// One to this step of a time column whose unit is in doubt.
    Step(f32),
}

/// The sample rate from `row` on.
pub struct RateEstimate {
    hertz: f64,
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
}

/// The one pace of all `rates`, to four digits.
pub fn common_pace(mut rates: Vec<(&Log, RateEstimate)>) -> Result<Option<Pace>> {
    rates.sort_by(|a, b| a.1.hertz.total_cmp(&b.1.hertz));
    let Some((usual_log, usual)) = rates.get(rates.len() / 2) else {
        return Ok(None);
    };
    let mut reliable = rates.iter().filter(|(_, rate)| rate.reliable);
    if let Some((log, rate)) = reliable.find(|(_, rate)| !close(rate.hertz, usual.hertz)) {
        bail!(
            "{}: the sample rate is {} Hz, but {} Hz at {}; resample the data to one rate{}",
            log.locate(rate.row),
            rounded(rate.hertz),
            rounded(usual.hertz),
            usual_log.locate(usual.row),
            match log.states_rate() {
                false => ", or if the unit was misjudged, pass --time-unit",
                true => "",
            }
        );
    }
    if let Some(unit) = usual.unsure_unit {
        let step = rounded((usual.hertz * unit).recip());
        return Ok(step.is_normal().then_some(Pace::Step(step)));
    }
    let rate = Rate {
        hertz: usual_log
            .hertz
            .map_or(rounded(usual.hertz), |hertz| hertz as f32),
        guessed: !usual_log.states_rate(),
    };
    Ok(rate.hertz.is_normal().then_some(Pace::Rate(rate)))
}

/// Whether two rates agree, or could if a guessed unit is wrong.
pub fn same_rate(a: Rate, b: Rate) -> bool {
    let (guessed, [a, b]) = (a.guessed || b.guessed, [a.hertz, b.hertz].map(f64::from));
    close(a, b) || (guessed && close(a / 1000_f64.powf((a / b).log(1000.0).round()), b))
}

fn close(a: f64, b: f64) -> bool {
    let tolerance = if a.min(b) >= SOUND_HERTZ {
        SOUND_TOLERANCE
    } else {
        RATE_TOLERANCE
    };
    a.max(b) <= tolerance * a.min(b)
}

fn rounded(hertz: f64) -> f32 {
    let scale = 10_f64.powf(3.0 - hertz.log10().floor());
    ((hertz * scale).round() / scale) as f32
}

/// For each file, the first of the files that it continues in time, or else itself.
pub fn takes(clocks: &[Option<Clock<'_>>]) -> Vec<usize> {
    let mut takes: Vec<usize> = (0..clocks.len()).collect();
    let mut timed: Vec<_> = (clocks.iter().enumerate())
        .filter_map(|(file, clock)| Some((file, clock.as_ref()?)))
        .collect();
    timed.sort_by(|a, b| a.1.span().0.total_cmp(&b.1.span().0));
    for (index, (file, clock)) in timed.iter().enumerate() {
        // A logger may lose a moment while it opens the next file.
        let pause = (3.5 * clock.tick).max(1.0 / clock.unit());
        let (_, end) = clock.span();
        let later = &timed[index + 1..];
        let next = later.get(later.partition_point(|(_, next)| next.span().0 < end));
        if let Some((next, _)) = next.filter(|(_, next)| next.span().0 - end <= pause) {
            takes[*next] = takes[*file];
        }
    }
    takes
}
