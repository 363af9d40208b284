//! Parses the rows of a text file, and appends them to its log.

use super::sniff::is_word;
use crate::formats::columns::{ColumnKind, ColumnRoles};
use crate::formats::log::{LogFile, Segment};
use crate::formats::text::{self, Numbers, as_integer, datetime, shortened};
use crate::support::ui::flag;
use anyhow::{Context, Error, Result, anyhow};
use csv::StringRecord;
use std::borrow::Cow;
use std::collections::HashSet;

/// Cells in the label column that mean that the row has no label.
const NOT_A_NUMBER: [&str; 3] = ["NaN", "nan", "#N/A"];
/// A column of text is known to vary once it has had this many different cells.
const MOST_TEXTS: usize = 64;
/// A last column shows its fixed number of decimals in this many rows.
const FEWEST_ROWS: usize = 16;

/// Why a row was not appended.
pub enum RowError {
    /// The row is lost, but the rest of the file can be read.
    Damaged(Error),
    /// The file cannot be read without a flag.
    Refused(Error),
}

pub struct RowParser {
    pub log: LogFile,
    roles: ColumnRoles,
    numbers: Numbers,
    /// Whether times are spelt as times of day.
    has_times_of_day: bool,
    /// The last column that has a name of its own, where a row that is cut short ends.
    last_column: usize,
    /// The number of decimals in the last column, while all rows have had the same.
    decimals: Option<usize>,
    /// The number of rows in which each channel held no number.
    pub failures: Vec<usize>,
}

impl RowParser {
    pub fn new(log: LogFile, roles: ColumnRoles, kinds: &[ColumnKind], numbers: Numbers) -> Self {
        Self {
            has_times_of_day: roles
                .time
                .is_some_and(|time| kinds[time] == ColumnKind::TimeOfDay),
            last_column: (kinds.iter())
                .rposition(|&kind| kind != ColumnKind::TimeOfDay)
                .unwrap_or(0),
            decimals: None,
            failures: vec![0; roles.channels.len()],
            log,
            roles,
            numbers,
        }
    }

    /// Appends a `record`, which is the file's last and may be cut short if it `lacks_line_end`.
    pub fn push(
        &mut self,
        record: &StringRecord,
        line: usize,
        lacks_line_end: bool,
    ) -> Result<(), RowError> {
        let row = self.log.lines.len();
        let parsed = match lacks_line_end && self.is_cut(record) {
            true => Err(RowError::Damaged(anyhow!("the last line is cut short"))),
            false => self.parse(record),
        };
        if parsed.is_err() {
            self.log.values.truncate(row * self.roles.channels.len());
            return parsed;
        }
        self.log.lines.push(line);
        if row == 0 || self.decimals.is_some() {
            let decimals = decimals(&record[self.last_column]);
            self.decimals = decimals.filter(|_| row == 0 || decimals == self.decimals);
        }
        for (&column, (_, texts)) in self.roles.texts.iter().zip(&mut self.log.texts) {
            let text = text::plain(&record[column]);
            let is_missing = text.is_empty() || text.eq_ignore_ascii_case("nan");
            if texts.len() < MOST_TEXTS && !is_missing && !texts.contains(&*text) {
                texts.insert(text.into());
            }
        }
        Ok(())
    }

    /// Whether `record` has a different word in each channel, as a header does.
    pub fn looks_like_header(&self, record: &StringRecord) -> bool {
        let cells = self
            .roles
            .channels
            .iter()
            .filter_map(|&column| record.get(column));
        let words = HashSet::<_>::from_iter(cells.map(str::trim).filter(|cell| is_word(cell)));
        words.len() == self.roles.channels.len().max(2)
    }

    /// Whether the last cell of `record` has lost its end: it has fewer decimals than in all other
    /// rows, or it is a new label that the one before starts with.
    fn is_cut(&self, record: &StringRecord) -> bool {
        let cell = record[self.last_column].trim();
        if self.roles.label != Some(self.last_column) {
            return self.log.lines.len() >= FEWEST_ROWS && self.decimals > decimals(cell);
        }
        let mut labels = self
            .log
            .segments
            .iter()
            .filter_map(|segment| segment.label.as_deref());
        let previous = self.log.segments.last().filter(|run| run.rows.len() > 1);
        previous
            .and_then(|run| run.label.as_deref())
            .is_some_and(|label| label.starts_with(cell))
            && labels.all(|label| label != cell)
    }

    fn parse(&mut self, record: &StringRecord) -> Result<(), RowError> {
        let Self { log, roles, .. } = self;
        let number = |column: usize| {
            let cell = &record[column];
            self.numbers
                .finite(cell, &log.header[column])
                .map_err(|error| {
                    match Numbers::any(cell).is_some_and(|value| (value as f32).is_finite()) {
                        true => RowError::Refused(error),
                        false => RowError::Damaged(error),
                    }
                })
        };
        let mut failure = None;
        for (&column, failures) in roles.channels.iter().zip(&mut self.failures) {
            match number(column) {
                Ok(value) => log.values.push(value as f32),
                Err(error) => {
                    *failures += 1;
                    failure.get_or_insert(error);
                }
            }
        }
        failure.map_or(Ok(()), Err)?;
        let time = |column: usize| match self.has_times_of_day {
            true => moment(&record[column], &log.header[column]).map_err(RowError::Damaged),
            false => number(column),
        };
        let time = roles.time.map(time).transpose()?;
        let is_filled =
            |column: &&usize| Numbers::any(&record[**column]).is_some_and(f64::is_finite);
        if let Some(&column) = roles.empty.iter().find(is_filled) {
            return Err(RowError::Refused(anyhow!(
                "column {:?} has been empty until here; pass {}",
                log.header[column],
                flag("--ignore", [&log.header[column]])
            )));
        }

        let text =
            |column: Option<usize>| Some(text::plain(&record[column?])).filter(|t| !t.is_empty());
        let label = text(roles.label)
            .filter(|label| !NOT_A_NUMBER.contains(&&**label))
            .map(without_exponent);
        let group = text(roles.group);
        if let (Some(column), None, Some(_)) = (&log.group_column, &group, &label) {
            return Err(RowError::Damaged(anyhow!(
                "the group column {column:?} is empty"
            )));
        }
        // The names of a repeated header may be numbers, except for that of the labels.
        let is_name = |&column: &usize| record[column].trim() == log.header[column];
        if roles.label.as_ref().is_some_and(is_name) && roles.channels.iter().all(is_name) {
            return Err(RowError::Damaged(anyhow!("it repeats the header")));
        }
        log.times.extend(time);
        Segment::append(&mut log.segments, label.as_deref(), group.as_deref());
        Ok(())
    }
}

/// A label such as `1.0000000e+00`, as MATLAB and NumPy write a class, as a whole number.
fn without_exponent(label: Cow<'_, str>) -> Cow<'_, str> {
    let whole = label.contains("e+").then(|| as_integer(&label)).flatten();
    whole.map_or(label, Cow::Owned)
}

/// Parses a time of day as seconds. Some programs write midnight as the date alone.
fn moment(cell: &str, column: &str) -> Result<f64> {
    let midnight = || Some(86_400.0 * f64::from(datetime::days(cell)?));
    (datetime::seconds(cell).or_else(midnight)).with_context(|| {
        format!(
            "column {column:?} holds {:?}, which is not a time",
            shortened(cell)
        )
    })
}

/// The number of characters behind the decimal mark of `cell`, if it has one.
fn decimals(cell: &str) -> Option<usize> {
    cell.trim_end()
        .bytes()
        .rev()
        .position(|byte| b".,".contains(&byte))
}
