//! Finds the header among the title, the units and the data of a file's first rows.

use super::delimiter::Cells;
use crate::formats::columns::ColumnKind;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A caller's test for a row that must be the header, even if its names are numbers.
pub type HeaderTest<'a> = &'a dyn Fn(&[String]) -> bool;

/// The rows above the data, in their order: a title, a header and units. Each may be absent.
pub struct Preamble {
    pub title_rows: usize,
    pub has_header: bool,
    pub has_units: bool,
}

impl Preamble {
    /// Finds the preamble in the first `rows` of a file whose columns hold `kinds`.
    pub fn find(rows: &[Cells], kinds: &[ColumnKind], is_header: HeaderTest<'_>) -> Self {
        let width = kinds.len();
        let first_data = rows
            .iter()
            .position(|row| is_data(row, kinds) && !is_header(row));
        if first_data == Some(0)
            && let Some(has_index) = numbers_its_columns(rows)
        {
            // Without a column of row numbers, the file reads as one without a header.
            return Self {
                title_rows: usize::from(!has_index),
                has_header: has_index,
                has_units: false,
            };
        }
        let header = match first_data {
            Some(first) => best_header(&rows[..first], width, is_header),
            None => rows.iter().position(|row| row.len() >= width),
        };
        let below_header = header.and_then(|at| rows.get(at + 1));
        // A first row of data with missing values must not pass for a title.
        let mut above_data = rows[..first_data.unwrap_or(0)].iter();
        let incomplete = above_data.position(|row| has_no_word(row, kinds));
        Self {
            title_rows: header.or(incomplete).or(first_data).unwrap_or(0),
            has_header: header.is_some(),
            has_units: below_header.is_some_and(|row| is_units(row, kinds)),
        }
    }

    /// The preamble of a file whose names are not in a header.
    pub fn without_header(rows: &[Cells], kinds: &[ColumnKind]) -> Self {
        Self {
            title_rows: rows.iter().position(|row| is_data(row, kinds)).unwrap_or(0),
            has_header: false,
            has_units: false,
        }
    }

    /// The number of rows above the data.
    pub fn rows(&self) -> usize {
        self.title_rows + usize::from(self.has_header) + usize::from(self.has_units)
    }
}

/// Whether the first of `rows` is `0,1,2`, as pandas names columns, above values with fractions. If so,
/// tells whether an empty name comes before those, for the rows' numbers.
fn numbers_its_columns(rows: &[Cells]) -> Option<bool> {
    let [first, second, ..] = rows else {
        return None;
    };
    let has_index = first[0].is_empty();
    let names = &first[usize::from(has_index)..];
    let counts = names.len() > 1
        && (0..)
            .zip(names)
            .all(|(number, name): (u32, _)| name.parse() == Ok(number));
    (counts && (has_index || second.iter().all(|cell| cell.contains('.')))).then_some(has_index)
}

/// Mends a `header` that was cut short and ran into a row of `kinds`, and returns whether it had.
/// The columns whose names are lost are called by their numbers.
pub fn mend_cut(header: &mut Cells, kinds: &[ColumnKind]) -> bool {
    let whole_names = header.len().saturating_sub(kinds.len());
    let names_are_words = header[..whole_names].iter().any(|name| is_word(name));
    let is_cut = names_are_words && is_data(&header[whole_names..], kinds);
    if is_cut {
        header.truncate(whole_names.min(kinds.len()));
        header.extend((header.len() + 1..=kinds.len()).map(|number| format!("column{number}")));
    }
    is_cut
}

/// Whether `row` has values in most of the columns that hold them.
fn is_data(row: &[String], kinds: &[ColumnKind]) -> bool {
    let measured = row.iter().zip(kinds).filter(|(_, kind)| kind.is_measured());
    let values = measured
        .clone()
        .filter(|(cell, _)| ColumnKind::of_cell(cell).is_measured());
    row.len() >= kinds.len() && 2 * values.count() > measured.count()
}

/// Whether `row` has the data's width, and words only in the columns that hold text.
fn has_no_word(row: &Cells, kinds: &[ColumnKind]) -> bool {
    let mut cells = row.iter().zip(kinds);
    row.len() == kinds.len() && cells.all(|(cell, kind)| !kind.is_measured() || !is_word(cell))
}

/// Picks the header among the `rows` above the data: the row with the most names, and of equals the
/// last.
fn best_header(rows: &[Cells], width: usize, is_header: HeaderTest<'_>) -> Option<usize> {
    let rank = |row: &Cells| {
        let names = BTreeSet::from_iter(
            row.iter()
                .filter(|cell| !cell.is_empty() && !is_bracketed(cell)),
        );
        let is_comment =
            (row[0].starts_with('#') && row.len() != width) || row[0].starts_with("---");
        let is_known = is_header(row);
        let words = names
            .iter()
            .filter(|name| is_known || !ColumnKind::of_cell(name).is_measured())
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

/// Whether `cell` is neither a value nor the mark of a missing one.
pub fn is_word(cell: &str) -> bool {
    ColumnKind::of_cell(cell) == ColumnKind::Text
}

fn is_bracketed(cell: &str) -> bool {
    cell.starts_with(['[', '(']) && cell.ends_with([']', ')'])
}

/// Whether `row` is a row of units, which has text in the numeric columns and is empty in the text
/// columns.
fn is_units(row: &Cells, kinds: &[ColumnKind]) -> bool {
    let fits = |(cell, kind): (&String, &ColumnKind)| match kind {
        ColumnKind::Text => ["", "-"].contains(&cell.as_str()) || is_bracketed(cell),
        _ => cell.is_empty() || is_word(cell),
    };
    kinds.iter().any(|&kind| kind.is_measured()) && row.iter().zip(kinds).all(fits)
}
