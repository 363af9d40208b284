//! The printed forms of figures: a table of two columns, and numbers in JSON.

use serde::{Serialize, Serializer};
use std::fmt::{self, Display};

/// Names and values in two columns.
#[derive(Debug, Default)]
pub struct TextTable(Vec<(String, String)>);

impl TextTable {
    /// Appends a row with `name` and `value`.
    pub fn row(&mut self, name: impl Display, value: impl Display) -> &mut Self {
        self.0.push((name.to_string(), value.to_string()));
        self
    }

    /// Each name with its value.
    pub fn rows(&self) -> &[(String, String)] {
        &self.0
    }
}

impl Display for TextTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .0
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or(0);
        (self.0.iter()).try_for_each(|(name, value)| writeln!(f, "  {name:width$}  {value}"))
    }
}

/// A number that JSON gets as the string `inf` if it is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real(pub f64);

impl Serialize for Real {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.is_finite() {
            true => serializer.serialize_f64(self.0),
            false => serializer.collect_str(&self.0),
        }
    }
}
