//! Tells the files that describe data from those that hold it.

use super::file_kind::is_table;
use crate::formats::columns::has_column;
use crate::formats::text::words;
use crate::formats::{Columns, csv};
use crate::support::ui::{Ui, count};
use std::path::Path;

/// Words in the names of files that describe data. The first two also name folders of such files.
const NAMES: [&str; 14] = [
    "meta",
    "metadata",
    "readme",
    "license",
    "licence",
    "info",
    "notes",
    "description",
    "summary",
    "annotation",
    "annotations",
    "labels",
    "config",
    "settings",
];
/// A file with fewer rows than this may list settings.
const FEWEST_ROWS: usize = 8;

/// Whether `file` is named as a description, or lies in a folder of metadata. A name with a number,
/// such as `notes_1.csv`, is a recording's.
pub fn is_named(file: &Path) -> bool {
    let name = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    let own = file.file_name().unwrap_or_default().to_string_lossy();
    (words(&own).iter().any(|word| NAMES.contains(&&**word))
        && !own.contains(|c: char| c.is_ascii_digit()))
        || file
            .parent()
            .is_some_and(|folder| NAMES[..2].contains(&&*name(folder)))
}

/// Whether `file` may describe the data and hold none: it is named so, is short or has no numbers,
/// and has none of the data's `channels`.
pub fn may_be_notes(file: &Path, columns: &Columns, channels: &[String]) -> bool {
    if !is_table(file) {
        return false;
    }
    let Ok(csv::Preview {
        header,
        kinds,
        rows,
    }) = csv::preview(file, columns)
    else {
        return is_named(file);
    };
    let has_channel = channels.iter().any(|name| has_column(&header, name));
    !has_channel
        && (is_named(file) || rows < FEWEST_ROWS || !kinds.iter().any(|kind| kind.is_measured()))
}

/// Whether `file` surely holds no data: it has no numbers, or is named as a description and is short.
pub fn is_description(file: &Path, columns: &Columns) -> bool {
    is_table(file)
        && csv::preview(file, columns).is_ok_and(|start| {
            start.rows == 0
                || !start.kinds.iter().any(|kind| kind.is_measured())
                || (is_named(file) && start.rows < FEWEST_ROWS)
        })
}

/// Says that `files` are passed over. It is a warning unless they are named as descriptions.
pub fn pass_over<'a>(files: impl IntoIterator<Item = &'a Path>, ui: &Ui) {
    let (named, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_named(file));
    if let Some(first) = named.first() {
        ui.say(format_args!(
            "Passing over files that describe the data, such as {}",
            first.display()
        ));
    }
    if let Some(first) = others.first().map(|file| file.display().to_string()) {
        ui.warn_of(others.len(), move |files| {
            format!(
                "passing over {} with no rows of the data's channels, such as {first}",
                count(files, "file")
            )
        });
    }
}
