//! Reads files that have the same channels.

use super::file_kind::is_table;
use super::notes;
use crate::dataset::ReadOptions;
use crate::formats::columns::names;
use crate::formats::gzip::has_format;
use crate::formats::log::LogFile;
use crate::formats::{Columns, csv, edge_impulse, wav};
use crate::support::ui::{flag, list};
use anyhow::{Context, Error, Result, ensure};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// The first file of data is sought among this many.
const MOST_NOTES: usize = 32;

/// What became of some files.
#[derive(Default)]
pub struct Alike {
    /// The files that have rows, all with the same channels in the same order.
    pub logs: Vec<LogFile>,
    /// The files without rows.
    pub empty: Vec<LogFile>,
    /// The files that describe the data, each with the reason why it is none.
    pub notes: Vec<(PathBuf, Error)>,
    /// The other files that could not be read like the rest.
    pub strays: Vec<(PathBuf, Error)>,
}

/// Reads one file by its format.
pub fn read_one(path: &Path, columns: &Columns) -> Result<LogFile> {
    if is_table(path) {
        return csv::read(path, columns);
    }
    // A sample's label and group may be keys in its export's list of labels, but never columns.
    let columns = &Columns {
        label: None,
        group: None,
        ..columns.clone()
    };
    let log = match has_format(path, &["wav"]) {
        true => wav::read(path, columns),
        false => edge_impulse::read(path, columns),
    };
    let log = log.with_context(|| path.display().to_string())?;
    log.check_damage().map(|()| log)
}

/// Reads `files` with the channels of the first one that holds data. There must be at least one.
pub fn read(files: &[PathBuf], columns: &Columns) -> Result<Alike> {
    let is_filled = |file: &PathBuf| file.metadata().is_ok_and(|file| file.len() > 0);
    let is_data = |file: &PathBuf| {
        files.len() == 1 || (is_filled(file) && !notes::may_be_notes(file, columns, &[]))
    };
    let likeliest = files.iter().take(MOST_NOTES).position(is_data);
    let filled = (0..files.len()).filter(|&at| is_filled(&files[at]));
    let read_at = |at: usize| (at, read_one(&files[at], columns));
    // A file with bytes may still be blank, and then has no channels to give to the others.
    let (at, first) = (likeliest.into_iter().chain(filled).map(read_at))
        .find(|(_, log)| !log.as_ref().is_ok_and(|log| log.channels.is_empty()))
        .unwrap_or_else(|| read_at(0));
    let like_first = match &first {
        Ok(first) if !first.channels.is_empty() => like(first, columns),
        Err(_) if columns.channels.is_none() => return first.map(|_| Alike::default()),
        _ => columns.clone(),
    };
    let read = |(index, file): (usize, &PathBuf)| {
        (index != at).then(|| {
            let log = read_one(file, &like_first)?;
            let more = log
                .default_channels
                .iter()
                .filter(|name| !log.channels.contains(name));
            ensure!(
                columns.channels.is_some() || log.default_channels.len() <= log.channels.len(),
                "{}: {} lacks its channels {}; pass {}",
                file.display(),
                files[at].display(),
                list(more.clone()),
                flag("--ignore", more)
            );
            Ok(log)
        })
    };
    let mut results: Vec<_> = files.par_iter().enumerate().map(read).collect();
    results[at] = Some(first);

    let channels = like_first.channels.as_deref().unwrap_or_default();
    let mut alike = Alike::default();
    for (file, result) in files.iter().zip(results.into_iter().flatten()) {
        match result {
            Ok(log) if log.segments.is_empty() => alike.empty.push(log),
            Ok(log) => alike.logs.push(log),
            Err(error) if notes::may_be_notes(file, columns, channels) => {
                alike.notes.push((file.clone(), error))
            }
            Err(error) => alike.strays.push((file.clone(), error)),
        }
    }
    Ok(alike)
}

/// What reads other files as `first` was read.
fn like(first: &LogFile, columns: &Columns) -> Columns {
    let inferred = infer_options(first, columns);
    Columns {
        channels: Some(first.channels.clone()),
        usual: ReadOptions {
            ignore: [&columns.usual.ignore[..], &inferred.ignore].concat(),
            time: columns.usual.time.clone().or(inferred.time),
            ..columns.usual.clone()
        },
        ..columns.clone()
    }
}

/// Adds to the user's options what the `first` log showed of columns that their names do not
/// explain. Other files may be too short to show the same.
pub fn infer_options(first: &LogFile, columns: &Columns) -> ReadOptions {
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
