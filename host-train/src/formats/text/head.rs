//! What the first lines of a file show: its delimiter, its header, and what its columns hold.

use super::{Decimal, Encoding, Numbers, clock, plain};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A comma comes last, since it may also be inside the numbers.
const DELIMITERS: [u8; 4] = *b"\t;|,";
/// Fewer rows may rise evenly by chance.
const COUNTER_ROWS: usize = 8;
/// Fewer steps do not show that a column numbers the rows, or that it never falls.
const INDEX_STEPS: usize = 16;
/// So many show what a column holds.
const KIND_ROWS: usize = 128;
/// What programs write for a missing number.
const MISSING: [&str; 9] = ["", "?", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None"];

/// What a column mostly holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// Numbers that rise by about the same step.
    Counter,
    /// Whole numbers that rise by one.
    Index,
    /// Numbers that often rise and hardly ever fall, but by uneven steps.
    Rising,
    /// Times of day, with or without dates.
    Clock,
    Date,
    Text,
}

impl Kind {
    /// Whether the numbers rise by about the same step.
    pub fn rises_evenly(self) -> bool {
        matches!(self, Self::Counter | Self::Index)
    }
}

/// What the user or a model says of how a file is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// The decimal mark, whatever the cells show.
    pub decimal: Option<Decimal>,
    /// The decimal mark if the cells leave it open.
    pub usual_decimal: Option<Decimal>,
    /// The encoding of cells that are not UTF-8.
    pub encoding: Option<Encoding>,
}

type Row = Vec<String>;

/// Whether a row is known to be a header.
pub type Known<'a> = &'a dyn Fn(&[String]) -> bool;

pub struct Head {
    pub delimiter: u8,
    pub header: Option<Row>,
    /// The records that come before the header, or else before the data.
    pub above: usize,
    /// Whether a row of units follows the header.
    pub has_units: bool,
    /// One for each column.
    pub kinds: Vec<Kind>,
    pub numbers: Numbers,
    /// Whether each row, such as `3,25`, may as well be one number.
    pub may_be_one_column: bool,
}

impl Head {
    /// The head of a file that starts with the whole lines in `bytes`.
    pub fn of(bytes: &[u8], dialect: Dialect, known: Known<'_>) -> Self {
        let encoding = dialect.encoding.unwrap_or_default();
        let mut head = Self::split_at(&DELIMITERS, bytes, encoding, known);
        let named = dialect.decimal.or(dialect.usual_decimal);
        if head.may_be_one_column && named == Some(Decimal::Comma) {
            head = Self::split_at(b";", bytes, encoding, known);
        }
        head.may_be_one_column &= named.is_none();
        head.numbers.decimal = dialect.decimal.or(head.numbers.decimal).or(named);
        head
    }

    fn split_at(delimiters: &[u8], bytes: &[u8], encoding: Encoding, known: Known<'_>) -> Self {
        // The first is also that of a file with one column.
        let tried = delimiters
            .iter()
            .filter(|&delimiter| *delimiter == delimiters[0] || bytes.contains(delimiter));
        let tried =
            Vec::from_iter(tried.map(|&delimiter| (delimiter, rows(bytes, delimiter, encoding))));
        let fit = |rows: &[Row]| {
            Some(usual_width(rows))
                .filter(|&(width, _)| width > 1)
                .map(|(_, count)| count)
        };
        // Of equals, this takes the last.
        let (delimiter, rows) = tried
            .iter()
            .rev()
            .max_by_key(|(_, rows)| fit(rows))
            .unwrap_or(&tried[0]);
        let (width, _) = usual_width(rows);
        let full = Vec::from_iter(rows.iter().filter(|row| row.len() == width));
        let late = &full[full.len() - full.len().div_ceil(2).min(KIND_ROWS)..];
        let mut kinds = Vec::from_iter((0..width).map(|column| kind(late, column)));

        let is_data = |row: &Row| {
            let measured = row
                .iter()
                .zip(&kinds)
                .filter(|(_, kind)| **kind != Kind::Text);
            let fitting = measured
                .clone()
                .filter(|(cell, _)| kind_of(cell) != Kind::Text);
            row.len() >= width && 2 * fitting.count() > measured.count() && !known(row)
        };
        let first = rows.iter().position(is_data);
        let header = match first {
            Some(first) => header(&rows[..first], width, known),
            None => rows.iter().position(|row| row.len() >= width),
        };
        let has_units = header
            .and_then(|at| rows.get(at + 1))
            .is_some_and(|row| is_units(row, &kinds));
        // Without a header, a first row with holes in it must not pass for a title.
        let has_no_word = |row: &Row| {
            let mut cells = row.iter().zip(&kinds);
            row.len() == width && cells.all(|(cell, kind)| *kind == Kind::Text || !is_word(cell))
        };
        let holed = rows[..first.unwrap_or(0)].iter().position(has_no_word);
        let above = header.or(holed).or(first).unwrap_or(0);
        let data = &rows[above + usize::from(header.is_some()) + usize::from(has_units)..];
        let mut numbers = Numbers::of(data.iter().flatten().map(String::as_str));
        if *delimiter == b',' || width == 1 {
            let is_quoted = data
                .iter()
                .flatten()
                .any(|cell| cell.contains(',') && Numbers::any(cell).is_some());
            numbers.decimal = numbers.decimal.or((!is_quoted).then_some(Decimal::Point));
        }

        let is_one_number = |row: &Row| {
            !row[0].contains('.')
                && Numbers::any(&row.join(",")).is_some()
                && !row[row.len() - 1].contains('.')
        };
        let may_be_one_column =
            (*delimiter, width, header) == (b',', 2, None) && data.iter().all(is_one_number);

        // A delimiter at the end of each line makes no column.
        let used = |row: &Row| {
            row.iter()
                .rposition(|cell| !cell.is_empty())
                .map_or(0, |last| last + 1)
        };
        let mut header = header.map(|at| rows[at].clone());
        let reach = data.iter().chain(&header).map(used).max().unwrap_or(0);
        if let Some(header) = &mut header {
            header.truncate(reach);
            if header[0].starts_with("# ") || (header[0].starts_with('#') && header[0].len() > 1) {
                header[0] = header[0][1..].trim().into();
            }
        }
        kinds.resize(
            header.as_ref().map_or(reach.min(width), Vec::len),
            Kind::Text,
        );
        Self {
            delimiter: *delimiter,
            header,
            above,
            has_units,
            kinds,
            numbers,
            may_be_one_column,
        }
    }
}

pub fn reader(delimiter: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    builder
}

/// The records that are not blank.
fn rows(bytes: &[u8], delimiter: u8, encoding: Encoding) -> Vec<Row> {
    let records = reader(delimiter)
        .from_reader(bytes)
        .into_byte_records()
        .map_while(Result::ok);
    let rows = records.map(|record| {
        Row::from_iter(
            record
                .iter()
                .map(|cell| plain(&encoding.decode(cell)).into()),
        )
    });
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty()))
        .collect()
}

/// The most common number of cells, and the rows that have it. A title may be longer than the data.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = BTreeMap::<usize, usize>::new();
    rows.iter()
        .for_each(|row| *counts.entry(row.len()).or_default() += 1);
    let late = rows.iter().rev().take(rows.len().div_ceil(2).min(8));
    let widths = late.map(|row| (row.len(), counts[&row.len()]));
    widths.max_by_key(|&(_, count)| count).unwrap_or_default()
}

fn kind_of(cell: &str) -> Kind {
    match cell {
        _ if Numbers::any(cell).is_some() => Kind::Number,
        _ if clock::seconds(cell).is_some() => Kind::Clock,
        _ if clock::days(cell).is_some() => Kind::Date,
        _ => Kind::Text,
    }
}

fn kind(rows: &[&Row], column: usize) -> Kind {
    let cells = rows
        .iter()
        .map(|row| row[column].as_str())
        .filter(|cell| !cell.is_empty());
    let kinds = Vec::from_iter(cells.clone().map(kind_of));
    let is_usual = |kind: &Kind| 2 * kinds.iter().filter(|&own| own == kind).count() > kinds.len();
    let values = Vec::from_iter(cells.filter_map(Numbers::any));
    let mut steps = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
    steps.sort_by(f64::total_cmp);
    let tenth = steps.len() / 10;
    let is_even = steps.len() >= COUNTER_ROWS / 2
        && steps[tenth] > 0.0
        && steps[steps.len() - 1 - tenth] < 2.0 * steps[tenth];
    let twentieth = steps.len() / 20;
    let is_index = steps.len() >= INDEX_STEPS
        && values.iter().all(|value| value.fract() == 0.0)
        && [steps[twentieth], steps[steps.len() - 1 - twentieth]] == [1.0; 2];
    let is_rising =
        steps.len() >= INDEX_STEPS && steps[twentieth] >= 0.0 && steps[steps.len() * 3 / 4] > 0.0;
    match [Kind::Number, Kind::Clock, Kind::Date]
        .into_iter()
        .find(is_usual)
    {
        Some(Kind::Number) if is_index => Kind::Index,
        Some(Kind::Number) if is_even => Kind::Counter,
        Some(Kind::Number) if is_rising => Kind::Rising,
        kind => kind.unwrap_or(Kind::Text),
    }
}

/// Which of the `rows` above the data names its columns: the fullest, and of those the last.
fn header(rows: &[Row], width: usize, known: Known<'_>) -> Option<usize> {
    let rank = |row: &Row| {
        let names = BTreeSet::from_iter(
            row.iter()
                .filter(|cell| !cell.is_empty() && !is_bracketed(cell)),
        );
        let is_comment = row[0].starts_with('#') && row.len() != width;
        let is_known = known(row);
        let words = names
            .iter()
            .filter(|name| is_known || kind_of(name) == Kind::Text)
            .count();
        (words >= width.min(2) && !is_comment).then_some((
            Reverse(row.len().abs_diff(width)),
            is_known,
            words,
        ))
    };
    let ranked = rows
        .iter()
        .enumerate()
        .filter_map(|(at, row)| Some((rank(row)?, at)));
    ranked.max().map(|(_, at)| at)
}

/// Neither a value nor the mark of a missing one.
fn is_word(cell: &str) -> bool {
    kind_of(cell) == Kind::Text && !MISSING.contains(&cell)
}

fn is_bracketed(cell: &str) -> bool {
    cell.starts_with(['[', '(']) && cell.ends_with([']', ')'])
}

/// Words stand over the numbers, and nothing over the text.
fn is_units(row: &Row, kinds: &[Kind]) -> bool {
    let fits = |(cell, kind): (&String, &Kind)| match kind {
        Kind::Text => ["", "-"].contains(&cell.as_str()) || is_bracketed(cell),
        _ => cell.is_empty() || is_word(cell),
    };
    kinds.iter().any(|&kind| kind != Kind::Text) && row.iter().zip(kinds).all(fits)
}
