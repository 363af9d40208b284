//! What the first lines of a file show: its delimiter, its header, and what its columns hold.

mod delimiter;
mod header;

pub use delimiter::parser;
pub use header::HeaderTest;

use crate::dataset::{Decimal, Encoding};
use crate::formats::columns::ColumnKind;
use crate::formats::text::{Dialect, Numbers};
use delimiter::{Cells, DELIMITERS, usual_width};
use header::Preamble;

/// The most rows that are looked at to tell what a column holds.
const KIND_ROWS: usize = 128;

/// How one CSV file is laid out.
pub struct CsvLayout {
    pub delimiter: u8,
    pub preamble: Preamble,
    pub header: Option<Cells>,
    /// What each column holds.
    pub kinds: Vec<ColumnKind>,
    pub numbers: Numbers,
    /// Whether each row, such as `3,25`, may as well be one number.
    pub may_be_one_column: bool,
}

impl CsvLayout {
    /// Finds the layout of a file that starts with the whole lines in `bytes`.
    pub fn sniff(bytes: &[u8], dialect: Dialect, is_header: HeaderTest<'_>) -> Self {
        let mut layout = Self::among(&DELIMITERS, bytes, dialect.encoding, is_header);
        let named = dialect.decimal.or(dialect.usual_decimal);
        if layout.may_be_one_column && named == Some(Decimal::Comma) {
            layout = Self::among(b";", bytes, dialect.encoding, is_header);
        }
        layout.may_be_one_column &= named.is_none();
        layout.numbers.decimal = dialect.decimal.or(layout.numbers.decimal).or(named);
        layout
    }

    /// Finds the layout of `bytes` with the best of `delimiters`.
    fn among(
        delimiters: &[u8],
        bytes: &[u8],
        encoding: Option<Encoding>,
        is_header: HeaderTest<'_>,
    ) -> Self {
        let (delimiter, rows) = delimiter::choose(delimiters, bytes, encoding);
        let (width, _) = usual_width(&rows);
        let mut kinds = column_kinds(&rows, width);
        let preamble = Preamble::find(&rows, &kinds, is_header);
        let mut header = preamble
            .has_header
            .then(|| rows[preamble.title_rows].clone());
        let data = &rows[preamble.rows()..];
        let may_be_one_column =
            delimiter == b',' && width == 2 && header.is_none() && data.iter().all(is_one_number);

        // A delimiter at the end of each line makes no column.
        let used = data
            .iter()
            .chain(&header)
            .map(used_cells)
            .max()
            .unwrap_or(0);
        if let Some(header) = &mut header {
            header.truncate(used);
            // NumPy's `savetxt` writes the header as a comment.
            if header[0].starts_with('#') && header[0].len() > 1 {
                header[0] = header[0][1..].trim().into();
            }
        }
        kinds.resize(
            header.as_ref().map_or(used.min(width), Vec::len),
            ColumnKind::Text,
        );
        Self {
            delimiter,
            preamble,
            header,
            kinds,
            numbers: number_format(data, delimiter == b',' || width == 1),
            may_be_one_column,
        }
    }
}

/// Classifies each column by the later `rows` of the usual `width`, which lie below any title.
fn column_kinds(rows: &[Cells], width: usize) -> Vec<ColumnKind> {
    let full = Vec::from_iter(rows.iter().filter(|row| row.len() == width));
    let late = &full[full.len() - full.len().div_ceil(2).min(KIND_ROWS)..];
    let kind = |column: usize| ColumnKind::of_column(late.iter().map(|row| row[column].as_str()));
    (0..width).map(kind).collect()
}

/// Finds how `data` writes its numbers. A file that `prefers_point` has decimal points unless some
/// number in it holds a comma.
fn number_format(data: &[Cells], prefers_point: bool) -> Numbers {
    let mut cells = data.iter().flatten().map(String::as_str);
    let mut numbers = Numbers::of(cells.clone());
    if prefers_point && !cells.any(|cell| cell.contains(',') && Numbers::any(cell).is_some()) {
        numbers.decimal.get_or_insert(Decimal::Point);
    }
    numbers
}

/// Whether the cells of `row` could be the two halves of a number with a decimal comma.
fn is_one_number(row: &Cells) -> bool {
    !row[0].contains('.')
        && Numbers::any(&row.join(",")).is_some()
        && !row[row.len() - 1].contains('.')
}

/// The number of cells in `row`, without the empty ones at its end.
fn used_cells(row: &Cells) -> usize {
    row.iter()
        .rposition(|cell| !cell.is_empty())
        .map_or(0, |last| last + 1)
}
