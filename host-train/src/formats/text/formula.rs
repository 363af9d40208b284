//! Keeps a spreadsheet from running our cells as formulas.

use std::borrow::Cow;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Makes `text` a cell that a spreadsheet will not run, with an apostrophe before each possible
/// formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    each_piece(text, |piece| match is_formula(piece) {
        true => format!("'{piece}").into(),
        false => piece.into(),
    })
}

/// Returns the text in `cell`, without space around it and without the apostrophes of [`inert`].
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

/// Applies `change` to each piece of `text` between semicolons, since a spreadsheet that uses
/// decimal commas starts a new cell after each.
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
