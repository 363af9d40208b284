//! The way in for every command: a path, and which reader takes it.

use super::arrays::{self, is_array};
use super::family::{Family, choose};
use super::{Columns, Dataset, Layout, folder, logs, pictures, series};
use crate::files::{self, has_extension};
use crate::ui::Ui;
use anyhow::{Context, Result, ensure};
use std::path::Path;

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
        Family::Pictures => {
            no_columns().and_then(|()| pictures::load(path, &all, columns, layout, ui))
        }
        Family::Series => no_columns().and_then(|()| series::load(path, &chosen, columns)),
        Family::Sounds | Family::Logs => logs::load(path, &chosen, columns, layout, ui),
    }
}
