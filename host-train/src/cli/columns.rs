//! The flags that say how data is read.

use super::args::{self, up_to};
use crate::dataset::{Decimal, Encoding, ExpectedForm, LabelSource, ReadOptions, TimeUnit};
use crate::formats::{Columns, NamePattern};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use credal_nostd::tooling::limits;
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
    /// The files to read in a folder, such as "*.log" or "!old"; several that cover the same time are
    /// joined as sensors [default: the model's, or all of the commonest kind]
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    files: Vec<String>,
    /// Take labels and groups from each file's path, as with "{group}-{label}-*" or "{group}/{label}_*"
    /// [default: the model's]
    #[arg(long, value_name = "PATTERN", value_parser = |text: &str| NamePattern::new(text).map(|_| text.to_owned()))]
    names: Option<String>,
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
    /// The character between cells, or `tab` or `space` [default: the one that the file shows]
    #[arg(long, value_name = "C", value_parser = delimiter)]
    delimiter: Option<u8>,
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
    /// Resample logs that have a clock to this rate, and take it as the rate of those that have none
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f32>,
    /// Each row is a whole window, in which so many channels take turns [default: the model's, or
    /// what the rows show]
    #[arg(long, value_name = "N", value_parser = up_to(limits::CHANNELS))]
    axes: Option<usize>,
    /// An array has its channels on its second axis [default: the model's, or what its shape shows]
    #[arg(long)]
    channels_first: bool,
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

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        &[mark] if mark.is_ascii_punctuation() && !b"\".-+".contains(&mark) => Ok(mark),
        _ => Err("expected tab, space, or one mark that no number holds, such as ; or :"),
    }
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
                delimiter: self.delimiter,
                files: self.files.clone(),
                names: self.names.clone(),
                channels_first: self.channels_first,
                encoding: self.encoding,
                time: self.time.clone(),
                time_unit: self.time_unit,
                ..ReadOptions::default()
            },
            rate: self.rate,
            axes: self.axes,
            label_file: self.labels.clone(),
            group_file: self.groups.clone(),
            ..Columns::default()
        }
    }
}

/// The flags that say what one input is, where no model does.
#[derive(clap::Args)]
pub struct FormArgs {
    /// Scale pictures to this side, or to HEIGHTxWIDTH [default: their own if small, otherwise 32]
    #[arg(long, value_name = "PIXELS", value_parser = args::size, conflicts_with = "window")]
    size: Option<[usize; 2]>,
    /// Samples in a window; says that rows are a stream [default: by the rate, and a search]
    #[arg(long, value_name = "N", value_parser = up_to(limits::WINDOW))]
    pub window: Option<usize>,
    /// Each row is an independent input, even if the rows look like samples in time
    #[arg(long, conflicts_with_all = ["window", "size", "rate", "axes"])]
    table: bool,
    /// The columns that are channels, separated by commas [default: all that are nothing else]
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    channels: Option<Vec<String>>,
}

impl FormArgs {
    /// What the other flags ask for, with these channels.
    pub fn columns(&self, others: &ColumnArgs) -> Columns {
        Columns {
            channels: self.channels.clone(),
            ..others.columns()
        }
    }

    pub fn expected(&self) -> ExpectedForm {
        match (self.size, self.window) {
            (Some(size), _) => ExpectedForm::Images(size),
            (_, Some(_)) => ExpectedForm::Stream(None),
            _ if self.table => ExpectedForm::Table,
            _ => ExpectedForm::Detect,
        }
    }
}
