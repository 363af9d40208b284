//! Finds the delimiter between a file's cells.

use crate::dataset::Encoding;
use crate::formats::text::{TextDecoder, plain};
use std::collections::BTreeMap;

/// The delimiters, the most preferred first. A comma is last, since it may also be inside numbers.
pub const DELIMITERS: [u8; 4] = *b"\t;|,";

/// The trimmed cells of one row.
pub type Cells = Vec<String>;

/// The CSV parser's settings. Headers and rows of the wrong width are left to the caller.
pub fn parser(delimiter: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    builder
}

/// Picks the one of `delimiters` that splits most rows of `bytes` into equally many cells, and
/// returns it with the rows. A file of one column gets the first delimiter.
pub fn choose(delimiters: &[u8], bytes: &[u8], encoding: Option<Encoding>) -> (u8, Vec<Cells>) {
    let split = |&delimiter: &u8| (delimiter, rows(bytes, delimiter, encoding));
    let present = delimiters
        .iter()
        .filter(|delimiter| bytes.contains(delimiter));
    // `max_by_key` takes the last of equals.
    let candidates = present.rev().map(split);
    candidates
        .filter(|(_, rows)| usual_width(rows).0 > 1)
        .max_by_key(|(_, rows)| usual_width(rows).1)
        .unwrap_or_else(|| split(&delimiters[0]))
}

/// Splits `bytes` into rows, and drops the blank ones.
fn rows(bytes: &[u8], delimiter: u8, encoding: Option<Encoding>) -> Vec<Cells> {
    let mut decoder = TextDecoder::lenient(encoding);
    let records = parser(delimiter).from_reader(bytes).into_byte_records();
    records
        .map_while(|record| decoder.record(record.ok()?).ok())
        .map(|record| Cells::from_iter(record.iter().map(|cell| plain(cell).into())))
        .filter(|row| row.iter().any(|cell| !cell.is_empty()))
        .collect()
}

/// The most common number of cells in a row, and the number of rows that have it. Only the widths
/// of the last rows qualify, since a title may be longer than the data.
pub fn usual_width(rows: &[Cells]) -> (usize, usize) {
    let mut counts = BTreeMap::<usize, usize>::new();
    rows.iter()
        .for_each(|row| *counts.entry(row.len()).or_default() += 1);
    let late = rows.iter().rev().take(rows.len().div_ceil(2).min(8));
    let widths = late.map(|row| (row.len(), counts[&row.len()]));
    widths.max_by_key(|&(_, count)| count).unwrap_or_default()
}
