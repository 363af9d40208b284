//! What a command asks of the loader.

use super::text::Dialect;
use crate::dataset::{LabelSource, ReadOptions};
use std::path::PathBuf;

/// The columns that the user or a model names, and the other options for reading. Names match in
/// any letter case.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The label column that the user names. Every file must have it.
    pub label: Option<String>,
    /// The group column that the user names. Every file must have it.
    pub group: Option<String>,
    /// The label column to use if it is there; otherwise one named `label` or `class`.
    pub usual_label: Option<String>,
    /// The group column to use if it is there; otherwise one named `group`.
    pub usual_group: Option<String>,
    /// The part of the path that holds the label of a file without a label column.
    pub label_source: Option<LabelSource>,
    /// Whether folders are the groups, however few they are.
    pub group_by_folder: bool,
    /// Whether to guess where the paths hold the labels, if neither the user nor the model says.
    pub needs_labels: bool,
    /// Whether to refuse data that may mean something else, since no model says what to expect.
    pub for_training: bool,
    /// Whether a bound is asked for, which rows that depend on one another would make false.
    pub for_bound: bool,
    /// The other options that the user gives.
    pub reading: ReadOptions,
    /// The options that the model remembers. They apply where a file fits them and the user says
    /// nothing else.
    pub usual: ReadOptions,
    /// The sample rate in hertz, if the user states it.
    pub rate: Option<f32>,
    /// Whether the rows are known to be samples in time, so that a spare column that rises evenly
    /// is their clock. The loader sets this field.
    pub is_stream: bool,
    /// The number of channels that take turns in each row, if the user says that a row is a window.
    pub axes: Option<usize>,
    /// The samples in a window, if the user states them.
    pub window: Option<usize>,
    /// Whether the members that the user asks for need windows, and cannot take a table.
    pub needs_windows: bool,
    /// The channels to read, in this order; otherwise every remaining column.
    pub channels: Option<Vec<String>>,
    /// The file of an array's labels, since an array has no column for them.
    pub label_file: Option<PathBuf>,
    /// The file of an array's groups.
    pub group_file: Option<PathBuf>,
}

impl Columns {
    /// Whether `--files` names several kinds of file to read.
    pub(super) fn lists_several_files(&self) -> bool {
        let wanted = self
            .reading
            .files
            .iter()
            .filter(|pattern| !pattern.starts_with('!'));
        wanted.count() > 1
    }

    /// Whether `--files "*"` says that each file is a recording of its own.
    pub(super) fn takes_each_file(&self) -> bool {
        [&self.reading.files, &self.usual.files]
            .iter()
            .any(|patterns| patterns.iter().any(|pattern| pattern == "*"))
    }

    /// Whether a flag says that the labels are the names of folders.
    pub(super) fn takes_labels_from_folders(&self) -> bool {
        let pattern = self.reading.names.as_ref().or(self.usual.names.as_ref());
        let folders = pattern.and_then(|pattern| pattern.rsplit_once('/'));
        self.label_source == Some(LabelSource::Folder)
            || folders.is_some_and(|(folders, _)| folders.contains("{label}"))
    }

    /// How text files are written, as far as the user or the model says.
    pub(super) fn dialect(&self) -> Dialect {
        Dialect {
            decimal: self.reading.decimal,
            usual_decimal: self.usual.decimal,
            encoding: self.reading.encoding.or(self.usual.encoding),
            delimiter: self.reading.delimiter,
            usual_delimiter: self.usual.delimiter,
        }
    }
}
