//! Lists and names the files in the data's folder.

use anyhow::{Context, Result};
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
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    }) {
        let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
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
