//! The flags that say how data is read.

use crate::dataset::{LabelSource, Reading, TimeUnit};
use crate::formats::{Columns, Decimal, Encoding};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Labels and columns")]
pub struct ColumnArgs {
    /// The column of labels [default: the model's, or one named label or class]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Take the labels of files without such a column from a name [default: the model's, or a guess]
    #[arg(long, value_name = "NAME", conflicts_with = "label")]
    label_from: Option<LabelSource>,
    /// The column that says which rows belong together, such as a wearer or a session
    /// [default: the model's, or one named group]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The folders in DATA, or in each label's folder, are the groups [default: the model's, or a guess]
    #[arg(long, conflicts_with = "group")]
    group_by_folder: bool,
    /// Columns that are not channels, separated by commas [default: the model's]
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The decimal mark, for a file whose cells leave it open
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The encoding of text that is not Unicode, such as shift_jis [default: the model's, or windows-1252]
    #[arg(long, value_name = "NAME", value_parser = |name: &str| Encoding::try_from(name.to_owned()))]
    encoding: Option<Encoding>,
    /// The column of times [default: the model's, or a guess by its name and values]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The unit of a time column whose name states none [default: the model's, or the only one that fits]
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// The sample rate of logs without a time column; says that rows are a stream
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f32>,
    /// The labels of a .npy or IDX array, one for each input: .npy, IDX or lines of text
    /// [default: for IDX, the file with `labels` in place of `images` in its name]
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// Its groups, likewise [default: every input is independent]
    #[arg(long, value_name = "FILE")]
    pub groups: Option<PathBuf>,
}

/// Parses a number above 0.
pub fn positive(text: &str) -> Result<f32, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f32| number.is_normal() && *number > 0.0);
    number.ok_or("expected a number above 0")
}

impl ColumnArgs {
    /// The files that the flags name.
    pub fn files(&self) -> Vec<&Path> {
        self.labels
            .iter()
            .chain(&self.groups)
            .map(PathBuf::as_path)
            .collect()
    }

    pub fn columns(&self) -> Columns {
        Columns {
            label: self.label.clone(),
            label_source: self.label_from,
            group: self.group.clone(),
            group_by_folder: self.group_by_folder,
            reading: Reading {
                ignore: self.ignore.clone(),
                decimal: self.decimal,
                encoding: self.encoding,
                time: self.time.clone(),
                time_unit: self.time_unit,
                ..Reading::default()
            },
            rate: self.rate,
            label_file: self.labels.clone(),
            group_file: self.groups.clone(),
            ..Columns::default()
        }
    }
}
