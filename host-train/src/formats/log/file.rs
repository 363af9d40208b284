//! One file's samples, whatever its format.

use crate::dataset::TimeUnit;
use crate::formats::Columns;
use crate::formats::columns::{self, ColumnKind};
use anyhow::{Result, ensure};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Consecutive rows of a log that have the same label and group.
pub struct Segment {
    pub rows: Range<usize>,
    pub label: Option<Arc<str>>,
    pub group: Option<Arc<str>>,
}

/// The rows of one file, with the roles of its columns.
#[derive(Default)]
pub struct LogFile {
    pub path: PathBuf,
    /// The names of all the file's columns.
    pub header: Vec<String>,
    /// The columns that would be channels if no others were asked for.
    pub default_channels: Vec<String>,
    pub channels: Vec<String>,
    /// The columns of numbers that count as times by their names.
    pub time_like: Vec<String>,
    /// The columns that number the rows, and so are not channels.
    pub indices: Vec<String>,
    pub time_column: Option<String>,
    pub label_column: Option<String>,
    pub group_column: Option<String>,
    /// The channels' values, row after row.
    pub values: Vec<f32>,
    /// Each row's time; empty without a time column.
    pub times: Vec<f64>,
    /// The unit of `times`, if the column or a flag states it.
    pub time_unit: Option<TimeUnit>,
    /// The sample rate, if the file states it.
    pub hertz: Option<f64>,
    /// Whether the samples are a microphone's.
    pub is_sound: bool,
    /// The rows that come just after a blank row.
    pub after_blanks: Vec<usize>,
    /// Each row's line, in a text file.
    pub lines: Vec<usize>,
    pub segments: Vec<Segment>,
    /// A message on how an unusual file was understood.
    pub remark: Option<String>,
}

impl LogFile {
    /// Makes a log of `values`, which are samples of the channels `names`. `columns` may choose
    /// some of the channels.
    pub fn of_samples(
        path: &Path,
        names: Vec<String>,
        values: &[f32],
        hertz: f64,
        columns: &Columns,
    ) -> Result<Self> {
        ensure!(
            hertz.is_normal() && hertz > 0.0,
            "its sample rate is {hertz} Hz"
        );
        ensure!(!names.is_empty(), "it has no channels");
        let kinds = vec![ColumnKind::Number; names.len()];
        let name_all =
            |chosen: &[usize]| Vec::from_iter(chosen.iter().map(|&column| names[column].clone()));
        let chosen = columns::roles(columns, &names, &kinds)?.channels;
        let samples = values.chunks_exact(names.len());
        let segment = Segment {
            rows: 0..samples.len(),
            label: None,
            group: None,
        };
        Ok(Self {
            path: path.into(),
            default_channels: name_all(&columns::default_channels(columns, &names, &kinds)),
            channels: name_all(&chosen),
            values: samples
                .flat_map(|sample| chosen.iter().map(|&column| sample[column]))
                .collect(),
            hertz: Some(hertz),
            segments: Vec::from_iter((!segment.rows.is_empty()).then_some(segment)),
            header: names,
            ..Self::default()
        })
    }

    /// Whether the rate needs no guess at the unit of time.
    pub fn states_rate(&self) -> bool {
        self.time_unit.is_some() || self.hertz.is_some()
    }

    /// Gives every row `label`.
    pub fn label_all(&mut self, label: &str) {
        let label = Some(Arc::from(label)).filter(|_| !label.is_empty());
        self.segments
            .iter_mut()
            .for_each(|segment| segment.label.clone_from(&label));
    }

    /// Names the file, and the line of `row` if the file has lines, for a message.
    pub fn locate(&self, row: usize) -> String {
        match self.lines.get(row) {
            Some(line) => format!("{}, line {line}", self.path.display()),
            None => self.path.display().to_string(),
        }
    }
}
