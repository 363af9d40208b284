//! Delimited text as people save it, and as spreadsheets must get it.

mod clock;
mod encoding;
mod foreign;
mod head;
mod limit;
mod lines;
mod number;

pub use clock::seconds;
pub use encoding::{Encoding, decode_checked};
pub use head::{Dialect, Kind};
pub use limit::ShortLines;
pub use lines::Lines;
pub use number::{Decimal, Numbers};

use anyhow::Result;
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// The file's bytes, in UTF-8 if a byte-order mark names another encoding.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Ok(decoder
        .utf8_passthru(true)
        .strip_bom(true)
        .build(File::open(path)?))
}

/// `bytes` as UTF-8, or else as Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    Encoding::default().decode(bytes)
}

/// `text` as a cell that a spreadsheet will not run: with an apostrophe before each possible formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    each_piece(text, |piece| match is_formula(piece) {
        true => format!("'{piece}").into(),
        false => piece.into(),
    })
}

/// The text in `cell`, without space around it or what [`inert`] added.
pub fn plain(cell: &str) -> Cow<'_, str> {
    let text =
        cell.trim_matches(|c: char| c.is_whitespace() || ['\u{FEFF}', '\u{200B}'].contains(&c));
    each_piece(text, |piece| {
        let rest = piece.strip_prefix('\'').filter(|rest| is_formula(rest));
        rest.unwrap_or(piece).into()
    })
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA)
        && !text.parse().is_ok_and(f64::is_finite)
}

/// Where commas are decimal marks, a spreadsheet starts a new cell after each semicolon.
fn each_piece<'a>(text: &'a str, change: impl Fn(&'a str) -> Cow<'a, str>) -> Cow<'a, str> {
    match text.contains(';') {
        true => Vec::from_iter(text.split(';').map(change)).join(";").into(),
        false => change(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formulas_are_marked_and_every_text_comes_back() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            ("-x", "'-x"),
            ("'@a", "''@a"),
            ("-1", "-1"),
            ("x;=1+1;", "x;'=1+1;"),
            ("'tis", "'tis"),
            ("'-1", "''-1"),
        ] {
            assert_eq!((&*inert(text), &*plain(cell)), (cell, text));
        }
    }
}
