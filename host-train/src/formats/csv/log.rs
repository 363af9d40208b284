//! Reads one text file or workbook as a log.

use super::reader::{CsvReader, STAMP};
use super::rows::{RowError, RowParser};
use super::workbook;
use crate::dataset::TimeUnit;
use crate::formats::Columns;
use crate::formats::columns::{self, ColumnKind, ColumnRoles, names};
use crate::formats::log::{LogFile, is_too_damaged};
use crate::formats::text::{self, Dialect};
use crate::support::files::has_extension;
use crate::support::ui::{count, flag, list};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::io::Cursor;
use std::path::Path;

/// A file whose rows are mostly damaged is refused after this many.
const MOST_DAMAGED: usize = 10_000;

/// The made-up names of up to so many columns are printed.
const MOST_NAMED: usize = 31;

fn open(path: &Path, columns: &Columns) -> Result<CsvReader> {
    let is_header = &|row: &[String]| columns::is_header(columns, row);
    let open = || match has_extension(path, "xlsx") {
        true => {
            let dialect = Dialect {
                delimiter: Some(b','),
                ..columns.dialect()
            };
            CsvReader::of_log(
                Box::new(Cursor::new(workbook::as_csv(path)?)),
                dialect,
                is_header,
            )
        }
        false => CsvReader::of_log(Box::new(text::open(path)?), columns.dialect(), is_header),
    };
    open().with_context(|| format!("cannot read {}", path.display()))
}

/// What the start of a file shows, without reading the rest.
pub struct Preview {
    /// The columns' names; empty without a header.
    pub header: Vec<String>,
    pub kinds: Vec<ColumnKind>,
    /// The number of rows of data in the start of the file.
    pub rows: usize,
}

pub fn preview(path: &Path, columns: &Columns) -> Result<Preview> {
    let mut reader = open(path, columns)?;
    Ok(Preview {
        header: reader.header().ok().flatten().unwrap_or_default(),
        kinds: reader.kinds(),
        rows: reader.first_rows(),
    })
}

pub fn read(path: &Path, columns: &Columns) -> Result<LogFile> {
    let mut reader = open(path, columns)?;
    let kinds = reader.kinds();
    if kinds.is_empty() {
        return Ok(LogFile::empty(path));
    }
    let parser = start(path, &mut reader, columns).and_then(|(log, roles)| {
        let mut parser = RowParser::new(log, roles, &kinds, reader.numbers());
        read_rows(&mut reader, &mut parser).map(|()| parser)
    });
    let RowParser {
        mut log, failures, ..
    } = parser.with_context(|| format!("{}, line {}", path.display(), reader.line()))?;
    log.check_damage().map_err(|error| {
        let rows = log.lines.len() + log.damaged_rows;
        let failing = log
            .channels
            .iter()
            .zip(failures)
            .filter(|&(_, failed)| is_too_damaged(failed, rows));
        let failing = Vec::from_iter(failing.map(|(name, _)| name));
        match columns.channels.is_none() && (1..log.channels.len()).contains(&failing.len()) {
            true => anyhow!("{error}, or pass {}", flag("--ignore", failing)),
            false => error,
        }
    })?;
    if reader.has_guessed_encoding() {
        (log.remarks)
            .push("taking its text as Windows-1252, unless --encoding says otherwise".into());
    }
    Ok(log)
}

/// Reads the header, and makes a log that has no rows yet.
fn start(path: &Path, reader: &mut CsvReader, columns: &Columns) -> Result<(LogFile, ColumnRoles)> {
    let kinds = &reader.kinds();
    let passed = Some(reader.passed_over()).filter(|&rows| rows > 0);
    let mut remarks = Vec::from_iter(
        passed.map(|rows| format!("passing over {} of title or units", count(rows, "row"))),
    );
    let own = reader.header()?;
    let has_header = own.is_some();
    let mut header = own.map_or_else(|| columns::invent_header(columns, kinds), Ok)?;
    if reader.has_stamp() {
        header[kinds.len() - 1] = STAMP.into();
    }
    if !has_header {
        remarks.push(match header.len() > MOST_NAMED {
            true => format!("there is no header for its {} columns", header.len()),
            false => format!(
                "there is no header, so taking its columns as {}",
                list(&header)
            ),
        });
    }
    let roles = columns::roles(columns, &header, kinds)?;
    let name = |column: usize| header[column].clone();
    let name_all = |columns: &[usize]| Vec::from_iter(columns.iter().copied().map(name));
    let stated_unit = roles.time.and_then(|time| match kinds[time] {
        ColumnKind::TimeOfDay => Some(TimeUnit::S),
        _ => names::time_unit(&header[time]),
    });
    let named_unit = columns.reading.time_unit;
    if let (Some(time), Some(stated), Some(named)) = (roles.time, stated_unit, named_unit) {
        ensure!(
            stated == named,
            "--time-unit contradicts the unit that the column {:?} states; leave the flag out, or \
             rename the column",
            header[time]
        );
    }
    let text_columns =
        Vec::from_iter((0..kinds.len()).filter(|&column| kinds[column] == ColumnKind::Text));
    let mut log = LogFile {
        path: path.into(),
        has_header,
        default_channels: name_all(&columns::default_channels(columns, &header, kinds)),
        channels: name_all(&roles.channels),
        time_like: name_all(&roles.time_like),
        do_clocks_rise: (roles.time_like.iter())
            .all(|&column| kinds[column] != ColumnKind::Number && kinds[column].is_measured()),
        indices: name_all(&roles.indices),
        codes: name_all(&roles.codes),
        texts: (roles.texts.iter())
            .map(|&column| (name(column), Default::default()))
            .collect(),
        guessed_label: (roles.label)
            .filter(|label| !has_header && columns.label.is_none() && text_columns == [*label])
            .map(|label| format!("column{}", label + 1)),
        time_column: roles.time.map(name),
        label_column: roles.label.map(name),
        group_column: roles.group.map(name),
        time_unit: stated_unit.or(named_unit).or(columns.usual.time_unit),
        remarks,
        header,
        ..LogFile::default()
    };
    if reader.is_header_cut() {
        log.lose_row(
            Some(reader.line()),
            "the header is cut short, and runs into the first row",
        );
    }
    Ok((log, roles))
}

fn read_rows(reader: &mut CsvReader, parser: &mut RowParser) -> Result<()> {
    let mut other_header = None;
    let mut blanks = 0;
    while let Some(row) = reader.advance()? {
        let line = reader.line();
        let before = parser.log.lines.len();
        blanks += reader.blanks();
        let is_whole = row.is_ok();
        let pushed = (row.map_err(RowError::Damaged))
            .and_then(|()| parser.push(reader.record(), line, reader.lacks_line_end()));
        match pushed {
            Ok(()) => {
                reader.check_encoding()?;
                if let Some(line) = other_header {
                    bail!(
                        "it follows another header, in line {line}; put each part in a file of its own"
                    );
                }
                (parser.log.blanks).extend((blanks > 0 && before > 0).then_some((before, blanks)));
                blanks = 0;
            }
            Err(RowError::Refused(error)) => return Err(error),
            Err(RowError::Damaged(_)) if reader.repeats_preamble() => {
                parser.log.restarts.push(before)
            }
            Err(RowError::Damaged(cause)) => {
                if is_whole
                    && before > 0
                    && parser.log.has_header
                    && parser.looks_like_header(reader.record())
                {
                    other_header = Some(line);
                }
                parser.log.lose_row(Some(line), cause);
                if parser.log.damaged_rows > MOST_DAMAGED.max(before) {
                    break;
                }
            }
        }
    }
    Ok(())
}
