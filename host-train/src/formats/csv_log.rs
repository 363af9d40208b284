//! One CSV file as a log.

use super::columns::{Columns, Roles};
use super::log::{Log, Run};
use super::names;
use super::text::{self, Kind, Lines, Numbers};
use crate::dataset::TimeUnit;
use crate::support::ui::{count, list};
use anyhow::{Context, Result, anyhow, ensure};
use std::path::Path;
use std::sync::Arc;

/// As a label, each of these says that there is none.
const NOT_A_NUMBER: [&str; 3] = ["NaN", "nan", "#N/A"];

fn open(path: &Path, columns: &Columns) -> Result<Lines> {
    let lines = Lines::open(path, columns.dialect(), &|row| columns.is_header(row));
    let lines = lines.with_context(|| format!("cannot read {}", path.display()))?;
    lines
        .check_layout()
        .with_context(|| path.display().to_string())?;
    Ok(lines)
}

/// Fails if the start of the file shows that it is no CSV.
pub fn check_layout(path: &Path, columns: &Columns) -> Result<()> {
    open(path, columns).map(drop)
}

pub fn read(path: &Path, columns: &Columns) -> Result<Log> {
    let mut lines = open(path, columns)?;
    let log = fill(path, &mut lines, columns);
    log.with_context(|| format!("{}, line {}", path.display(), lines.line()))
}

fn fill(path: &Path, lines: &mut Lines, columns: &Columns) -> Result<Log> {
    let passed = Some(lines.passed_over()).filter(|&rows| rows > 0);
    let mut remarks = Vec::from_iter(
        passed.map(|rows| format!("passing over {} of title or units", count(rows, "row"))),
    );
    let header = match lines.header()? {
        Some(header) => header,
        None => {
            let header = columns.invent_header(lines.kinds())?;
            remarks.push(format!(
                "there is no header, so taking its columns as {}",
                list(&header)
            ));
            header
        }
    };
    let roles = columns.roles(&header, lines.kinds())?;
    let name = |column: usize| header[column].clone();
    let has_clock = roles
        .time
        .is_some_and(|column| lines.kinds()[column] == Kind::Clock);
    let stated_unit = match has_clock {
        true => Some(TimeUnit::S),
        false => roles.time.and_then(|time| names::time_unit(&header[time])),
    };
    let named_unit = columns.reading.time_unit;
    if let (Some(time), Some(stated), Some(named)) = (roles.time, stated_unit, named_unit) {
        ensure!(
            stated == named,
            "--time-unit contradicts the unit that the column {:?} states; leave the flag out, or \
             rename the column",
            header[time]
        );
    }
    let wordy = roles.channels.iter().copied();
    let wordy = wordy.filter(|&column| lines.kinds()[column] == Kind::Text);
    let wordy = wordy.map(name).collect();
    let log = Log {
        path: path.into(),
        own_channels: columns
            .own_channels(&header, lines.kinds())
            .into_iter()
            .map(name)
            .collect(),
        channels: roles.channels.iter().copied().map(name).collect(),
        time_like: roles.time_like.iter().copied().map(name).collect(),
        indices: roles.indices.iter().copied().map(name).collect(),
        time_column: roles.time.map(name),
        label_column: roles.label.map(name),
        group_column: roles.group.map(name),
        time_unit: stated_unit.or(named_unit).or(columns.usual.time_unit),
        header,
        remark: (!remarks.is_empty()).then(|| remarks.join("; ")),
        ..Log::default()
    };
    let numbers = lines.numbers();
    let mut filler = Filler {
        log,
        roles,
        numbers,
        has_clock,
        wordy,
    };
    while let Some(record) = lines.row()? {
        filler.push(record)?;
        if lines.follows_blank() {
            filler.log.after_blanks.push(filler.log.lines.len());
        }
        filler.log.lines.push(lines.line());
    }
    Ok(filler.log)
}

struct Filler {
    log: Log,
    roles: Roles,
    numbers: Numbers,
    /// Whether times are spelt as times of day.
    has_clock: bool,
    /// The channels that are empty or hold text in the first rows.
    wordy: Vec<String>,
}

impl Filler {
    fn push(&mut self, record: &csv::StringRecord) -> Result<()> {
        let (log, roles) = (&mut self.log, &self.roles);
        let row = log.lines.len();
        let value = |column: usize| {
            let (name, cell) = (&log.header[column], &record[column]);
            self.numbers.finite(cell, name).map_err(|error| match row {
                1.. if cell.trim() == name => {
                    anyhow!("the header is repeated here; put each recording in a file of its own")
                }
                0 if self.wordy.len() > 1 => anyhow!(
                    "{error}. The columns {} hold no numbers; give any labels or groups to --label \
                     or --group, and pass over the rest, as with --ignore {:?}",
                    list(&self.wordy),
                    self.wordy.join(",")
                ),
                0 if Numbers::any(cell).is_none() => anyhow!(
                    "{error}; if it is not sensor data, pass --label, --group or --ignore {name:?}"
                ),
                _ => error,
            })
        };
        for &column in &roles.channels {
            log.values.push(value(column)? as f32);
        }
        let time = |column: usize| match self.has_clock {
            true => text::seconds(&record[column]).with_context(|| {
                format!(
                    "column {:?} holds {:?}, which is not a time; correct or remove the row",
                    log.header[column], &record[column]
                )
            }),
            false => value(column),
        };
        log.times.extend(roles.time.map(time).transpose()?);

        let text =
            |column: Option<usize>| Some(text::plain(&record[column?])).filter(|t| !t.is_empty());
        let label = text(roles.label).filter(|label| !NOT_A_NUMBER.contains(&&**label));
        let group = text(roles.group);
        if let Some(column) = &log.group_column {
            ensure!(
                group.is_some() || label.is_none(),
                "the group column {column:?} is empty; fill the cell"
            );
        }
        match log.runs.last_mut() {
            Some(run)
                if run.label.as_deref() == label.as_deref()
                    && run.group.as_deref() == group.as_deref() =>
            {
                run.rows.end += 1
            }
            _ => log.runs.push(Run {
                rows: row..row + 1,
                label: label.map(Arc::from),
                group: group.map(Arc::from),
            }),
        }
        Ok(())
    }
}
