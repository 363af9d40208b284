//! Reads one CSV file as a log.

use super::reader::CsvReader;
use crate::dataset::TimeUnit;
use crate::formats::Columns;
use crate::formats::columns::{self, ColumnKind, ColumnRoles, names};
use crate::formats::log::{LogFile, Segment};
use crate::formats::text::{self, Numbers, datetime};
use crate::support::ui::{count, list};
use anyhow::{Context, Result, anyhow, ensure};
use std::path::Path;
use std::sync::Arc;

/// Cells in the label column that mean that the row has no label.
const NOT_A_NUMBER: [&str; 3] = ["NaN", "nan", "#N/A"];

fn open(path: &Path, columns: &Columns) -> Result<CsvReader> {
    let reader = CsvReader::open(path, columns.dialect(), &|row| {
        columns::is_header(columns, row)
    });
    let reader = reader.with_context(|| format!("cannot read {}", path.display()))?;
    reader
        .check_layout()
        .with_context(|| path.display().to_string())?;
    Ok(reader)
}

/// Fails if the start of the file shows that it is no CSV.
pub fn check_layout(path: &Path, columns: &Columns) -> Result<()> {
    open(path, columns).map(drop)
}

pub fn read(path: &Path, columns: &Columns) -> Result<LogFile> {
    let mut reader = open(path, columns)?;
    let log = read_rows(path, &mut reader, columns);
    log.with_context(|| format!("{}, line {}", path.display(), reader.line()))
}

fn read_rows(path: &Path, reader: &mut CsvReader, columns: &Columns) -> Result<LogFile> {
    let passed = Some(reader.passed_over()).filter(|&rows| rows > 0);
    let mut remarks = Vec::from_iter(
        passed.map(|rows| format!("passing over {} of title or units", count(rows, "row"))),
    );
    let header = match reader.header()? {
        Some(header) => header,
        None => {
            let header = columns::invent_header(columns, reader.kinds())?;
            remarks.push(format!(
                "there is no header, so taking its columns as {}",
                list(&header)
            ));
            header
        }
    };
    let roles = columns::roles(columns, &header, reader.kinds())?;
    let name = |column: usize| header[column].clone();
    let has_clock = roles
        .time
        .is_some_and(|column| reader.kinds()[column] == ColumnKind::TimeOfDay);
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
    let text_channels = roles.channels.iter().copied();
    let text_channels = text_channels.filter(|&column| reader.kinds()[column] == ColumnKind::Text);
    let text_channels = text_channels.map(name).collect();
    let log = LogFile {
        path: path.into(),
        default_channels: columns::default_channels(columns, &header, reader.kinds())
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
        ..LogFile::default()
    };
    let numbers = reader.numbers();
    let mut parser = RowParser {
        log,
        roles,
        numbers,
        has_clock,
        text_channels,
    };
    while let Some(record) = reader.row()? {
        parser.push(record)?;
        if reader.follows_blank() {
            parser.log.after_blanks.push(parser.log.lines.len());
        }
        parser.log.lines.push(reader.line());
    }
    if reader.has_guessed_encoding() {
        remarks.push("taking its text as Windows-1252, unless --encoding says otherwise".into());
    }
    Ok(LogFile {
        remark: (!remarks.is_empty()).then(|| remarks.join("; ")),
        ..parser.log
    })
}

/// Parses the records of a file, and appends them to its log.
struct RowParser {
    log: LogFile,
    roles: ColumnRoles,
    numbers: Numbers,
    /// Whether times are spelt as times of day.
    has_clock: bool,
    /// The channels that are empty or hold text in the first rows.
    text_channels: Vec<String>,
}

impl RowParser {
    fn push(&mut self, record: &csv::StringRecord) -> Result<()> {
        let log = &mut self.log;
        let roles = &self.roles;
        let row = log.lines.len();
        let value = |column: usize| {
            let name = &log.header[column];
            let cell = &record[column];
            self.numbers.finite(cell, name).map_err(|error| match row {
                1.. if cell.trim() == name => {
                    anyhow!("the header is repeated here; put each recording in a file of its own")
                }
                0 if self.text_channels.len() > 1 => anyhow!(
                    "{error}. The columns {} hold no numbers; give any labels or groups to --label \
                     or --group, and pass over the rest, as with --ignore {:?}",
                    list(&self.text_channels),
                    self.text_channels.join(",")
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
            true => datetime::seconds(&record[column]).with_context(|| {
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
        match log.segments.last_mut() {
            Some(segment)
                if segment.label.as_deref() == label.as_deref()
                    && segment.group.as_deref() == group.as_deref() =>
            {
                segment.rows.end += 1
            }
            _ => log.segments.push(Segment {
                rows: row..row + 1,
                label: label.map(Arc::from),
                group: group.map(Arc::from),
            }),
        }
        Ok(())
    }
}
