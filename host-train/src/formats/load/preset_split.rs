//! Detects data that comes split for training and testing.

use super::file_kind::FileKind;
use crate::formats::folder;
use crate::formats::naming::SplitPart;
use std::collections::BTreeSet;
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
        let mut files = folder::files(path).ok()?;
        files.retain(|file| FileKind::of(file).is_some());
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
