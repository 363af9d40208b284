//! Cuts logs into recordings.

use super::breaks::{Break, breaks};
use super::sample_rate::{self, RateEstimate, SampleSpacing};
use super::sessions::sessions;
use super::stream::check_advances;
use super::{LogClock, LogFile, Segment, resample};
use crate::dataset::{Dataset, Rate, Recording, four_digits};
use crate::formats::folder::source_name;
use crate::support::ui::{Ui, count};
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Makes a recording of each row of the `logs`, which lie at or below `root` and hold a table.
pub fn cut_rows(root: &Path, logs: &[LogFile]) -> Vec<Recording> {
    let mut recordings = Vec::new();
    for (session, log) in logs.iter().enumerate() {
        let source = source_name(root, &log.path).into();
        for segment in &log.segments {
            recordings.extend(segment.rows.clone().map(|row| Recording {
                session,
                piece: log.file_row(row) + 1,
                ..recording(&source, log, segment, row..row + 1)
            }));
        }
    }
    recordings
}

/// Cuts the files at each change of label or group and at each break, and finds their rate. If a
/// `wanted` rate is given, recordings with another one are resampled to it.
pub fn cut_streams(
    root: &Path,
    logs: &[LogFile],
    wanted: Option<f32>,
    data: &mut Dataset,
    ui: &Ui,
) -> Result<()> {
    check_advances(logs)?;
    let clocks: Vec<_> = logs.par_iter().map(LogClock::of).collect();
    let mut rates = Vec::new();
    let mut own_rates = Vec::new();
    let mut unexplained = Vec::new();
    let mut last_session = logs.len();
    for ((log, clock), mut session) in logs.iter().zip(&clocks).zip(sessions(&clocks)) {
        let source = source_name(root, &log.path).into();
        let breaks = breaks(log, clock.as_ref());
        let odd = breaks.iter().filter(|(_, kind)| **kind < Break::Explained);
        unexplained.extend(odd.map(|(&row, &kind)| (kind, log, row)));
        rates.extend(log.hertz.map(|hertz| (log, RateEstimate::stated(hertz))));
        let mut piece = 0;
        for segment in &log.segments {
            let mut start = segment.rows.start;
            let within = breaks
                .range(start + 1..segment.rows.end)
                .map(|(&row, _)| row);
            for end in within.chain([segment.rows.end]) {
                piece += 1 + usize::from(breaks.contains_key(&start));
                if breaks.get(&start) == Some(&Break::Session) {
                    last_session += 1;
                    session = last_session;
                }
                let found =
                    (clock.iter()).flat_map(|clock| sample_rate::estimates(log, clock, start..end));
                let found = Vec::from_iter(found);
                own_rates.push((log, sample_rate::of_run(log, clock.as_ref(), &found)));
                rates.extend(found.into_iter().map(|rate| (log, rate)));
                data.recordings.push(Recording {
                    session,
                    piece,
                    ..recording(&source, log, segment, start..end)
                });
                start = end;
            }
        }
    }
    warn_of(&unexplained, Break::Gap, ui);
    warn_of(&unexplained, Break::Reversal, ui);
    if let Some(hertz) = wanted
        && bring_to(hertz, &own_rates, data, ui)?
    {
        data.rate = Some(Rate::exact(hertz));
        return Ok(());
    }
    match sample_rate::common_spacing(rates)? {
        Some(SampleSpacing::Rate(rate)) => data.rate = Some(rate),
        Some(SampleSpacing::Step(step)) => data.reading.time_step = Some(step),
        None => {}
    }
    Ok(())
}

fn recording(source: &Arc<str>, log: &LogFile, segment: &Segment, rows: Range<usize>) -> Recording {
    let width = log.channels.len();
    let values = log.values[rows.start * width..rows.end * width].to_vec();
    Recording {
        group: segment.group.clone(),
        is_item: false,
        ..Recording::item(
            source.clone(),
            log.file_row(rows.start),
            segment.label.clone(),
            values,
        )
    }
}

/// Warns of those `breaks` that are of this `kind`.
#[track_caller]
fn warn_of(breaks: &[(Break, &LogFile, usize)], kind: Break, ui: &Ui) {
    let mut places = breaks.iter().filter(|(other, ..)| *other == kind);
    if let Some((_, log, row)) = places.next() {
        let first = log.locate(*row);
        let what = match kind {
            Break::Reversal => "time runs backwards",
            _ => "there is a gap in time",
        };
        ui.warn_of(1 + places.count(), move |places| {
            format!(
                "{first}: {what} ({}); no window spans one, unless you --ignore the time column",
                count(places, "such place")
            )
        });
    }
}

/// Resamples the recordings of `data` whose `own` rates are not `hertz`. Returns whether there were
/// any.
fn bring_to(
    hertz: f32,
    own: &[(&LogFile, Option<RateEstimate>)],
    data: &mut Dataset,
    ui: &Ui,
) -> Result<bool> {
    let wanted = Rate::exact(hertz);
    let other_rate = |(log, rate): &(&LogFile, Option<RateEstimate>)| {
        let rate = rate.as_ref()?;
        let own = Rate {
            hertz: four_digits(rate.hertz),
            guessed: !log.states_rate(),
        };
        (!own.agrees_with(wanted)).then_some(own.hertz)
    };
    let others = own
        .iter()
        .filter_map(|own| Some((own.0, own.1.as_ref()?, other_rate(own)?)));
    let Some((log, _, slowest)) = others.clone().min_by(|a, b| a.2.total_cmp(&b.2)) else {
        return Ok(false);
    };
    for (log, rate, own) in others {
        ensure!(
            rate.is_unit_sure(),
            "{}: the sample rate seems to be {own} Hz and not {hertz} Hz, but the time column states \
             no unit; pass --time-unit s, ms, us or ns, or --ignore that column",
            log.path.display()
        );
    }
    ui.say(format_args!(
        "Resampling to {hertz} Hz, as from {slowest} Hz in {}. The firmware must push {hertz} samples a second",
        log.path.display()
    ));
    if slowest < hertz {
        ui.warn(format_args!(
            "logs at {slowest} Hz lack the faster changes that a device sees at {hertz} Hz; record at {hertz} Hz or more"
        ));
    }
    let width = data.channels.len();
    (data.recordings.par_iter_mut().zip(own)).try_for_each(|(recording, own)| -> Result<()> {
        if let Some(from) = other_rate(own) {
            recording.rows_per_sample = f64::from(from) / f64::from(hertz);
            recording.values = resample(&recording.values, width, from.into(), hertz.into())
                .with_context(|| own.0.path.display().to_string())?;
        }
        Ok(())
    })?;
    Ok(true)
}
