//! NumPy's `.npz` archives. The path `data.npz/x` names the array `x` in one.

use super::columns::names;
use super::gzip::TOO_LARGE;
use super::text::words;
use crate::support::files::{LARGEST_FILE, has_extension};
use crate::support::ui::list;
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use zip::ZipArchive;

/// An archive may have this many arrays.
const MOST_ARRAYS: usize = 256;

/// The archive that `path` is, or names an array of.
pub fn archive_of(path: &Path) -> Option<&Path> {
    (path.ancestors().take(2)).find(|path| has_extension(path, "npz") && !path.is_dir())
}

fn open(archive: &Path) -> Result<ZipArchive<File>> {
    let zip = ZipArchive::new(File::open(archive)?).context("it is not a whole .npz archive")?;
    ensure!(
        zip.len() <= MOST_ARRAYS,
        "it has over {MOST_ARRAYS} arrays; stack them into one"
    );
    Ok(zip)
}

/// Unpacks the array at `path` in `archive` into a temporary file.
pub fn unpack(archive: &Path, path: &Path) -> Result<File> {
    let mut zip = open(archive)?;
    let name = format!("{}.npy", path.file_name().unwrap_or_default().display());
    let member = zip
        .by_name(&name)
        .with_context(|| format!("it has no array {name}"))?;
    ensure!(member.size() <= LARGEST_FILE, TOO_LARGE);
    let mut file = tempfile::tempfile()?;
    io::copy(&mut member.take(LARGEST_FILE), &mut file)?;
    file.rewind()?;
    Ok(file)
}

/// The names and the shapes of an archive's arrays.
pub struct Contents<'a> {
    archive: &'a Path,
    arrays: Vec<(String, Vec<u64>)>,
}

impl<'a> Contents<'a> {
    /// Lists `archive`. `shape` reads the shape from the start of an array.
    pub fn read(
        archive: &'a Path,
        shape: impl Fn(&mut dyn Read) -> Result<Vec<u64>>,
    ) -> Result<Self> {
        let mut zip = open(archive)?;
        let mut arrays = Vec::new();
        for index in 0..zip.len() {
            let mut member = zip.by_index(index)?;
            if let Some(name) = member.name()?.strip_suffix(".npy").map(String::from) {
                let shape = shape(&mut member).with_context(|| format!("its array {name:?}"))?;
                arrays.push((name, shape));
            }
        }
        Ok(Self { archive, arrays })
    }

    /// The paths of the arrays that may hold inputs.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let is_input = |(name, shape): &&(String, Vec<u64>)| {
            shape.len() > 1 && !is_label(name) && !is_group(name)
        };
        self.arrays
            .iter()
            .filter(is_input)
            .map(|(name, _)| self.archive.join(name))
            .collect()
    }

    /// The array of inputs that `path` means.
    pub fn input(&self, path: &Path) -> Result<PathBuf> {
        match &self.inputs()[..] {
            _ if path != self.archive => Ok(path.into()),
            [only] => Ok(only.clone()),
            [] => bail!(
                "none of its arrays {} has inputs on its first axis and values on others",
                list(self.arrays.iter().map(|(name, _)| name))
            ),
            [first, second, ..] => bail!(
                "several of its arrays may be the inputs; name one, as {} or {}",
                first.display(),
                second.display()
            ),
        }
    }

    /// The arrays with the labels and with the groups of the array `input`. They have an entry for each
    /// input, and are known by their names. A lone one is the labels, whatever it is called.
    pub fn entries(&self, input: &Path) -> [Option<PathBuf>; 2] {
        let own = self
            .arrays
            .iter()
            .find(|(name, _)| input.file_name() == Some(name.as_ref()));
        let Some((own, shape)) = own else {
            return [None, None];
        };
        let parts = |name: &str| {
            Vec::from_iter(words(name).into_iter().filter(|word| {
                ["train", "test", "val"]
                    .iter()
                    .any(|part| word.starts_with(part))
            }))
        };
        let fitting = self.arrays.iter().filter(|(name, other)| {
            name != own
                && other.first() == shape.first()
                && (other.len() == 1 || is_label(name) || is_group(name))
                && parts(name) == parts(own)
        });
        let fitting = Vec::from_iter(fitting.map(|(name, _)| name));
        let only = |test: &dyn Fn(&str) -> bool| match Vec::from_iter(
            fitting.iter().filter(|name| test(name)),
        )[..]
        {
            [name] => Some(self.archive.join(name)),
            _ => None,
        };
        [
            only(&is_label).or_else(|| only(&|name| !is_group(name))),
            only(&is_group),
        ]
    }
}

fn is_label(name: &str) -> bool {
    words(name).iter().any(|word| {
        word == "y"
            || names::is_label(word.trim_end_matches("es").trim_end_matches('s'))
            || names::is_label(word.trim_end_matches("es"))
    })
}

fn is_group(name: &str) -> bool {
    words(name)
        .iter()
        .map(|word| word.trim_end_matches('s'))
        .any(|word| word == "group" || (word != "id" && names::is_identifier(word)))
}
