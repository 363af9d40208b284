//! Sorts files into recordings, each with a file for every sensor.

use super::names::{pattern, split, stem_words};
use crate::formats::folder::source_name;
use crate::formats::text::tokens;
use crate::support::ui::{flag, list};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The files to read.
#[derive(Clone, Default)]
pub struct FileSets {
    /// The sensors that are read; none if each file is a recording of its own.
    pub sensors: Vec<String>,
    /// All the sensors that the files were found to have, including those that are not read.
    pub known: Vec<String>,
    /// For each recording, its only file or its file of each sensor.
    pub sets: Vec<Vec<PathBuf>>,
}

impl FileSets {
    /// Takes each of `files` as a recording of its own.
    pub fn single(files: &[PathBuf]) -> Self {
        Self {
            sets: files.iter().map(|file| vec![file.clone()]).collect(),
            ..Self::default()
        }
    }

    /// The files of each of `sensors` among `files`, which lie below `root`.
    pub fn of_each(root: &Path, files: &[PathBuf], sensors: &[String]) -> Vec<Vec<PathBuf>> {
        let mut lists = vec![Vec::new(); sensors.len()];
        for file in files {
            if let Some((sensor, _)) = split(sensors, &source_name(root, file)) {
                lists[sensor].push(file.clone());
            }
        }
        lists
    }

    /// The name that a file would give to its sensor, if nothing else were in that name.
    pub fn sensor_of(file: &Path) -> String {
        stem_words(file).join("_")
    }

    /// Matches the `lists` of the files of `sensors`, which lie below `root`, by the rest of their
    /// names, or else by their folder. A few recordings that lack a sensor are left out.
    pub fn matched(
        root: &Path,
        known: Vec<String>,
        sensors: Vec<String>,
        lists: &[Vec<PathBuf>],
    ) -> Result<Self> {
        let folder = |file: &Path| {
            tokens(&source_name(
                root,
                file.parent().unwrap_or(root).join("_").as_path(),
            ))
        };
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for (sensor, file) in lists
            .iter()
            .enumerate()
            .flat_map(|(sensor, list)| list.iter().map(move |file| (sensor, file)))
        {
            let rest = split(&sensors[sensor..=sensor], &source_name(root, file))
                .unwrap_or_default()
                .1;
            folders
                .entry(folder(file))
                .or_default()
                .push((sensor, file, rest));
        }
        let mut sets = BTreeMap::<_, Vec<Vec<&PathBuf>>>::new();
        for (folder, mut files) in folders {
            // Beside Gyroscope.csv, GyroscopeUncalibrated.csv is no further recording.
            let has_bare = files.iter().any(|(.., rest)| *rest == folder);
            files.retain(|(.., rest)| {
                !has_bare
                    || rest
                        .iter()
                        .skip(folder.len())
                        .all(|token| token.parse::<u64>().is_ok())
            });
            let present = BTreeSet::from_iter(files.iter().map(|(sensor, ..)| *sensor)).len();
            let is_one_recording = present == sensors.len() && present == files.len();
            for (sensor, file, rest) in files {
                let key = if is_one_recording {
                    folder.clone()
                } else {
                    rest
                };
                sets.entry(key)
                    .or_insert_with(|| vec![Vec::new(); sensors.len()])[sensor]
                    .push(file);
            }
        }
        let (whole, broken): (Vec<_>, Vec<_>) = sets
            .into_values()
            .partition(|set| set.iter().all(|files| files.len() == 1));
        let mut lone = broken.iter().flatten().flatten();
        ensure!(
            !whole.is_empty() && 3 * broken.len() <= whole.len(),
            "by their names, the files hold the sensors {}, but {} has no single partner of each; \
             read one sensor, as with {}",
            list(&sensors),
            lone.next().map_or(root, |file| file).display(),
            Self::first_sensor_flag(&sensors, lists)
        );
        let mut sets = Vec::from_iter(
            whole
                .iter()
                .map(|set| Vec::from_iter(set.iter().map(|files| files[0].clone()))),
        );
        sets.sort();
        Ok(Self {
            sensors,
            known,
            sets,
        })
    }

    /// The flag that reads only the first sensor.
    pub fn first_sensor_flag(sensors: &[String], lists: &[Vec<PathBuf>]) -> String {
        let mut patterns = lists
            .iter()
            .zip(sensors)
            .filter_map(|(list, sensor)| Some(pattern(sensor, list.first()?)));
        flag("--files", patterns.next())
    }

    /// Divides the recordings into parts that each have at least so many `bytes`.
    pub fn parts(&self, bytes: u64) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut current = Vec::new();
        let size = |set: &Vec<PathBuf>| {
            set.iter()
                .filter_map(|file| Some(file.metadata().ok()?.len()))
                .sum::<u64>()
        };
        let sizes = Vec::from_iter(self.sets.iter().map(size));
        let (mut held, mut left) = (0, sizes.iter().sum::<u64>());
        for (set, size) in self.sets.iter().zip(sizes) {
            if held >= bytes && left >= bytes {
                parts.push(std::mem::take(&mut current));
                held = 0;
            }
            current.push(set.clone());
            (held, left) = (held + size, left - size);
        }
        parts.push(current);
        let part = |sets| Self {
            sensors: self.sensors.clone(),
            known: self.known.clone(),
            sets,
        };
        parts.into_iter().map(part).collect()
    }
}
