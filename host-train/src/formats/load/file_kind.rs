//! Chooses which of a folder's files are read.

use crate::dataset::ExpectedForm;
use crate::formats::{edge_impulse, picture};
use crate::support::files::has_extension;
use crate::support::ui::{Ui, count};
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

/// The extensions of formats that are not read, with what each is and what to do about it.
const OTHER_FORMATS: [(&[&str], &str, &str); 8] = [
    (
        &["npz"],
        "a NumPy .npz archive",
        "save each array with numpy.save",
    ),
    (
        &["zip", "7z", "rar", "tar", "tgz"],
        "an archive",
        "unpack it, and name the folder",
    ),
    (
        &["gz", "bz2", "xz", "zst"],
        "a compressed file",
        "unpack it, or if it is an IDX array, name that file itself",
    ),
    (
        &["xlsx", "xls", "ods"],
        "a workbook (.xlsx, .xls or .ods)",
        "save the sheet as CSV",
    ),
    (&["cbor"], "a CBOR file", "export the data as JSON or CSV"),
    (&["mat"], "a MATLAB file", "save its data as CSV"),
    (
        &["h5", "hdf5", "parquet", "pkl"],
        "an HDF5, Parquet or pickle file",
        "save its data as CSV or .npy",
    ),
    (
        &["mp3", "flac", "ogg", "m4a"],
        "compressed sound",
        "convert it to WAV",
    ),
];

/// Fails if the extension of `file` is that of a format that is not read.
pub fn check_format(file: &Path) -> Result<()> {
    for (extensions, format, cure) in OTHER_FORMATS {
        ensure!(
            !extensions
                .iter()
                .any(|extension| has_extension(file, extension)),
            "{} is {format}, which is not read; {cure}",
            file.display()
        );
    }
    Ok(())
}

/// A kind of files that can be read together. A folder is read as the kind that it has most of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Pictures,
    Series,
    Sounds,
    Logs,
}

impl FileKind {
    const ALL: [Self; 4] = [Self::Pictures, Self::Series, Self::Sounds, Self::Logs];

    pub fn of(file: &Path) -> Option<Self> {
        let is = |extension| has_extension(file, extension);
        if picture::is_picture(file) {
            Some(Self::Pictures)
        } else if is("ts") {
            Some(Self::Series)
        } else if is("wav") {
            Some(Self::Sounds)
        } else {
            (is("csv") || is("tsv") || edge_impulse::is_sample(file)).then_some(Self::Logs)
        }
    }

    fn suits(self, expected_form: ExpectedForm) -> bool {
        expected_form == ExpectedForm::Detect
            || matches!(expected_form, ExpectedForm::Images(_)) == (self == Self::Pictures)
    }
}

/// Picks the kind to read among `files`, and returns it with its files.
pub fn choose(
    path: &Path,
    files: &[PathBuf],
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<(FileKind, Vec<PathBuf>)> {
    let mut kinds = Vec::from_iter(files.iter().map(|file| FileKind::of(file)));
    if kinds.iter().all(Option::is_none) {
        // A `.txt` file is data only if nothing else is; beside other data it is a note.
        let is_text = |file: &PathBuf| file == path || has_extension(file, "txt");
        kinds = Vec::from_iter(
            files
                .iter()
                .map(|file| is_text(file).then_some(FileKind::Logs)),
        );
    }
    let with_files = |kind| {
        let matching = files
            .iter()
            .zip(&kinds)
            .filter(|(_, other)| **other == Some(kind));
        (kind, Vec::from_iter(matching.map(|(file, _)| file.clone())))
    };
    let suitable = FileKind::ALL
        .into_iter()
        .filter(|kind| kind.suits(expected_form))
        .map(with_files);
    let known = kinds.iter().flatten().count();
    let Some((kind, chosen)) = suitable
        .max_by_key(|(_, files)| files.len())
        .filter(|(_, files)| !files.is_empty())
    else {
        if known == 0 {
            files.iter().try_for_each(|file| check_format(file))?;
        }
        bail!(match (known, expected_form) {
            (0, _) =>
                "there is no .csv, .tsv, .wav, .ts, .png or .jpg file in this folder, nor JSON from \
                       Edge Impulse; save other formats and other layouts of JSON as CSV, and name a .npy or IDX file itself",
            (_, ExpectedForm::Images(_)) => "images are needed, as pictures or a .npy or IDX file",
            _ => "it holds pictures, but rows or samples are needed",
        });
    };
    if let Some((other, _)) = files
        .iter()
        .zip(&kinds)
        .find(|(_, other)| other.is_some_and(|other| other != kind))
    {
        let others = count(known - chosen.len(), "file");
        ui.warn(format_args!(
            "passing over {others} of another kind, such as {}",
            other.display()
        ));
    }
    Ok((kind, chosen))
}
