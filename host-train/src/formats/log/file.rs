//! One file's samples, whatever its format.

use crate::dataset::TimeUnit;
use crate::formats::Columns;
use crate::formats::columns::{self, ColumnKind};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Consecutive rows of a log that have the same label and group.
pub struct Segment {
    pub rows: Range<usize>,
    pub label: Option<Arc<str>>,
    pub group: Option<Arc<str>>,
}

impl Segment {
    /// Extends `segments` by one row with this `label` and `group`.
    pub fn append(segments: &mut Vec<Self>, label: Option<&str>, group: Option<&str>) {
        let row = segments.last().map_or(0, |last| last.rows.end);
        match segments.last_mut() {
            Some(last) if (last.label.as_deref(), last.group.as_deref()) == (label, group) => {
                last.rows.end += 1
            }
            _ => segments.push(Self {
                rows: row..row + 1,
                label: label.map(Arc::from),
                group: group.map(Arc::from),
            }),
        }
    }
}

/// The rows of one file, with the roles of its columns.
#[derive(Default)]
pub struct LogFile {
    pub path: PathBuf,
    /// Whether the names of the columns come from the file.
    pub has_header: bool,
    /// The names of all the file's columns.
    pub header: Vec<String>,
    /// The columns that would be channels if no others were asked for.
    pub default_channels: Vec<String>,
    pub channels: Vec<String>,
    /// The columns of numbers that count as times by their names.
    pub time_like: Vec<String>,
    /// Whether all those columns rise, as clocks do.
    pub do_clocks_rise: bool,
    /// The columns that hold hexadecimal codes.
    pub codes: Vec<String>,
    /// The other columns that hold text or nothing, each with some of its different cells.
    pub texts: Vec<(String, BTreeSet<String>)>,
    /// The column that was taken as the label only because it is the one with text.
    pub guessed_label: Option<String>,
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
    /// The rows that come just after blank rows, each with the number of those.
    pub blanks: Vec<(usize, usize)>,
    /// The rows that come just after a repeated header or title.
    pub restarts: Vec<usize>,
    /// For each of the file's rows that is left out, the row that comes next.
    pub skipped: Vec<usize>,
    /// How many of those rows are damaged.
    pub damaged_rows: usize,
    /// The place and the cause of the first damage.
    pub first_damage: Option<String>,
    /// Each row's line, in a text file.
    pub lines: Vec<usize>,
    pub segments: Vec<Segment>,
    /// Messages on how an unusual file was understood.
    pub remarks: Vec<String>,
}

impl LogFile {
    /// The log of a file that holds nothing.
    pub fn empty(path: &Path) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    /// Makes a log of `values`, which are samples of the channels `names`. `columns` may choose
    /// some of the channels. A sample that is not finite in those is lost.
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
        let mut log = Self {
            default_channels: name_all(&columns::default_channels(columns, &names, &kinds)),
            channels: name_all(&chosen),
            hertz: Some(hertz),
            ..Self::empty(path)
        };
        for (index, sample) in values.chunks_exact(names.len()).enumerate() {
            match chosen.iter().all(|&column| sample[column].is_finite()) {
                true => log
                    .values
                    .extend(chosen.iter().map(|&column| sample[column])),
                false => log.lose_row(None, format_args!("sample {index} lacks a finite number")),
            }
        }
        let segment = Segment {
            rows: 0..log.rows(),
            label: None,
            group: None,
        };
        log.segments
            .extend((!segment.rows.is_empty()).then_some(segment));
        log.header = names;
        Ok(log)
    }

    /// The number of rows that were read.
    pub fn rows(&self) -> usize {
        self.values.len() / self.channels.len().max(1)
    }

    /// The number of `row` among all the file's rows of data, including those that are left out.
    pub fn file_row(&self, row: usize) -> usize {
        row + self.skipped.partition_point(|&next| next <= row)
    }

    /// Each row, with the segment that it lies in.
    pub fn rows_in_segments(&self) -> impl Iterator<Item = (&Segment, usize)> {
        (self.segments.iter()).flat_map(|run| run.rows.clone().map(move |row| (run, row)))
    }

    /// Leaves out the rows that fail `keep`.
    pub fn retain_rows(&mut self, keep: impl Fn(usize) -> bool) {
        fn retain<T>(items: &mut Vec<T>, width: usize, keep: impl Fn(usize) -> bool) {
            let mut index = 0..;
            items.retain(|_| index.next().is_some_and(|index| keep(index / width)));
        }
        // The number of rows that are kept before each row, which is its new number.
        let mut new = vec![0];
        (0..self.rows()).for_each(|row| new.push(new[row] + usize::from(keep(row))));
        self.skipped
            .extend((0..self.rows()).filter(|&row| !keep(row)));
        self.skipped.sort_unstable();
        let marks = self
            .blanks
            .iter_mut()
            .map(|(row, _)| row)
            .chain(&mut self.restarts)
            .chain(&mut self.skipped);
        marks.for_each(|row| *row = new[*row]);
        for Segment { rows, .. } in &mut self.segments {
            *rows = new[rows.start]..new[rows.end];
        }
        self.segments.retain(|segment| !segment.rows.is_empty());
        retain(&mut self.values, self.channels.len(), &keep);
        retain(&mut self.times, 1, &keep);
        retain(&mut self.lines, 1, &keep);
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

    /// Puts every row in `group`.
    pub fn group_all(&mut self, group: Arc<str>) {
        (self.segments.iter_mut()).for_each(|segment| segment.group = Some(group.clone()));
    }

    /// Names the file, and the line of `row` if the file has lines, for a message.
    pub fn locate(&self, row: usize) -> String {
        match self.lines.get(row) {
            Some(line) => format!("{}, line {line}", self.path.display()),
            None => self.path.display().to_string(),
        }
    }
}
