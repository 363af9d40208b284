//! Reads a list of recordings into logs with the same channels, and joins each one's sensors.

use super::alike::{self, Alike};
use super::sensor_files::{of_sensor, of_sensors, own_channels};
use super::{notes, spare_columns};
use crate::formats::Columns;
use crate::formats::folder::{literal_pattern, source_name};
use crate::formats::log::{LogFile, is_too_damaged, warn_of_damage};
use crate::formats::sensors::{self, FileSets, channel_name};
use crate::support::ui::{Ui, count, flag};
use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// So many files that are unlike the rest are read on their own, to see whether they are sensors.
const MOST_STRAYS: usize = 32;

/// Reads the recordings of `sets`, which lie at or below `root`. Returns their logs, of which there is
/// at least one, and `columns` with all that the files have settled.
pub fn logs(
    root: &Path,
    sets: &FileSets,
    columns: &Columns,
    ui: &Ui,
) -> Result<(Vec<LogFile>, Columns)> {
    let (logs, columns) = match sets.sensors.is_empty() {
        true => single_logs(root, &sets.sets.concat(), columns, ui)?,
        false => sensor_logs(root, sets, columns, ui)?,
    };
    warn_of_damage(&logs, ui);
    Ok((logs, columns))
}

/// Reads each of `files` as a recording, unless they turn out to be sensors after all.
fn single_logs(
    root: &Path,
    files: &[PathBuf],
    columns: &Columns,
    ui: &Ui,
) -> Result<(Vec<LogFile>, Columns)> {
    let (alike, settled) = read_settled(root, files, columns.clone(), ui)?;
    let sensors = hidden_sensors(&alike, columns)?;
    if sensors.is_empty() {
        return Ok((finish(root, alike, ui)?, settled));
    }
    drop(alike);
    sensor_logs(
        root,
        &of_sensors(root, files, sensors, columns, ui)?,
        columns,
        ui,
    )
}

/// Reads the files of each sensor, and joins them.
fn sensor_logs(
    root: &Path,
    sets: &FileSets,
    columns: &Columns,
    ui: &Ui,
) -> Result<(Vec<LogFile>, Columns)> {
    let mut columns = columns.clone();
    columns.reading.sensors.clone_from(&sets.known);
    // A message may have named a column as a channel, acc_user, which is `user` in every sensor's file.
    for name in [
        &mut columns.label,
        &mut columns.group,
        &mut columns.reading.time,
    ]
    .into_iter()
    .flatten()
    {
        let bare = sets
            .sensors
            .iter()
            .find_map(|sensor| name.strip_prefix(&channel_name(sensor, "")));
        *name = bare.unwrap_or(name).to_owned();
    }
    let mut by_sensor = Vec::new();
    let mut ignored = BTreeSet::new();
    for (index, sensor) in sets.sensors.iter().enumerate() {
        let files = Vec::from_iter(sets.sets.iter().map(|set| set[index].clone()));
        let (alike, settled) =
            read_settled(root, &files, of_sensor(sensor, &files[0], &columns), ui)?;
        by_sensor.push(finish(root, alike, ui)?);
        ignored.extend(settled.reading.ignore);
    }
    let logs = joined(root, sets, by_sensor, &columns)?;
    columns.reading.ignore = Vec::from_iter(ignored);
    let lone = |log: &LogFile| log.skipped.len().saturating_sub(log.damaged_rows);
    if let Some(log) = logs
        .iter()
        .find(|log| is_too_damaged(lone(log), lone(log) + log.rows()))
    {
        let first = log.path.display().to_string();
        ui.warn_of(logs.iter().map(lone).sum(), move |rows| {
            format!(
                "passing over {} for which another sensor has no sample, as in {first}",
                count(rows, "row")
            )
        });
    }
    Ok((logs, columns))
}

/// Reads `files`, and once more if their spare columns turn out to mean something.
fn read_settled(
    root: &Path,
    files: &[PathBuf],
    columns: Columns,
    ui: &Ui,
) -> Result<(Alike, Columns)> {
    let alike = alike::read(files, &columns)?;
    if columns.channels.is_none()
        && alike.strays.is_empty()
        && !alike.logs.is_empty()
        && let Some(settled) = spare_columns::settle(root, &alike.logs, &columns, ui)?
    {
        drop(alike);
        return Ok((alike::read(files, &settled)?, settled));
    }
    Ok((alike, columns))
}

/// The sensors that only the times and the columns of the files show, in data to train on.
fn hidden_sensors(alike: &Alike, columns: &Columns) -> Result<Vec<String>> {
    if !columns.for_training || columns.takes_each_file() {
        return Ok(Vec::new());
    }
    let any = Columns {
        channels: None,
        ..columns.clone()
    };
    let strays = alike
        .strays
        .iter()
        .take(MOST_STRAYS)
        .filter_map(|(file, _)| alike::read_one(file, &any).ok());
    let strays = Vec::from_iter(strays.filter(|log| !log.segments.is_empty()));
    let logs = Vec::from_iter(alike.logs.iter().chain(&strays));
    let has_column = logs.iter().all(|log| log.label_column.is_some());
    sensors::by_times(
        &logs,
        columns.lists_several_files(),
        has_column || columns.takes_labels_from_folders(),
    )
}

/// The logs of `alike`. Fails at a file that is unlike the rest, or if no file has rows.
fn finish(root: &Path, alike: Alike, ui: &Ui) -> Result<Vec<LogFile>> {
    let Alike {
        logs,
        empty,
        notes,
        strays,
    } = alike;
    let lone = strays.len() == 1 && logs.len() > 1;
    if let Some((file, error)) = strays.into_iter().next() {
        let name = literal_pattern(&source_name(root, &file));
        return Err(match lone {
            true => anyhow!(
                "{error:#}. To leave the file out, pass {}",
                flag("--files", [format!("!{name}")])
            ),
            false => error,
        });
    }
    if logs.is_empty() {
        if let Some(damage) = empty.iter().find_map(|log| log.first_damage.as_ref()) {
            bail!("{damage}, and there is no other row");
        }
        return Err(match notes.into_iter().next() {
            Some((_, error)) => error,
            None if empty.iter().all(|log| log.header.is_empty()) => {
                anyhow!("{}: the file is empty", empty[0].path.display())
            }
            None => anyhow!("{}: there are no rows below the header", root.display()),
        });
    }
    let mut unusual = logs.iter().filter(|log| !log.remarks.is_empty());
    if let Some(log) = unusual.next() {
        let others = if unusual.next().is_some() {
            " (and the like in other files)"
        } else {
            ""
        };
        ui.say(format_args!(
            "{}: {}{others}",
            log.path.display(),
            log.remarks.join("; ")
        ));
    }
    let unused = empty
        .iter()
        .map(|log| &log.path)
        .chain(notes.iter().map(|(file, _)| file));
    notes::pass_over(unused.map(PathBuf::as_path), ui);
    Ok(logs)
}

/// Joins the logs of each recording in `sets`. `by_sensor` holds those that have rows.
fn joined(
    root: &Path,
    sets: &FileSets,
    by_sensor: Vec<Vec<LogFile>>,
    columns: &Columns,
) -> Result<Vec<LogFile>> {
    let plain = Vec::from_iter(by_sensor.iter().flat_map(|logs| &logs[0].channels));
    let are_distinct = HashSet::<_>::from_iter(&plain).len() == plain.len();
    let mut names = Vec::new();
    // The place of each channel that is asked for, among the sensors' channels.
    let mut order = Vec::new();
    for (sensor, logs) in sets.sensors.iter().zip(&by_sensor) {
        order.extend(
            own_channels(sensor, &logs[0].path, columns)
                .into_iter()
                .map(|(index, _)| index),
        );
        names.extend(logs[0].channels.iter().map(|name| match are_distinct {
            true => name.clone(),
            false => channel_name(sensor, name),
        }));
    }
    let mut logs = HashMap::<_, _>::from_iter(
        by_sensor
            .into_iter()
            .flatten()
            .map(|log| (log.path.clone(), log)),
    );
    let whole = (sets.sets.iter()).filter_map(|set| {
        set.iter()
            .map(|file| logs.remove(file))
            .collect::<Option<Vec<_>>>()
    });
    let whole = Vec::from_iter(whole);
    ensure!(
        !whole.is_empty(),
        "{}: no recording has rows of {}",
        root.display(),
        count(sets.sensors.len(), "sensor")
    );
    let join = |mut logs: Vec<LogFile>| {
        let first = logs.remove(0);
        let mut log = logs.into_iter().try_fold(first, sensors::join)?;
        log.header.extend(
            sets.sensors
                .iter()
                .flat_map(|sensor| log.header.iter().map(|name| channel_name(sensor, name)))
                .collect::<Vec<_>>(),
        );
        log.channels = columns.channels.clone().unwrap_or_else(|| names.clone());
        if !order.is_sorted() {
            for row in log.values.chunks_mut(order.len()) {
                order
                    .iter()
                    .zip(row.to_vec())
                    .for_each(|(&index, value)| row[index] = value);
            }
        }
        Ok(log)
    };
    whole.into_par_iter().map(join).collect()
}
