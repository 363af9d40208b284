//! Finds the delimiter between a file's cells, and the usual number of cells.

use crate::dataset::Encoding;
use crate::formats::columns::ColumnKind;
use crate::formats::csv::line_format::{LineFormat, Splitter};
use crate::formats::text::{TextDecoder, plain};
use csv::ByteRecord;
use std::collections::BTreeMap;

/// The trimmed cells of one row.
pub type Cells = Vec<String>;

/// Picks the one of `delimiters` that cuts the most values out of `lines`. A file of one column gets
/// the first.
pub fn choose(delimiters: &[u8], format: &LineFormat, lines: &[&[u8]]) -> u8 {
    let present = (delimiters.iter()).filter(|byte| lines.iter().any(|line| line.contains(byte)));
    let scored = present.filter_map(|&delimiter| {
        let format = LineFormat {
            delimiter,
            ..format.clone()
        };
        let (width, score) = usual_width(rows(format, lines, None).1.iter());
        (width > 1).then_some((delimiter, score))
    });
    let scored = Vec::from_iter(scored);
    let best = scored.iter().map(|&(_, score)| score).max().unwrap_or(0);
    // A few damaged rows must not outweigh the order of preference.
    let good = scored.iter().find(|(_, score)| 10 * score >= 9 * best);
    good.map_or(delimiters[0], |&(delimiter, _)| delimiter)
}

/// Splits those of `lines` that are not blank. Returns their indices, and their cells.
pub fn rows(
    format: LineFormat,
    lines: &[&[u8]],
    encoding: Option<Encoding>,
) -> (Vec<usize>, Vec<Cells>) {
    let mut decoder = TextDecoder::lenient(encoding);
    let mut splitter = Splitter::new(format);
    let mut record = ByteRecord::new();
    let rows = lines.iter().enumerate().filter_map(|(index, line)| {
        _ = splitter.split(splitter.format.unwrapped(line).1, &mut record);
        let texts = record
            .iter()
            .filter_map(|cell| Some(plain(&decoder.text(cell).ok()?).into()));
        let mut cells = Cells::with_capacity(record.len());
        cells.extend(texts);
        cells
            .iter()
            .any(|cell| !cell.is_empty())
            .then_some((index, cells))
    });
    rows.unzip()
}

/// The number of cells in a row of data, with a score of how many values such `rows` hold.
pub fn usual_width<'a>(rows: impl Iterator<Item = &'a Cells>) -> (usize, usize) {
    /// A value counts as much as this many rows of text, which a title or a footer has.
    const VALUE: usize = 8;
    let mut scores = BTreeMap::<usize, usize>::new();
    for row in rows {
        let values = row
            .iter()
            .filter(|cell| ColumnKind::of_cell(cell).is_measured());
        *scores.entry(row.len()).or_default() += 1 + VALUE * values.count();
    }
    scores
        .into_iter()
        .max_by_key(|&(_, score)| score)
        .unwrap_or_default()
}
