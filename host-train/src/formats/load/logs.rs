//! Gathers CSV, JSON or WAV files into one data set.

use crate::dataset::{Dataset, ExpectedForm, Form, ReadOptions};
use crate::formats::ambiguity::sensors;
use crate::formats::columns::{self, names};
use crate::formats::log::{self, LogFile};
use crate::formats::{Columns, csv, edge_impulse, naming, wav};
use crate::support::files::has_extension;
use crate::support::ui::{Ui, count, list};
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Reads `files`, which lie at or below `path`. There must be at least one.
pub fn load(
    path: &Path,
    files: &[PathBuf],
    columns: &Columns,
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<Dataset> {
    let columns = &Columns {
        is_stream: matches!(expected_form, ExpectedForm::Stream(_)),
        ..columns.clone()
    };
    sensors::check_names(path, files)?;
    let mut logs = read_logs(path, files, columns, ui)?;
    sensors::check_times(&logs)?;
    naming::apply(path, &mut logs, columns, ui)?;
    let mut data = Dataset {
        channels: logs[0].channels.clone(),
        label_column: logs.iter().find_map(|log| log.label_column.clone()),
        group_column: logs.iter().find_map(|log| log.group_column.clone()),
        is_sound: logs[0].is_sound,
        reading: infer_options(&logs[0], columns),
        form: match expected_form {
            ExpectedForm::Detect if !log::shows_stream(&logs)? => Form::Table,
            ExpectedForm::Table => Form::Table,
            _ => Form::Stream,
        },
        ..Dataset::default()
    };
    // A stream is expected to have one time column, so only a second one gets a warning.
    if columns.channels.is_none()
        && logs[0].time_like.len() > usize::from(data.form == Form::Stream)
    {
        ui.warn(format_args!(
            "by name, {} hold times and are not channels; --channels or --ignore says otherwise",
            list(&logs[0].time_like)
        ));
    }
    if columns.channels.is_none() && !logs[0].indices.is_empty() {
        ui.say(format_args!(
            "Passing over {}, which only counts the rows; --channels says otherwise",
            list(&logs[0].indices)
        ));
    }
    if data.form == Form::Table {
        data.recordings = log::cut_rows(path, &logs);
        return Ok(data);
    }

    log::cut_streams(path, &logs, &mut data, ui)?;
    if let (ExpectedForm::Stream(Some(expected)), Some(found)) = (expected_form, data.likely_rate())
    {
        ensure!(
            expected.agrees_with(found),
            "{}: the sample rate is {} Hz, but the model's is {} Hz; resample the data{}",
            path.display(),
            found.hertz,
            expected.hertz,
            match logs[0].hertz {
                None =>
                    ", or pass --time-unit if the unit was misjudged, or --ignore the time column if its stamps are wrong",
                Some(_) => "",
            }
        );
    }
    Ok(data)
}

/// Adds to the user's options what the `first` log showed of columns that their names do not
/// explain. Other files may be too short to show the same.
fn infer_options(first: &LogFile, columns: &Columns) -> ReadOptions {
    let mut reading = columns.reading.clone();
    let clock = first.time_column.as_ref();
    // A column of a file without a header may have a mere number for a name.
    let is_telling = |name: &&String| !names::is_time(name) && name.parse::<usize>().is_err();
    if columns.channels.is_none() {
        let spare = first.time_like.iter().filter(is_telling);
        let spare = spare.filter(|&name| Some(name) != clock);
        reading.ignore.extend(spare.chain(&first.indices).cloned());
    }
    reading.time = reading.time.or(clock.filter(is_telling).cloned());
    reading
}

fn read(path: &Path, columns: &Columns) -> Result<LogFile> {
    let log = if has_extension(path, "wav") {
        wav::read(path, columns)
    } else if has_extension(path, "json") {
        edge_impulse::read(path, columns)
    } else {
        return csv::read(path, columns);
    };
    log.with_context(|| path.display().to_string())
}

/// Reads `files`, and returns those that have rows, all with the same channels in the same order.
/// Fails if none has rows.
fn read_logs(path: &Path, files: &[PathBuf], columns: &Columns, ui: &Ui) -> Result<Vec<LogFile>> {
    let first = read(&files[0], columns).or_else(|error| {
        // The first of several `.txt` files may be a description, and then the next one shows the
        // true cause.
        let next = files.get(1).filter(|file| has_extension(file, "txt"));
        next.map_or(Ok(()), |file| csv::check_layout(file, columns))
            .and(Err(error))
    })?;
    if let Some(name) = columns.reading.ignore.iter().find(|name| {
        !first
            .header
            .iter()
            .any(|column| columns::is_same_name(column, name))
    }) {
        ui.warn(format_args!(
            "{} has no column {name:?} to ignore",
            files[0].display()
        ));
    }
    let inferred = infer_options(&first, columns);
    let like_first = Columns {
        channels: Some(first.channels.clone()),
        usual: ReadOptions {
            ignore: [&columns.usual.ignore[..], &inferred.ignore].concat(),
            time: columns.usual.time.clone().or(inferred.time),
            ..columns.usual.clone()
        },
        ..columns.clone()
    };
    let others: Vec<_> = files[1..]
        .par_iter()
        .map(|file| read(file, &like_first))
        .collect();

    let mut logs = vec![first];
    for log in others {
        let log = log?;
        if columns.channels.is_none() && log.default_channels.len() > log.channels.len() {
            bail!(
                "{}: {} lacks its channels {}; pass over them with --ignore",
                log.path.display(),
                files[0].display(),
                list(
                    log.default_channels
                        .iter()
                        .filter(|name| !log.channels.contains(name))
                ),
            );
        }
        logs.push(log);
    }
    let (logs, empty): (Vec<_>, Vec<_>) =
        logs.into_iter().partition(|log| !log.segments.is_empty());
    ensure!(
        !logs.is_empty(),
        "{}: there are no rows below the header",
        path.display()
    );
    let mut unusual = logs
        .iter()
        .filter_map(|log| Some((log, log.remark.as_ref()?)));
    if let Some((log, remark)) = unusual.next() {
        let others = match unusual.count() {
            0 => String::new(),
            others => format!(" (and the like in {})", count(others, "more file")),
        };
        ui.say(format_args!("{}: {remark}{others}", log.path.display()));
    }
    for log in empty {
        ui.warn(format_args!("{} has no rows", log.path.display()));
    }
    Ok(logs)
}
