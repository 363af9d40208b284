//! The flags that say how data is read.

use crate::data::{Columns, Decimal, LabelSource};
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
    /// Columns that are not channels, separated by commas
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The decimal mark, for a file whose cells leave it open
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The labels of a .npy or IDX array, one for each input: .npy, IDX or lines of text
    /// [default: for IDX, the file with `labels` in place of `images` in its name]
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// Its groups, likewise [default: every input is independent]
    #[arg(long, value_name = "FILE")]
    pub groups: Option<PathBuf>,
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
            decimal: self.decimal,
            group: self.group.clone(),
            group_by_folder: self.group_by_folder,
            ignore: self.ignore.clone(),
            label_file: self.labels.clone(),
            group_file: self.groups.clone(),
            ..Columns::default()
        }
    }
}
