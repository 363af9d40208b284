//! Labels and groups from the names of files and folders.

use super::folder::{SPLITS, source_name};
use super::log::Log;
use super::{Columns, impulse};
use crate::ui::{Ui, list};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

/// Fewer would leave half the data to calibrate.
const FEWEST_GROUPS: usize = 3;

/// The name that holds a file's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LabelSource {
    /// The folder in DATA that it lies in, as in walk/1.csv
    Folder,
    /// Its name up to a dot or a number, as in up-down.3r7u.json or up-down_07.csv
    Prefix,
    /// Its name's first word, as in walk_alice.csv
    FirstWord,
}

impl LabelSource {
    const ALL: [Self; 3] = [Self::Folder, Self::Prefix, Self::FirstWord];

    /// What a model remembers in place of a label column's name.
    fn column(self) -> &'static str {
        match self {
            Self::Folder => "(folder)",
            Self::Prefix => "(prefix)",
            Self::FirstWord => "(first word)",
        }
    }

    /// The one that a model's label column stands for, if it is no real column.
    pub fn of_column(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|source| source.column() == name)
    }

    /// The label of the file at `path`, below the data's folder.
    fn label(self, path: &str) -> Option<&str> {
        let name = path.rsplit('/').next()?;
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let label = match self {
            Self::Folder => folders(path).next()?,
            Self::FirstWord => stem.split(SEPARATORS).next()?,
            Self::Prefix => {
                let is_end = |&(at, separator): &(usize, &str)| {
                    let word = stem[at + 1..].split(SEPARATORS).next().unwrap_or_default();
                    separator == "."
                        || (!stem.contains('.') && word.contains(|c: char| c.is_ascii_digit()))
                };
                match stem.match_indices(SEPARATORS).find(is_end) {
                    Some((at, _)) => &stem[..at],
                    None => Some(stem.trim_end_matches(|c: char| c.is_ascii_digit()))
                        .filter(|rest| !rest.is_empty())
                        .unwrap_or(stem),
                }
            }
        };
        Some(label).filter(|label| !label.is_empty())
    }

    /// The first that gives every file a label, and several files the same one, but not all.
    fn guess(paths: &[String]) -> Option<Self> {
        // LABEL.ID.EXTENSION is Edge Impulse's way, and there the folders mean something else.
        let is_dotted = paths.iter().all(|path| {
            path.rsplit('/')
                .next()
                .is_some_and(|name| name.matches('.').count() > 1)
        });
        let sources = is_dotted
            .then_some(Self::Prefix)
            .into_iter()
            .chain(Self::ALL);
        let classes = |source: Self| {
            let labels: Option<BTreeSet<_>> = paths.iter().map(|path| source.label(path)).collect();
            labels.map_or(0, |labels| labels.len())
        };
        let shared = sources
            .into_iter()
            .find(|&source| (2..paths.len()).contains(&classes(source)));
        // Or else each class has one file, and its name is no mere number.
        let is_named = |source: Self| {
            paths
                .iter()
                .filter_map(|path| source.label(path))
                .all(|label| label.starts_with(char::is_alphabetic))
        };
        shared.or_else(|| {
            Self::ALL
                .into_iter()
                .find(|&source| classes(source) >= 2 && is_named(source))
        })
    }
}

/// Labels those of `logs`, below `root`, that have no column for it.
pub fn apply(root: &Path, logs: &mut [Log], columns: &Columns, ui: &Ui) -> Result<()> {
    let (all, mut lists, mut bare) = (logs.len(), impulse::Labels::default(), Vec::new());
    for log in logs.iter_mut().filter(|log| log.label_column.is_none()) {
        match columns.label_source.is_none() && lists.apply(log)? {
            true => log.label_column = Some(LabelSource::Prefix.column().into()),
            false => bare.push(log),
        }
    }
    let paths = Vec::from_iter(bare.iter().map(|log| source_name(root, &log.path)));
    let usual = columns
        .usual_label
        .as_deref()
        .and_then(LabelSource::of_column);
    let guess = || {
        let source =
            LabelSource::guess(&paths).filter(|_| columns.needs_labels && 2 * paths.len() > all)?;
        let labels = BTreeSet::from_iter(paths.iter().filter_map(|path| source.label(path)));
        ui.say(format_args!(
            "No column holds labels, so each file's is its {}: {}. --label or --label-from says otherwise",
            source.column().trim_matches(['(', ')']),
            list(labels)
        ));
        Some(source)
    };
    if let Some(source) = columns.label_source.or(usual).or_else(guess) {
        for (log, path) in bare.into_iter().zip(&paths) {
            log.label_column = Some(source.column().into());
            log.label_all(source.label(path).unwrap_or_default());
        }
        group_by_folder(root, logs, usize::from(source == LabelSource::Folder), ui);
    }
    Ok(())
}

/// Makes the folders at `depth` the groups, if there are a few and no class is in just one. A place
/// or a person shapes every class, so a model must be measured on one that is wholly new.
fn group_by_folder(root: &Path, logs: &mut [Log], depth: usize, ui: &Ui) {
    let name = |log: &Log| {
        folders(&source_name(root, &log.path))
            .nth(depth)
            .map(Arc::<str>::from)
    };
    let names = logs
        .iter()
        .map(|log| name(log).filter(|_| log.group_column.is_none()));
    let Some(names) = names.collect::<Option<Vec<_>>>() else {
        return;
    };
    let mut homes = HashMap::<_, BTreeSet<_>>::new();
    for (log, name) in logs.iter().zip(&names) {
        log.runs
            .iter()
            .for_each(|run| _ = homes.entry(run.label.clone()).or_default().insert(name));
    }
    let all = BTreeSet::from_iter(&names);
    if all.len() >= FEWEST_GROUPS && homes.values().all(|own| own.len() > 1) {
        ui.say(format_args!("The folders {} are the groups", list(all)));
        for (log, name) in logs.iter_mut().zip(names) {
            log.runs
                .iter_mut()
                .for_each(|run| run.group = Some(name.clone()));
        }
    }
}

/// The folders in `path`, but for a first one that only says training or testing.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    let mut folders = path
        .rsplit_once('/')
        .into_iter()
        .flat_map(|(folders, _)| folders.split('/'))
        .peekable();
    folders.next_if(|name| SPLITS.as_flattened().contains(name) && path.matches('/').count() > 1);
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_of_naming_files_give_their_labels() {
        for (paths, expected) in [
            (
                "hall/tea-black.165.csv hall/gin.166.csv yard/gin.167.csv",
                "tea-black gin gin",
            ),
            ("walk/1.csv walk/ann/2.csv run/1.csv", "walk walk run"),
            (
                "training/yes/a.wav training/no/b.wav testing/no/c.wav",
                "yes no no",
            ),
            (
                "up-down-1.csv up-down-2.csv class3_0a.csv",
                "up-down up-down class3",
            ),
            ("walk1.csv walk2.csv run1.csv", "walk walk run"),
            ("walk_ann.csv walk_bo.csv run_ann.csv", "walk walk run"),
            ("walk.csv run.csv", "walk run"),
            ("log1.csv log2.csv log3.csv", ""),
            ("1.csv 2.csv", ""),
        ] {
            let paths = Vec::from_iter(paths.split(' ').map(String::from));
            let source = LabelSource::guess(&paths);
            let labels = Vec::from_iter(paths.iter().filter_map(|path| source?.label(path)));
            assert_eq!(labels.join(" "), expected);
        }
    }
}
