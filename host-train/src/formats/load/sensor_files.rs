//! Finds whether a folder has a file for each sensor, and which sensors are to be read.

use super::notes;
use crate::formats::columns::has_column;
use crate::formats::folder::source_name;
use crate::formats::sensors::{self, FileSets, channel_name};
use crate::formats::{Columns, csv};
use crate::support::ui::{Ui, count, flag, list};
use anyhow::{Result, ensure};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// Sorts `files`, which lie at or below `root`, into recordings by the sensors that their names or
/// the model show.
pub fn sets(root: &Path, files: &[PathBuf], columns: &Columns, ui: &Ui) -> Result<FileSets> {
    let usual = &columns.usual.sensors;
    let lists = FileSets::of_each(root, files, usual);
    let present = lists.iter().filter(|list| !list.is_empty()).count();
    let is_prefixed = |sensor: &&String| {
        (columns.channels.iter().flatten()).any(|name| name.starts_with(&channel_name(sensor, "")))
    };
    if present > 1 || (present == 1 && usual.iter().filter(is_prefixed).count() == 1) {
        return of_sensors(root, files, usual.clone(), columns, ui);
    }
    let mut sensors = sensors::by_words(&Vec::from_iter(
        files.iter().map(|file| source_name(root, file)),
    ));
    if sensors.is_empty() || columns.takes_each_file() {
        return Ok(FileSets::single(files));
    }
    let lists = FileSets::of_each(root, files, &sensors);
    let named = HashSet::<_>::from_iter(lists.iter().flatten());
    let mut others = files.iter().filter(|file| !named.contains(file));
    if columns.lists_several_files() {
        sensors.extend(BTreeSet::from_iter(
            others.map(|file| FileSets::sensor_of(file)),
        ));
        return of_sensors(root, files, sensors, columns, ui);
    }
    // Beside acc_fault/ and gyro_fault/, a folder normal/ shows that all three are classes.
    let folders = HashSet::<_>::from_iter(named.iter().map(|file| file.parent()));
    let apart = others
        .find(|file| !folders.contains(&file.parent()) && !notes::may_be_notes(file, columns, &[]));
    ensure!(
        apart.is_none(),
        "some files are named after the sensors {}, but not {}; pass {} if each file is a recording, or read one sensor with {}",
        list(&sensors),
        apart.map_or(root, |file| file).display(),
        flag("--files", ["*"]),
        FileSets::first_sensor_flag(&sensors, &lists)
    );
    of_sensors(root, files, sensors, columns, ui)
}

/// Sorts `files` into recordings of those of `all` sensors that have a channel that is asked for.
pub fn of_sensors(
    root: &Path,
    files: &[PathBuf],
    all: Vec<String>,
    columns: &Columns,
    ui: &Ui,
) -> Result<FileSets> {
    let all_lists = FileSets::of_each(root, files, &all);
    let own = Vec::from_iter(all.iter().zip(&all_lists).map(|(sensor, list)| {
        (list.first()).map_or(Vec::new(), |file| own_channels(sensor, file, columns))
    }));
    for (index, name) in columns.channels.iter().flatten().enumerate() {
        let owners = own.iter().flatten().filter(|(at, _)| *at == index).count();
        ensure!(
            owners > 0,
            "{}: no file of the sensors {} has the channel {name:?}",
            root.display(),
            list(&all)
        );
        ensure!(
            owners == 1,
            "{}: several of the sensors {} have a column {name:?}; read one, as with {}",
            root.display(),
            list(&all),
            FileSets::first_sensor_flag(&all, &all_lists)
        );
    }
    let wanted =
        (0..all.len()).filter(|&sensor| columns.channels.is_none() || !own[sensor].is_empty());
    let (sensors, lists): (_, Vec<_>) = wanted
        .map(|sensor| (all[sensor].clone(), all_lists[sensor].clone()))
        .unzip();
    let sets = FileSets::matched(root, all, sensors, &lists)?;
    ui.say(format_args!(
        "Each recording has a file for each sensor. {} {}; --files says otherwise",
        if sets.sensors.len() > 1 {
            "Joining them on time:"
        } else {
            "Reading"
        },
        list(&sets.sensors)
    ));

    let read = HashSet::<_>::from_iter(sets.sets.iter().flatten());
    let unwanted = HashSet::<_>::from_iter(
        all_lists
            .iter()
            .filter(|list| !lists.contains(list))
            .flatten(),
    );
    let unread = files
        .iter()
        .filter(|file| !read.contains(file) && !unwanted.contains(file));
    let (described, unread): (Vec<_>, Vec<_>) = unread.partition(|file| notes::is_named(file));
    notes::pass_over(described.into_iter().map(PathBuf::as_path), ui);
    let names = BTreeSet::from_iter(
        unread
            .iter()
            .filter_map(|file| Some(file.file_name()?.to_string_lossy())),
    );
    if let Some(first) = unread.first() {
        ui.warn(format_args!(
            "passing over {} of other sensors or without a partner, such as {}. Their names are {}; to join a sensor, list it and the others with --files",
            count(unread.len(), "file"),
            first.display(),
            list(names)
        ));
    }
    Ok(sets)
}

/// Those of the channels that are asked for that `sensor` has, as its `file` shows. Each comes with
/// its index among them, and with its name in the file.
pub fn own_channels(sensor: &str, file: &Path, columns: &Columns) -> Vec<(usize, String)> {
    let Some(channels) = &columns.channels else {
        return Vec::new();
    };
    let header = header(file, columns);
    let own = |name: &String| match has_column(&header, name) {
        true => Some(name.clone()),
        false => name
            .strip_prefix(&channel_name(sensor, ""))
            .map(String::from),
    };
    (channels.iter().enumerate())
        .filter_map(|(index, name)| Some((index, own(name)?)))
        .collect()
}

/// What `columns` ask of one `sensor`, whose first `file` this is.
pub fn of_sensor(sensor: &str, file: &Path, columns: &Columns) -> Columns {
    let mut own = columns.clone();
    let channels = own_channels(sensor, file, columns)
        .into_iter()
        .map(|(_, name)| name);
    own.channels = columns.channels.is_some().then(|| channels.collect());
    let prefix = channel_name(sensor, "");
    let ignored = (columns.reading.ignore.iter()).filter_map(|name| name.strip_prefix(&prefix));
    own.usual.ignore.extend(ignored.map(String::from));
    // One sensor's file is enough for the labels and the groups.
    let header = header(file, columns);
    for name in [&mut own.label, &mut own.group] {
        name.take_if(|name| !header.is_empty() && !has_column(&header, name));
    }
    own
}

fn header(file: &Path, columns: &Columns) -> Vec<String> {
    csv::preview(file, columns).map_or(Vec::new(), |start| start.header)
}
