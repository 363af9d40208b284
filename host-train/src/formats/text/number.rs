//! Numbers with a decimal point or comma, and perhaps with their thousands marked.

use crate::dataset::Decimal;
use anyhow::{Result, bail};

/// Parses `cell` as a number that has the mark `decimal` before any fraction.
fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point {
        ('.', ',')
    } else {
        (',', '.')
    };
    let cell = cell.replace('−', "-");
    let (whole, fraction) = cell.split_at(cell.find(mark).unwrap_or(cell.len()));
    let groups = Vec::from_iter(whole.split([other, ' ', '\'', '\u{A0}', '\u{202F}']));
    let first = groups[0].trim_start_matches(['-', '+']);
    let is_full =
        |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups[1..].iter().all(is_full);
    (groups.len() == 1 || is_grouped).then(|| {
        (groups.concat() + &fraction.replacen(mark, ".", 1))
            .parse()
            .ok()
    })?
}

/// How one file writes numbers.
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    /// The decimal mark, which decides a cell such as 1,234; `None` if it is unknown.
    pub decimal: Option<Decimal>,
}

impl Numbers {
    /// Finds the decimal mark from those `cells` that can be read in only one way, if they agree.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let shows = |one: Decimal, other: Decimal| {
            let mut marked = cells
                .clone()
                .map(str::trim)
                .filter(|cell| cell.contains(['.', ',']));
            marked.any(|cell| parse(cell, other).is_none() && parse(cell, one).is_some())
        };
        let decimal = match (
            shows(Decimal::Point, Decimal::Comma),
            shows(Decimal::Comma, Decimal::Point),
        ) {
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            _ => None,
        };
        Self { decimal }
    }

    /// Parses `cell` with whichever decimal mark fits; `None` if it is no number.
    pub fn any(cell: &str) -> Option<f64> {
        let cell = cell.trim();
        (cell.parse().ok())
            .or_else(|| parse(cell, Decimal::Comma))
            .or_else(|| parse(cell, Decimal::Point))
    }

    /// Parses a `cell` of `column`. The value may be infinite or NaN.
    pub fn read(self, cell: &str, column: &str) -> Result<f64> {
        let text = cell.trim_ascii();
        if let Ok(value) = text.parse()
            && (self.decimal == Some(Decimal::Point) || !text.contains('.'))
        {
            return Ok(value);
        }
        let text = text.trim();
        match (
            parse(text, Decimal::Point),
            parse(text, Decimal::Comma),
            self.decimal,
        ) {
            (Some(point), Some(comma), None) if point != comma => bail!(
                "column {column:?} holds {cell:?}, which may be {point} or {comma}; pass --decimal \
                 point or --decimal comma"
            ),
            (_, Some(value), Some(Decimal::Comma)) | (Some(value), ..) | (_, Some(value), _) => {
                Ok(value)
            }
            _ if text.is_empty() => bail!("column {column:?} is empty"),
            _ => bail!(
                "column {column:?} holds {:?}, which is not a number",
                shortened(cell)
            ),
        }
    }

    /// Parses a `cell` of `column`, and fails unless its value is finite as an `f32`.
    pub fn finite(self, cell: &str, column: &str) -> Result<f64> {
        match self.read(cell, column)? {
            value if value.abs() <= f64::from(f32::MAX) => Ok(value),
            _ => bail!(
                "column {column:?} holds {:?}, which is not a finite number",
                shortened(cell)
            ),
        }
    }
}

/// A whole number that `text` writes as a float, such as 1.0 or 1.000e+00, as an integer.
pub fn as_integer(text: &str) -> Option<String> {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
    Some(text.parse().ok().filter(is_whole)?.to_string())
}

/// The start of `cell`, for a message.
pub fn shortened(cell: &str) -> String {
    const SHOWN: usize = 40;
    match cell.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &cell[..end]),
        None => cell.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_cells_decide_what_one_leaves_open() {
        for (others, cell, expected) in [
            ("0,5", "1,234", Some(1.234)),
            ("0,5", "1.234", Some(1234.0)),
            ("0.5", "1,234", Some(1234.0)),
            ("12", "1,234", None),
            ("12", "1.234", None),
            ("12", "0,123", Some(0.123)),
            ("12", "−1.234.567,5", Some(-1_234_567.5)),
            ("12", "1\u{202F}234,5", Some(1234.5)),
            ("12", "1,5E-03", Some(0.0015)),
            ("0,5", "1,2,3", None),
            ("0,5", "12 34", None),
        ] {
            assert_eq!(
                Numbers::of([others].into_iter()).finite(cell, "").ok(),
                expected,
                "{cell}"
            );
        }
    }
}
