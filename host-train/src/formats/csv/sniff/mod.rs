//! What the first lines of a file show: their format, the header, and what the columns hold.

mod delimiter;
mod format;
mod header;

pub use delimiter::Cells;
pub use header::{HeaderTest, is_word};

use super::line_format::{LineFormat, SPACES};
use crate::dataset::Decimal;
use crate::formats::columns::ColumnKind;
use crate::formats::text::{DELIMITERS, Dialect, Numbers, TextDecoder};
use anyhow::{Result, ensure};
use delimiter::usual_width;
use header::Preamble;
use std::cell::LazyCell;

/// The most rows that are looked at to tell what a column holds.
const KIND_ROWS: usize = 128;
/// The format is found from so many of the last lines of the sample, which lie below any title.
const FORMAT_LINES: usize = 48;

/// How one file is laid out.
pub struct CsvLayout {
    pub format: LineFormat,
    /// The rows above the data: any title, header and units.
    pub preamble: Vec<Cells>,
    pub header: Option<Cells>,
    /// The index of the header's line.
    pub header_line: Option<usize>,
    /// Whether the header ran into the first row of data, which is therefore lost.
    pub is_header_cut: bool,
    /// The index of the first line below the preamble.
    pub data_line: usize,
    /// The number of rows of data among the first lines.
    pub data_rows: usize,
    /// What each column holds.
    pub kinds: Vec<ColumnKind>,
    pub numbers: Numbers,
    /// Whether each row below a title, such as `3,25`, may as well be one number below a header.
    pub may_be_one_column: bool,
}

impl CsvLayout {
    /// Finds the layout of a log that starts with `lines`.
    pub fn of_log(lines: &[&[u8]], dialect: Dialect, is_header: HeaderTest<'_>) -> Result<Self> {
        let last = last_lines(lines);
        let is_binary = |line: &[u8]| line.iter().any(|&byte| byte < b' ' && byte != b'\t');
        ensure!(
            2 * last.iter().filter(|line| is_binary(line)).count() <= last.len(),
            "it holds control characters, as binary files and UTF-16 without its mark do; save it as CSV in UTF-8"
        );
        let (format, is_spaced) =
            format::find(&lines[..lines.len().min(FORMAT_LINES)], &last, dialect)?;
        let dialect = Dialect {
            delimiter: dialect.delimiter.or(is_spaced.then_some(SPACES)),
            // The values of pairs are handed on with decimal points.
            decimal: format
                .names
                .as_ref()
                .map(|_| Decimal::Point)
                .or(dialect.decimal),
            ..dialect
        };
        Ok(Self::with_format(format, lines, dialect, is_header))
    }

    /// Finds the layout of a file that starts with `lines` of `format`, apart from its delimiter.
    pub fn with_format(
        mut format: LineFormat,
        lines: &[&[u8]],
        dialect: Dialect,
        is_header: HeaderTest<'_>,
    ) -> Self {
        format.delimiter = match dialect.delimiter {
            Some(delimiter) => delimiter,
            None => {
                let usual = dialect.usual_delimiter.filter(|byte| *byte != SPACES);
                let delimiters = Vec::from_iter(DELIMITERS.into_iter().chain(usual));
                delimiter::choose(&delimiters, &format, &last_lines(lines))
            }
        };
        let mut layout = Self::of_rows(format.clone(), lines, dialect, is_header);
        let named = dialect.decimal.or(dialect.usual_decimal);
        if layout.may_be_one_column && named == Some(Decimal::Comma) {
            format.delimiter = b';';
            layout = Self::of_rows(format, lines, dialect, is_header);
        }
        layout.may_be_one_column &=
            named.is_none() && dialect.delimiter.is_none() && !layout.preamble.is_empty();
        layout.numbers.decimal = dialect.decimal.or(layout.numbers.decimal).or(named);
        layout
    }

    fn of_rows(
        format: LineFormat,
        lines: &[&[u8]],
        dialect: Dialect,
        is_header: HeaderTest<'_>,
    ) -> Self {
        let lines = &without_middle(&format, lines);
        let (indices, mut rows) = delimiter::rows(format.clone(), lines, dialect.encoding);
        let (width, _) = usual_width(rows.iter().rev().step_by(rows.len() / FORMAT_LINES + 1));
        let mut kinds = column_kinds(&rows, width);
        let preamble = match format.names {
            Some(_) => Preamble::without_header(&rows, &kinds),
            None => Preamble::find(&rows, &kinds, is_header),
        };
        let data = rows.split_off(preamble.rows());
        if data.is_empty() {
            // A header alone shows nothing of what its columns hold.
            kinds.fill(ColumnKind::Number);
        }
        let mut decoder = TextDecoder::lenient(dialect.encoding);
        let mut header = match &format.names {
            Some(names) => names
                .iter()
                .map(|name| Some(decoder.text(name).ok()?.into()))
                .collect(),
            None => (preamble.has_header).then(|| rows[preamble.title_rows].clone()),
        };
        let is_header_cut = header
            .as_mut()
            .is_some_and(|header| header::mend_cut(header, &kinds));
        let may_be_one_column = format.delimiter == b','
            && width == 2
            && header.is_none()
            && data.iter().all(is_one_number);

        // A delimiter at the end of each line makes no column.
        let whole = data.iter().filter(|row| row.len() <= width);
        let used = whole
            .chain(&header)
            .map(|row| used_cells(row))
            .max()
            .unwrap_or(0);
        if let Some(header) = &mut header {
            header.truncate(used);
            // NumPy's `savetxt` writes the header as a comment.
            if let Some(first) = header
                .first_mut()
                .filter(|name| name.len() > 1 && name.starts_with('#'))
            {
                *first = first[1..].trim().into();
            }
        }
        kinds.resize(
            header.as_ref().map_or(used.min(width), Vec::len),
            ColumnKind::Empty,
        );
        let prefers_point = !DELIMITERS[..3].contains(&format.delimiter) || width == 1;
        Self {
            format,
            header,
            header_line: preamble.has_header.then(|| indices[preamble.title_rows]),
            is_header_cut,
            data_line: rows
                .len()
                .checked_sub(1)
                .map_or(0, |last| indices[last] + 1),
            data_rows: data.len(),
            preamble: rows,
            kinds,
            numbers: number_format(&data, prefers_point),
            may_be_one_column,
        }
    }
}

/// `lines` with those in the middle made blank, if they can show nothing new: they lie between rows of
/// plain numbers, whose decimal mark is not in question.
fn without_middle<'a>(format: &LineFormat, lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let mut kept = lines.to_vec();
    let middle = KIND_ROWS..lines.len().saturating_sub(2 * KIND_ROWS);
    let is_numbers = |line: &&[u8]| {
        let cells = line.split(|&byte| byte == b',');
        let numbers = cells
            .clone()
            .filter(|cell| str::from_utf8(cell).is_ok_and(|cell| cell.parse::<f64>().is_ok()));
        2 * numbers.count() > cells.count().max(2)
    };
    if format.delimiter == b','
        && !middle.is_empty()
        && lines[KIND_ROWS / 2..KIND_ROWS].iter().all(is_numbers)
        && lines[middle.clone()]
            .iter()
            .all(|line| !line.contains(&b'"'))
    {
        kept[middle].fill(&[]);
    }
    kept
}

/// The last [`FORMAT_LINES`] of `lines` that are not blank.
fn last_lines<'a>(lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let is_filled = |line: &&[u8]| line.iter().any(u8::is_ascii_alphanumeric) || !line.is_ascii();
    lines
        .iter()
        .copied()
        .rev()
        .filter(is_filled)
        .take(FORMAT_LINES)
        .collect()
}

/// Classifies each column by the later `rows` of the usual `width`, which lie below any title.
fn column_kinds(rows: &[Cells], width: usize) -> Vec<ColumnKind> {
    let full = Vec::from_iter(rows.iter().filter(|row| row.len() == width));
    let late = &full[full.len() - full.len().div_ceil(2).min(KIND_ROWS)..];
    let has_value = |row: &&Cells| {
        row.iter()
            .any(|cell| ColumnKind::of_cell(cell).is_measured())
    };
    let with_values = LazyCell::new(|| Vec::from_iter(full.iter().copied().filter(has_value)));
    let kind = |column: usize| {
        let cells =
            |rows: &[&'_ Cells]| ColumnKind::of_column(rows.iter().map(|row| row[column].as_str()));
        match cells(late) {
            // A sensor may have dropped out for just these rows.
            ColumnKind::Empty => match cells(&with_values) {
                kind if kind.is_measured() => ColumnKind::Number,
                // Python's word for a missing number is also a usual class.
                ColumnKind::Empty if late.iter().any(|row| row[column] == "None") => {
                    ColumnKind::Text
                }
                kind => kind,
            },
            kind => kind,
        }
    };
    (0..width).map(kind).collect()
}

/// Finds how `data` writes its numbers. A file that `prefers_point` has decimal points unless some
/// number in it holds a comma.
fn number_format(data: &[Cells], prefers_point: bool) -> Numbers {
    let mut cells = data.iter().flatten().map(String::as_str);
    match prefers_point && !cells.any(|cell| cell.contains(',') && Numbers::any(cell).is_some()) {
        true => Numbers {
            decimal: Some(Decimal::Point),
        },
        false => Numbers::of(data.iter().flatten().map(String::as_str)),
    }
}

/// Whether the cells of `row` could be the two halves of a number with a decimal comma.
fn is_one_number(row: &Cells) -> bool {
    !row[0].contains('.')
        && Numbers::any(&row.join(",")).is_some()
        && !row[row.len() - 1].contains('.')
}

/// The number of cells in `row`, without the empty ones at its end.
pub fn used_cells(row: &[String]) -> usize {
    row.iter()
        .rposition(|cell| !cell.is_empty())
        .map_or(0, |last| last + 1)
}
