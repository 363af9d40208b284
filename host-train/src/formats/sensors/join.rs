//! Joins the logs of one recording's sensors on time.

use crate::dataset::is_same_hertz;
use crate::formats::log::{LogClock, LogFile, Segment, breaks, is_too_damaged, resample};
use anyhow::{Context, Result, bail, ensure};

/// A sample belongs to a row that lies within this share of its sensor's longest step.
const REACH: f64 = 0.5;

/// The name of a `sensor`'s `column` where several sensors have such a column.
pub fn channel_name(sensor: &str, column: &str) -> String {
    format!("{sensor}_{column}")
}

/// The samples of one sensor that go with the rows of another.
struct Partners {
    /// The samples, at no higher rate than the rows have.
    values: Vec<f32>,
    /// For each row, the index of its sample.
    samples: Vec<Option<usize>>,
    /// For each sample, the row of its own log that it stands for.
    rows: Vec<usize>,
}

/// Adds the channels of `other` to `log`, which keeps its times. Each row takes the nearest sample, and
/// is dropped if there is none. The labels and the groups come from whichever log has them.
pub fn join(mut log: LogFile, other: LogFile) -> Result<LogFile> {
    let name = format!(
        "cannot join {} and {}",
        log.path.display(),
        other.path.display()
    );
    let Partners {
        values,
        samples,
        rows,
    } = partners(&log, &other).context(name.clone())?;
    let (own, width) = (log.channels.len(), other.channels.len());
    log.retain_rows(|row| samples[row].is_some());
    let samples = Vec::from_iter(samples.into_iter().flatten());
    if other.label_column.is_some() || other.group_column.is_some() {
        merge_segments(&mut log, &other, |row| rows[samples[row]]).context(name)?;
    }
    let added = samples
        .iter()
        .map(|sample| &values[sample * width..][..width]);
    let joined =
        (log.values.chunks(own).zip(added)).flat_map(|(own, added)| own.iter().chain(added));
    log.values = joined.copied().collect();
    log.channels.extend(other.channels);
    log.header.extend(other.header);
    log.label_column = log.label_column.or(other.label_column);
    log.group_column = log.group_column.or(other.group_column);
    log.damaged_rows += other.damaged_rows;
    log.first_damage = log.first_damage.or(other.first_damage);
    Ok(log)
}

/// Gives each row of `log` the label and the group of its `partner` in `other`, where it has none. Fails
/// if their labels differ in more rows than lie around the changes.
fn merge_segments(
    log: &mut LogFile,
    other: &LogFile,
    partner: impl Fn(usize) -> usize,
) -> Result<()> {
    let mut merged = Vec::<Segment>::new();
    let mut conflicts = 0;
    for (own, row) in log.rows_in_segments() {
        let theirs = &other.segments[other
            .segments
            .partition_point(|run| run.rows.end <= partner(row))];
        conflicts +=
            usize::from(own.label.is_some() && theirs.label.is_some() && own.label != theirs.label);
        let label = own.label.as_deref().or(theirs.label.as_deref());
        let group = own.group.as_deref().or(theirs.group.as_deref());
        Segment::append(&mut merged, label, group);
    }
    ensure!(
        !is_too_damaged(conflicts, log.rows()),
        "their labels differ in {conflicts} rows, so they are not one recording"
    );
    log.segments = merged;
    Ok(())
}

fn partners(log: &LogFile, other: &LogFile) -> Result<Partners> {
    let is_same_clock = log.times == other.times && log.hertz == other.hertz;
    let (clock, other_clock) = match (LogClock::of(log), LogClock::of(other)) {
        _ if is_same_clock && (log.rows(), &log.skipped) == (other.rows(), &other.skipped) => {
            let rows = Vec::from_iter(0..log.rows());
            return Ok(Partners {
                values: other.values.clone(),
                samples: rows.iter().copied().map(Some).collect(),
                rows,
            });
        }
        (Some(clock), Some(other)) => (clock, other),
        _ => bail!("they lack a time column, and their rows do not match one for one"),
    };
    let repeats = |log: &LogFile| {
        log.times
            .windows(2)
            .filter(|pair| pair[0] == pair[1])
            .count()
    };
    ensure!(
        [log, other].iter().all(|log| 4 * repeats(log) < log.rows()) && other.times.is_sorted(),
        "their times repeat or run backwards"
    );
    let (period, other_period) = (clock.period(), other_clock.period());
    let (values, rows) =
        match other_period < period && !is_same_hertz(period.recip(), other_period.recip()) {
            true => slowed(other, &other_clock, period)?,
            false => (other.values.clone(), (0..other.rows()).collect()),
        };
    let times = Vec::from_iter(rows.iter().map(|&row| other_clock.seconds(row)));
    // A much slower sensor, such as a barometer, may give its first sample a whole step late.
    let reach = match other_period > 2.0 * period {
        true => other_clock.longest_period(),
        false => REACH * clock.longest_period().max(other_clock.longest_period()),
    };
    let nearest = |row: usize| {
        let time = clock.seconds(row);
        let next = times.partition_point(|&other| other < time);
        let distance = |&sample: &usize| (times[sample] - time).abs();
        let around = next.saturating_sub(1)..(next + 1).min(times.len());
        around
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .filter(|sample| distance(sample) <= reach)
    };
    let samples = Vec::from_iter((0..log.rows()).map(nearest));
    ensure!(
        2 * samples.iter().flatten().count() > samples.len(),
        "they do not cover the same time"
    );
    Ok(Partners {
        values,
        samples,
        rows,
    })
}

/// The samples of `log`, filtered and resampled to one in each `period`, each with the row that it stands for.
fn slowed(log: &LogFile, clock: &LogClock<'_>, period: f64) -> Result<(Vec<f32>, Vec<usize>)> {
    let width = log.channels.len();
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    let mut start = 0;
    for end in breaks(log, Some(clock)).into_keys().chain([log.rows()]) {
        let run = resample(
            &log.values[start * width..end * width],
            width,
            clock.period().recip(),
            period.recip(),
        )?;
        let row =
            |sample: usize| start + (sample as f64 * period / clock.period()).round() as usize;
        rows.extend((0..run.len() / width).map(|sample| row(sample).min(end - 1)));
        values.extend(run);
        start = end;
    }
    Ok((values, rows))
}
