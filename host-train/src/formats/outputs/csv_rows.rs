//! Reads outputs from CSV: `input,member,p0,p1,...`, with each input's rows together.

use crate::formats::csv::CsvReader;
use crate::formats::text::{Dialect, plain};
use crate::support::ui::list;
use anyhow::{Context, Result, anyhow, ensure};
use std::collections::HashSet;
use std::path::Path;

/// One member's output for one input.
pub struct MemberRow {
    pub input: String,
    pub line: usize,
    pub values: Vec<f64>,
    member: String,
}

/// An open CSV file of outputs.
pub struct CsvOutputs {
    reader: CsvReader,
    header: Vec<String>,
    /// The positions of the columns `input` and `member`.
    keys: [usize; 2],
    /// The position of each class's column.
    columns: Vec<usize>,
    /// The next input's first row.
    pending: Option<MemberRow>,
    first_member: String,
}

impl CsvOutputs {
    pub fn open(path: &Path) -> Result<Self> {
        let mut reader = CsvReader::open(path, Dialect::default(), &|row| {
            row.iter().any(|cell| cell.eq_ignore_ascii_case("member"))
        })?;
        let header = reader
            .header()
            .with_context(|| format!("line {}", reader.line()))?
            .unwrap_or_default();
        let find = |name: &str| {
            header
                .iter()
                .position(|column| column.eq_ignore_ascii_case(name))
        };
        let columns = Vec::from_iter((0..).map_while(|class| find(&format!("p{class}"))));
        let (Some(input), Some(member), true) = (
            find("input"),
            find("member"),
            columns.len() + 2 == header.len(),
        ) else {
            let known = |column: &usize| {
                columns.contains(column) || ["input", "member"].map(find).contains(&Some(*column))
            };
            let others = list(
                (0..header.len())
                    .filter(|column| !known(column))
                    .map(|column| &header[column]),
            );
            let surplus = if others.is_empty() {
                others
            } else {
                format!(", without {others}")
            };
            return Err(anyhow!(
                "line {}: the header must be input,member,p0,p1,...{surplus}",
                reader.line()
            ));
        };
        let mut rows = Self {
            reader,
            header,
            keys: [input, member],
            columns,
            pending: None,
            first_member: String::new(),
        };
        let first = rows.row()?.context("there are no rows below the header")?;
        rows.first_member = first.member.clone();
        rows.pending = Some(first);
        Ok(rows)
    }

    pub fn classes(&self) -> usize {
        self.columns.len()
    }

    /// Reads the next input's rows. The list is empty at the end of the file.
    pub fn input(&mut self) -> Result<Vec<MemberRow>> {
        let mut rows = Vec::from_iter(self.pending.take());
        while let Some(first) = rows.first()
            && let Some(row) = self.row()?
        {
            if row.input != first.input {
                self.pending = Some(row);
                break;
            }
            rows.push(row);
        }

        let mut members = HashSet::new();
        for MemberRow {
            input,
            member,
            line,
            ..
        } in &rows
        {
            ensure!(
                members.insert(member),
                "line {line}: input {input:?} has member {member:?} twice"
            );
        }
        // Memory does not allow a list of the inputs seen, but this catches rows sorted by member.
        if let Some(MemberRow { input, line, .. }) = rows.first() {
            let first = &self.first_member;
            ensure!(
                members.contains(first),
                "line {line}: the rows of input {input:?} here lack member {first:?}; sort the \
                 rows by input"
            );
        }
        Ok(rows)
    }

    fn row(&mut self) -> Result<Option<MemberRow>> {
        let numbers = self.reader.numbers();
        let read = self.reader.row().and_then(|record| {
            let Some(record) = record else {
                return Ok(None);
            };
            let value = |&column: &usize| numbers.read(&record[column], &self.header[column]);
            let [input, member] = self.keys.map(|column| plain(&record[column]).into_owned());
            Ok(Some((
                input,
                member,
                self.columns.iter().map(value).collect::<Result<_>>()?,
            )))
        });
        let line = self.reader.line();
        let read = read.with_context(|| format!("line {line}"))?;
        Ok(read.map(|(input, member, values)| MemberRow {
            input,
            line,
            values,
            member,
        }))
    }
}
