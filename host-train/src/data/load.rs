//! The way in for every command: a path, and which reader takes it.

use super::arrays::{self, is_array};
use super::{Columns, Dataset, Layout, folder, logs, picture, pictures};
use crate::files::has_extension;
use crate::ui::Ui;
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// Reads a `.npy` or IDX array, or the CSV files or pictures at or below `path`.
pub fn load(path: &Path, columns: &Columns, layout: Layout, ui: &Ui) -> Result<Dataset> {
    let name = || path.display().to_string();
    let no_columns = || {
        ensure!(
            columns.label.is_none() && columns.group.is_none() && columns.ignore.is_empty(),
            "it has no named columns for --label, --group or --ignore; an array's labels come from \
             --labels FILE, and a picture's from its folder's name"
        );
        Ok(())
    };
    ensure!(
        !has_extension(path, "npz"),
        "{}: a .npz archive is not read; save each array with numpy.save",
        name()
    );
    if is_array(path) {
        let data = no_columns().and_then(|()| arrays::load(path, columns, layout));
        return data.with_context(name);
    }
    ensure!(
        columns.label_file.is_none() && columns.group_file.is_none(),
        "{}: --labels and --groups are for .npy and IDX files; --label and --group name columns, \
         and pictures take both from their folders",
        name()
    );

    let files = folder::files(path)?;
    let those = |keep: &dyn Fn(&Path) -> bool| {
        Vec::<PathBuf>::from_iter(files.iter().filter(|file| keep(file)).cloned())
    };
    let photos = those(&picture::is_picture);
    let tables = those(&|file| has_extension(file, "csv") || (file == path && photos.is_empty()));
    match layout {
        _ if tables.is_empty() && photos.is_empty() => bail!(
            "{}: there is no .csv file in this folder, nor a .png or .jpg one; convert other \
             pictures, and name a .npy or IDX file itself",
            name()
        ),
        Layout::Images(_) if photos.is_empty() => {
            std::fs::metadata(path).with_context(|| format!("cannot read {}", name()))?;
            bail!(
                "{}: images are needed, as pictures or a .npy or IDX file",
                name()
            )
        }
        Layout::Table | Layout::Stream(_) if tables.is_empty() => {
            bail!(
                "{}: it holds pictures, but rows or samples are needed",
                name()
            )
        }
        Layout::Table | Layout::Stream(_) => logs::load(path, &tables, columns, layout, ui),
        Layout::Detect if tables.len() >= photos.len() => {
            logs::load(path, &tables, columns, layout, ui)
        }
        Layout::Detect | Layout::Images(_) => {
            no_columns().with_context(name)?;
            pictures::load(path, &files, columns, layout, ui)
        }
    }
}
