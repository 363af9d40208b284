//! What a column holds, judged by some of its cells.

use crate::formats::text::{Numbers, datetime};

/// A column needs this many steps to count as rising evenly, since fewer may do so by chance.
const COUNTER_STEPS: usize = 4;
/// A column needs this many steps to show that it numbers the rows, or that it never falls.
const INDEX_STEPS: usize = 16;

/// What programs write for a missing number.
const MISSING: [&str; 9] = ["", "?", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None"];

/// What a column mostly holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    Number,
    /// Numbers that rise by about the same step.
    Counter,
    /// Whole numbers that rise by one.
    Index,
    /// Numbers that often rise and hardly ever fall, but by uneven steps.
    Rising,
    /// Times of day, with or without dates.
    TimeOfDay,
    Date,
    /// Hexadecimal numbers, such as a status register's.
    Code,
    Text,
    /// Nothing but empty cells and the marks of missing numbers.
    Empty,
}

impl ColumnKind {
    /// Classifies one cell as a number, a time of day, a date, a code, text or empty.
    pub fn of_cell(cell: &str) -> Self {
        match cell {
            _ if Numbers::any(cell).is_some() => Self::Number,
            _ if MISSING.contains(&cell) => Self::Empty,
            _ if (cell.strip_prefix("0x"))
                .is_some_and(|hex| u64::from_str_radix(hex, 16).is_ok()) =>
            {
                Self::Code
            }
            _ if datetime::seconds(cell).is_some() => Self::TimeOfDay,
            _ if datetime::days(cell).is_some() => Self::Date,
            _ => Self::Text,
        }
    }

    /// Classifies a column by the majority of its `cells` that are not empty.
    pub fn of_column<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let cells =
            cells.filter(|cell| !MISSING.contains(cell) && !cell.eq_ignore_ascii_case("nan"));
        let kinds = Vec::from_iter(cells.clone().map(Self::of_cell));
        if kinds.is_empty() {
            return Self::Empty;
        }
        let is_majority =
            |kind: &Self| 2 * kinds.iter().filter(|&other| other == kind).count() > kinds.len();
        match [Self::Number, Self::TimeOfDay, Self::Date, Self::Code]
            .into_iter()
            .find(is_majority)
        {
            Some(Self::Number) => Self::of_numbers(&Vec::from_iter(cells.filter_map(Numbers::any))),
            kind => kind.unwrap_or(Self::Text),
        }
    }

    /// Classifies a column of numbers by its steps. The most extreme steps are left out, so that a
    /// counter may wrap and a clock may jump.
    fn of_numbers(values: &[f64]) -> Self {
        let mut steps = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
        if steps.len() < COUNTER_STEPS {
            return Self::Number;
        }
        steps.sort_by(f64::total_cmp);
        let trimmed = |count: usize| [steps[count], steps[steps.len() - 1 - count]];
        let [low, high] = trimmed(steps.len() / 10);
        let [lowest, highest] = trimmed(steps.len() / 20);
        let is_long = steps.len() >= INDEX_STEPS;
        let is_whole = values.iter().all(|value| value.fract() == 0.0);
        if is_long && is_whole && lowest == 1.0 && highest == 1.0 {
            Self::Index
        } else if low > 0.0 && high < 2.0 * low {
            Self::Counter
        } else if is_long && lowest >= 0.0 && steps[steps.len() * 3 / 4] > 0.0 {
            Self::Rising
        } else {
            Self::Number
        }
    }

    /// Whether the column holds numbers or times.
    pub fn is_measured(self) -> bool {
        !matches!(self, Self::Code | Self::Text | Self::Empty)
    }

    /// Whether the column's numbers rise by about the same step.
    pub fn rises_evenly(self) -> bool {
        matches!(self, Self::Counter | Self::Index)
    }
}
