//! Detects data that comes split for training and testing.

use super::file_kind::FileKind;
use super::notes;
use crate::formats::naming::SplitPart;
use crate::formats::{Columns, folder, npy, npz};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The files or folders of data that comes split for training and testing.
pub struct PresetSplit {
    /// The part to learn from.
    pub training: PathBuf,
    /// The part for testing, or without one that for validation.
    pub test: PathBuf,
    /// The part for validation, if there are all three.
    pub spare: Option<PathBuf>,
}

impl PresetSplit {
    /// Detects a train, test and validation split from the names in the folder `path`. All of its
    /// data must lie in a part for training and one or two others.
    pub fn detect(path: &Path) -> Option<Self> {
        let files = match npz::archive_of(path) == Some(path) {
            true => npz::Contents::read(path, npy::shape).ok()?.inputs(),
            false => data_files(path)?,
        };
        let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
        let root = files.first()?.ancestors().skip(1).find(holds_all)?;
        let entries = files
            .iter()
            .filter_map(|file| file.strip_prefix(root).ok()?.iter().next());
        let mut parts = [None, None, None];
        for entry in BTreeSet::from_iter(entries) {
            let part = &mut parts[SplitPart::named(entry.to_str()?)? as usize];
            if part.replace(root.join(entry)).is_some() {
                return None;
            }
        }
        let [training, mut spare, test] = parts;
        Some(Self {
            training: training?,
            test: test.or_else(|| spare.take())?,
            spare,
        })
    }
}

/// The files of data in the folder `path`, without any descriptions that lie beside its parts.
fn data_files(path: &Path) -> Option<Vec<PathBuf>> {
    let is_part = |name: &OsStr| name.to_str().and_then(SplitPart::named).is_some();
    let all = folder::files(path).ok()?;
    let kinds = FileKind::of_each(path, &all);
    let known = all
        .into_iter()
        .zip(kinds)
        .filter(|(_, kind)| kind.is_some());
    let (inside, outside): (Vec<_>, Vec<_>) = known.partition(|(file, _)| {
        file.strip_prefix(path)
            .is_ok_and(|file| file.iter().any(is_part))
    });
    let is_note = |(file, kind): &(PathBuf, _)| {
        *kind == Some(FileKind::Logs) && notes::is_description(file, &Columns::default())
    };
    (!inside.is_empty() && outside.iter().all(is_note))
        .then(|| inside.into_iter().map(|(file, _)| file).collect())
}
