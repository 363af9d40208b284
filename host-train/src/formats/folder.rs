//! Lists and names the files in the data's folder.

use super::Columns;
use crate::dataset::composed;
use crate::support::ui::{Ui, flag};
use anyhow::{Context, Result, ensure};
use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Lists the files in and below the folder `path`, sorted and without hidden ones. If `path` is a
/// file, it is the only one.
pub fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| {
        // Excel locks an open workbook with a file whose name starts with ~$.
        let name = entry.file_name().as_encoded_bytes();
        entry.depth() == 0 || !(name.starts_with(b".") || name.starts_with(b"~$"))
    }) {
        let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Lists those [`files`] that the user's `--files` picks, or else those that the model's picks if there
/// are any.
pub fn chosen_files(path: &Path, columns: &Columns, ui: &Ui) -> Result<Vec<PathBuf>> {
    let all = files(path)?;
    let (given, usual) = (&columns.reading.files, &columns.usual.files);
    let chosen = matching(path, &all, if given.is_empty() { usual } else { given })?;
    if !given.is_empty() && path.is_dir() {
        ensure!(
            !chosen.is_empty(),
            "{}: no file matches {}",
            path.display(),
            flag("--files", given)
        );
    } else if chosen.is_empty() {
        return Ok(all);
    } else if chosen.len() < all.len() {
        ui.say(format_args!(
            "Reading only the model's {}; {} reads all",
            flag("--files", usual),
            flag("--files", ["*"])
        ));
    }
    Ok(chosen)
}

/// The `files` below `root` that match one of `patterns`, and none of those that start with `!`. A
/// pattern is for a file's path, or for any one name in it, however either stores its accents.
fn matching(root: &Path, files: &[PathBuf], patterns: &[String]) -> Result<Vec<PathBuf>> {
    let (mut wanted, mut unwanted) = (Vec::new(), Vec::new());
    for text in patterns {
        let (list, glob) = text
            .strip_prefix('!')
            .map_or((&mut wanted, &**text), |glob| (&mut unwanted, glob));
        list.push(Pattern::new(&composed(glob)).with_context(|| flag("--files", [text]))?);
    }
    let options = MatchOptions {
        case_sensitive: false,
        ..MatchOptions::new()
    };
    let is_chosen = |file: &&PathBuf| {
        let path = composed(&source_name(root, file));
        let matches = |pattern: &Pattern| {
            path.split('/')
                .chain([&*path])
                .any(|name| pattern.matches_with(name, options))
        };
        (wanted.is_empty() || wanted.iter().any(matches)) && !unwanted.iter().any(matches)
    };
    Ok(files.iter().filter(is_chosen).cloned().collect())
}

/// The pattern for `--files` that matches `name`. A list of patterns cannot hold a comma.
pub fn literal_pattern(name: &str) -> String {
    Pattern::escape(name).replace(',', "?")
}

/// Names `file` by its path below `root`, with forward slashes. If `root` is the file itself, that
/// is its bare name.
pub fn source_name(root: &Path, file: &Path) -> String {
    let root = if root == file {
        root.parent().unwrap_or(root)
    } else {
        root
    };
    let parts = file.strip_prefix(root).unwrap_or(file).iter();
    Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
}
