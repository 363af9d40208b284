//! The flags that say how data is read.

use crate::dataset::{Decimal, Encoding, LabelSource, ReadOptions, TimeUnit};
use crate::formats::Columns;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};

/// The values of a flag, each with its name and its help.
type Choices<T> = &'static [(&'static str, T, &'static str)];

const LABEL_SOURCES: Choices<LabelSource> = &[
    (
        "folder",
        LabelSource::Folder,
        "The folder in DATA that a file lies in, as in walk/1.csv",
    ),
    (
        "prefix",
        LabelSource::Prefix,
        "A file's name up to a dot or a number, as in up-down.3r7u.json or up-down_07.csv",
    ),
    (
        "first-word",
        LabelSource::FirstWord,
        "The first word of a file's name, as in walk_alice.csv",
    ),
];
const DECIMALS: Choices<Decimal> = &[
    ("point", Decimal::Point, "As in 1,234.5"),
    ("comma", Decimal::Comma, "As in 1.234,5"),
];
const TIME_UNITS: Choices<TimeUnit> = &[
    ("h", TimeUnit::H, "Hours"),
    ("min", TimeUnit::Min, "Minutes"),
    ("s", TimeUnit::S, "Seconds"),
    ("ms", TimeUnit::Ms, "Milliseconds"),
    ("us", TimeUnit::Us, "Microseconds"),
    ("ns", TimeUnit::Ns, "Nanoseconds"),
];

/// Parses the name of one of `choices`.
fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let names = choices
        .iter()
        .map(|&(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|given| {
        let chosen = choices.iter().find(|(name, ..)| *name == given);
        chosen
            .map(|&(_, value, _)| value)
            .ok_or("expected one of the listed values")
    })
}

#[derive(clap::Args)]
#[command(next_help_heading = "Labels and columns")]
pub struct ColumnArgs {
    /// The column of labels [default: the model's, or one named label or class]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Take the labels of files without such a column from a name [default: the model's, or a guess]
    #[arg(long, value_name = "NAME", conflicts_with = "label", value_parser = one_of(LABEL_SOURCES))]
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
    #[arg(long, value_name = "MARK", value_parser = one_of(DECIMALS))]
    decimal: Option<Decimal>,
    /// The encoding of text that is not Unicode, such as shift_jis [default: the model's, or windows-1252]
    #[arg(long, value_name = "NAME", value_parser = |name: &str| Encoding::try_from(name.to_owned()))]
    encoding: Option<Encoding>,
    /// The column of times [default: the model's, or a guess by its name and values]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The unit of a time column whose name states none [default: the model's, or the only one that fits]
    #[arg(long, value_name = "UNIT", value_parser = one_of(TIME_UNITS))]
    time_unit: Option<TimeUnit>,
    /// The sample rate of logs without a time column; says that rows are a stream
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f32>,
    /// The labels of a .npy or IDX array, one for each input: .npy, IDX or lines of text
    /// [default: for IDX, the file with `labels` in place of `images` in its name]
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    /// The groups of an array, in a file like that of --labels [default: every input is
    /// independent]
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
            reading: ReadOptions {
                ignore: self.ignore.clone(),
                decimal: self.decimal,
                encoding: self.encoding,
                time: self.time.clone(),
                time_unit: self.time_unit,
                ..ReadOptions::default()
            },
            rate: self.rate,
            label_file: self.labels.clone(),
            group_file: self.groups.clone(),
            ..Columns::default()
        }
    }
}
