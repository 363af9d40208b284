//! The way in for every command: a path, and which reader takes it.

use super::arrays::{self, is_array};
use super::folder::{self, SPLITS};
use super::{Columns, Dataset, Layout, impulse, logs, picture, pictures, series};
use crate::files::{self, has_extension};
use crate::ui::{Ui, count};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// Files that can be read together. A folder is read as the kind that it has most of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Pictures,
    Series,
    Sounds,
    Logs,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Pictures, Self::Series, Self::Sounds, Self::Logs];

    fn of(file: &Path) -> Option<Self> {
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

/// Reads a `.npy` or IDX array, or the logs, sounds, series or pictures at or below `path`.
pub fn load(path: &Path, columns: &Columns, layout: Layout, ui: &Ui) -> Result<Dataset> {
    let name = || path.display().to_string();
    let no_columns = || {
        ensure!(
            columns.label.is_none()
                && columns.group.is_none()
                && columns.ignore.is_empty()
                && columns.label_source.is_none(),
            "{}: it has no named columns for --label, --label-from, --group or --ignore; an array's labels come \
             from --labels FILE, and a picture's from its folder's name",
            name()
        );
        Ok(())
    };
    for (extension, cure) in [
        ("npz", "save each array with numpy.save"),
        ("zip", "unpack it, and name the folder"),
        ("xlsx", "save the sheet as CSV"),
        ("cbor", "export the data as JSON or CSV"),
    ] {
        ensure!(
            !has_extension(path, extension) || path.is_dir(),
            "{}: a .{extension} file is not read; {cure}",
            name()
        );
    }
    files::check_size(path)?;
    if is_array(path) {
        no_columns()?;
        return arrays::load(path, columns, layout).with_context(name);
    }
    ensure!(
        columns.label_file.is_none() && columns.group_file.is_none(),
        "{}: --labels and --groups are for .npy and IDX files; --label and --group name columns, \
         and pictures take both from their folders",
        name()
    );

    let all = folder::files(path)?;
    let (kind, chosen) = choose(path, &all, layout, ui).with_context(name)?;
    chosen.iter().try_for_each(|file| files::check_size(file))?;
    match kind {
        Kind::Pictures => {
            no_columns().and_then(|()| pictures::load(path, &all, columns, layout, ui))
        }
        Kind::Series => no_columns().and_then(|()| series::load(path, &chosen, columns)),
        Kind::Sounds | Kind::Logs => logs::load(path, &chosen, columns, layout, ui),
    }
}

/// The kind to read among `files`, and those of it.
fn choose(path: &Path, files: &[PathBuf], layout: Layout, ui: &Ui) -> Result<(Kind, Vec<PathBuf>)> {
    let mut kinds = Vec::from_iter(files.iter().map(|file| Kind::of(file)));
    if kinds.iter().all(Option::is_none) {
        // Beside other data, these would be notes.
        let is_text = |file: &PathBuf| file == path || has_extension(file, "txt");
        kinds = Vec::from_iter(files.iter().map(|file| is_text(file).then_some(Kind::Logs)));
    }
    let those = |kind| {
        let own = files
            .iter()
            .zip(&kinds)
            .filter(|(_, own)| **own == Some(kind));
        (kind, Vec::from_iter(own.map(|(file, _)| file.clone())))
    };
    let suitable = Kind::ALL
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

/// The parts for training and for testing, if the folder `path` holds just those: two folders, or
/// a `_TRAIN.ts` and a `_TEST.ts` file.
pub fn own_split(path: &Path) -> Option<[PathBuf; 2]> {
    let mut files = folder::files(path).ok()?;
    files.retain(|file| Kind::of(file).is_some());
    let ending = |end: &str| {
        files
            .iter()
            .find(|file| file.to_string_lossy().ends_with(end))
            .cloned()
    };
    let series = ending("_TRAIN.ts")
        .zip(ending("_TEST.ts"))
        .map(<[_; 2]>::from);
    let mut splits = SPLITS
        .iter()
        .map(|names| names.map(|name| path.join(name)))
        .chain(series);
    splits.find(|parts| {
        let sizes = parts
            .each_ref()
            .map(|part| files.iter().filter(|file| file.starts_with(part)).count());
        !sizes.contains(&0) && sizes[0] + sizes[1] == files.len()
    })
}
