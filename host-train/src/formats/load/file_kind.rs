//! Chooses which of a folder's files are read.

use crate::dataset::ExpectedForm;
use crate::formats::gzip::{has_format, unpacked_name};
use crate::formats::{edge_impulse, picture};
use crate::support::ui::{Ui, count, list};
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The extensions of text that is data only if nothing else is. Beside other data it is a note.
const PLAIN_TEXT: [&str; 5] = ["txt", "log", "dat", "data", "jsonl"];
/// The extensions of archives, which often lie beside what was unpacked from them.
const ARCHIVES: &[&str] = &["zip", "7z", "rar", "tar", "tgz"];

/// The extensions of formats that are not read, with what each is and what to do about it.
const OTHER_FORMATS: [(&[&str], &str, &str); 12] = [
    (ARCHIVES, "an archive", "unpack it, and name the folder"),
    (&["bz2", "xz", "zst"], "a compressed file", "unpack it"),
    (
        &["xls", "xlsb", "ods", "numbers"],
        "a workbook",
        "save it as .xlsx or CSV",
    ),
    (&["mat"], "a MATLAB file", "save its data as CSV"),
    (&["arff"], "a Weka ARFF file", "save its data as CSV or .ts"),
    (
        &["h5", "hdf5", "nc"],
        "an HDF5 or netCDF file",
        "save its data as CSV or .npy",
    ),
    (
        &["parquet", "feather", "arrow"],
        "an Arrow or Parquet table",
        "save it as CSV",
    ),
    (
        &["pkl", "pickle", "pt", "joblib"],
        "a Python pickle",
        "save its data as CSV or .npy",
    ),
    (
        &["tdms", "edf", "mf4", "bag", "mcap", "fit", "ulg", "bin"],
        "a logger's binary file",
        "export it as CSV",
    ),
    (
        &["db", "sqlite", "sqlite3"],
        "a database",
        "export its table as CSV",
    ),
    (
        &["mp3", "flac", "ogg", "opus", "m4a", "aac", "aiff"],
        "sound that is not WAV",
        "convert it to WAV",
    ),
    (
        &["bmp", "gif", "tif", "tiff", "webp", "heic"],
        "a picture that is not PNG or JPEG",
        "convert it to PNG",
    ),
];

/// Fails if the extension of `file` is that of a format that is not read.
pub fn check_format(file: &Path) -> Result<()> {
    match OTHER_FORMATS
        .iter()
        .find(|(extensions, ..)| has_format(file, extensions))
    {
        Some((_, format, cure)) => {
            bail!("{} is {format}, which is not read; {cure}", file.display())
        }
        None => Ok(()),
    }
}

/// Whether the log `file` is text or a workbook, and not a sound or an export's sample.
pub fn is_table(file: &Path) -> bool {
    !has_format(file, &["wav", "json", "cbor"])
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

    fn of(file: &Path) -> Option<Self> {
        if picture::is_picture(file) {
            Some(Self::Pictures)
        } else if has_format(file, &["ts"]) {
            Some(Self::Series)
        } else if has_format(file, &["wav"]) {
            Some(Self::Sounds)
        } else {
            let is_log =
                has_format(file, &["csv", "tsv", "xlsx", "cbor"]) || edge_impulse::is_sample(file);
            is_log.then_some(Self::Logs)
        }
    }

    /// The kind of each of `files`, which lie at or below `path`.
    pub fn of_each(path: &Path, files: &[PathBuf]) -> Vec<Option<Self>> {
        let kinds = Vec::from_iter(files.iter().map(|file| Self::of(file)));
        if kinds.iter().any(Option::is_some) {
            return kinds;
        }
        let count = |extension: &&str| {
            files
                .iter()
                .filter(|file| has_format(file, &[extension]))
                .count()
        };
        // `max_by_key` takes the last of equals.
        let commonest = Vec::from_iter(PLAIN_TEXT.into_iter().rev().max_by_key(count));
        let is_text = |file: &PathBuf| file == path || has_format(file, &commonest);
        files
            .iter()
            .map(|file| is_text(file).then_some(Self::Logs))
            .collect()
    }

    fn suits(self, expected_form: ExpectedForm) -> bool {
        expected_form == ExpectedForm::Detect
            || matches!(expected_form, ExpectedForm::Images(_)) == (self == Self::Pictures)
    }
}

/// Picks the kind to read among `files`, and returns it with its files. `patterns` are those of
/// `--files`, which make logs of any extension that they name.
pub fn choose(
    path: &Path,
    files: &[PathBuf],
    patterns: &[String],
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<(FileKind, Vec<PathBuf>)> {
    let mut kinds = FileKind::of_each(path, files);
    let mut wanted = patterns.iter().filter(|pattern| !pattern.starts_with('!'));
    let extensions = Vec::from_iter(
        wanted
            .clone()
            .filter_map(|pattern| Some(pattern.rsplit_once('.')?.1)),
    );
    let is_any = wanted.next().is_some() && kinds.iter().all(Option::is_none);
    for (file, kind) in files.iter().zip(&mut kinds) {
        if kind.is_none() && (is_any || has_format(file, &extensions)) && check_format(file).is_ok()
        {
            *kind = Some(FileKind::Logs);
        }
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
    let Some((kind, chosen)) = suitable
        .max_by_key(|(_, files)| files.len())
        .filter(|(_, files)| !files.is_empty())
    else {
        return match expected_form {
            _ if kinds.iter().all(Option::is_none) => nothing_to_read(files),
            ExpectedForm::Images(_) => {
                bail!("images are needed, as pictures or a .npy or IDX file")
            }
            _ => bail!("it holds pictures, but rows or samples are needed"),
        };
    };
    let unknown = || {
        files
            .iter()
            .zip(&kinds)
            .filter(|(_, kind)| kind.is_none())
            .map(|(file, _)| file)
    };
    let mut unread = unknown()
        .filter(|file| !has_format(file, ARCHIVES))
        .filter_map(|file| check_format(file).err());
    if let Some(first) = unread.next() {
        // One text beside several files of another format is a note on them.
        let unread = 1 + unread.count();
        if chosen.len() == 1 && has_format(&chosen[0], &PLAIN_TEXT) && unread > 1 {
            return Err(first);
        }
        ui.warn(format_args!(
            "passing over {}: {first}",
            count(unread, "file")
        ));
    }
    let texts = Vec::from_iter(unknown().filter(|file| has_format(file, &PLAIN_TEXT)));
    let others = files
        .iter()
        .zip(&kinds)
        .filter(|(_, other)| other.is_some_and(|other| other != kind));
    let others = others.map(|(file, _)| file).chain(
        texts
            .iter()
            .copied()
            .filter(|_| texts.len() > 1 && 4 * texts.len() >= chosen.len()),
    );
    if let Some(other) = others.clone().next() {
        ui.warn(format_args!(
            "passing over {} of another kind, such as {}; --files says otherwise",
            count(others.count(), "file"),
            other.display()
        ));
    }
    Ok((kind, chosen))
}

/// Fails, and says what a folder holds in place of data.
fn nothing_to_read<T>(files: &[PathBuf]) -> Result<T> {
    files.iter().try_for_each(|file| check_format(file))?;
    let find = |extensions: &[&str]| files.iter().find(|file| has_format(file, extensions));
    if let Some(array) =
        find(&["npy", "npz"]).or(files.iter().find(|file| crate::formats::idx::is_idx(file)))
    {
        bail!(
            "an array is read alone; name the file itself, such as {}",
            array.display()
        );
    }
    if let Some(json) = find(&["json"]) {
        bail!(
            "{} is not JSON as Edge Impulse exports it, and no other layout of JSON is read; save \
             each recording as a CSV file",
            json.display()
        );
    }
    let extension =
        |file: &PathBuf| Some(format!("*.{}", unpacked_name(file).extension()?.display()));
    match BTreeSet::from_iter(files.iter().filter_map(extension)) {
        _ if files.is_empty() => bail!("there is no file in this folder"),
        found if found.is_empty() => {
            bail!("its files have no extensions; if they are text, pass --files \"*\"")
        }
        found => bail!(
            "it has only files like {}, which are not read; save them as CSV, or if they are text, name \
             them with --files",
            list(found)
        ),
    }
}
