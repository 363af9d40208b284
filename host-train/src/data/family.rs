//! Which of a folder's files are read.

use super::{Layout, impulse, picture};
use crate::files::has_extension;
use crate::ui::{Ui, count};
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

/// Files that can be read together. A folder is read as the kind that it has most of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Pictures,
    Series,
    Sounds,
    Logs,
}

impl Family {
    const ALL: [Self; 4] = [Self::Pictures, Self::Series, Self::Sounds, Self::Logs];

    pub fn of(file: &Path) -> Option<Self> {
        let is = |extension| has_extension(file, extension);
        match () {
            () if picture::is_picture(file) => Some(Self::Pictures),
            () if is("ts") => Some(Self::Series),
            () if is("wav") => Some(Self::Sounds),
            () => (is("csv") || is("tsv") || impulse::is_sample(file)).then_some(Self::Logs),
        }
    }

    fn suits(self, layout: Layout) -> bool {
        layout == Layout::Detect || matches!(layout, Layout::Images(_)) == (self == Self::Pictures)
    }
}

/// The kind to read among `files`, and those of it.
pub fn choose(
    path: &Path,
    files: &[PathBuf],
    layout: Layout,
    ui: &Ui,
) -> Result<(Family, Vec<PathBuf>)> {
    let mut kinds = Vec::from_iter(files.iter().map(|file| Family::of(file)));
    if kinds.iter().all(Option::is_none) {
        // Beside other data, these would be notes.
        let is_text = |file: &PathBuf| file == path || has_extension(file, "txt");
        kinds = Vec::from_iter(
            files
                .iter()
                .map(|file| is_text(file).then_some(Family::Logs)),
        );
    }
    let those = |kind| {
        let own = files
            .iter()
            .zip(&kinds)
            .filter(|(_, own)| **own == Some(kind));
        (kind, Vec::from_iter(own.map(|(file, _)| file.clone())))
    };
    let suitable = Family::ALL
        .into_iter()
        .filter(|kind| kind.suits(layout))
        .map(those);
    let known = kinds.iter().flatten().count();
    let Some((kind, chosen)) = suitable
        .max_by_key(|(_, own)| own.len())
        .filter(|(_, own)| !own.is_empty())
    else {
        bail!(match (known, layout) {
            (0, _) =>
                "there is no .csv, .tsv, .wav, .ts, .png or .jpg file in this folder, nor JSON from \
                       Edge Impulse; convert other formats, and name a .npy or IDX file itself",
            (_, Layout::Images(_)) => "images are needed, as pictures or a .npy or IDX file",
            _ => "it holds pictures, but rows or samples are needed",
        });
    };
    if let Some((other, _)) = files
        .iter()
        .zip(&kinds)
        .find(|(_, own)| own.is_some_and(|own| own != kind))
    {
        let others = count(known - chosen.len(), "file");
        ui.warn(format_args!(
            "passing over {others} of another kind, such as {}",
            other.display()
        ));
    }
    Ok((kind, chosen))
}
