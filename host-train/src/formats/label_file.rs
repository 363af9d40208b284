//! Reads one label or group for each input, from a `.npy`, IDX or text file.

use super::Columns;
use super::csv::CsvReader;
use super::idx::{Idx, is_idx};
use super::log::{LogFile, Segment};
use super::npy::{self, NpyArray, is_npy};
use super::text::{Dialect, as_integer, plain};
use crate::support::ui::count;
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

/// Gives the rows of `log` the labels and the groups of any files that `columns` name.
pub fn apply(log: &mut LogFile, columns: &Columns) -> Result<()> {
    let rows = log.rows() + log.skipped.len();
    let entries = |path: &Option<PathBuf>, name| {
        let read = |path: &PathBuf| {
            read(columns.dialect(), path, rows, name).with_context(|| path.display().to_string())
        };
        path.as_ref().map(read).transpose()
    };
    let (labels, groups) = (
        entries(&columns.label_file, "label")?,
        entries(&columns.group_file, "group")?,
    );
    if labels.is_none() && groups.is_none() {
        return Ok(());
    }
    log.label_column = labels
        .as_ref()
        .map(|_| "label".into())
        .or(log.label_column.take());
    log.group_column = groups
        .as_ref()
        .map(|_| "group".into())
        .or(log.group_column.take());
    let mut segments = Vec::new();
    for (run, row) in log.rows_in_segments() {
        let [label, group] =
            [&labels, &groups].map(|list| Some(list.as_ref()?[log.file_row(row)].as_str()));
        Segment::append(
            &mut segments,
            label.or(run.label.as_deref()),
            group.or(run.group.as_deref()),
        );
    }
    log.segments = segments;
    Ok(())
}

/// Reads one label or group, as `name` says, for each of `inputs`. A text file is in `dialect`.
pub fn read(dialect: Dialect, path: &Path, inputs: usize, name: &str) -> Result<Vec<String>> {
    let values = if is_npy(path) {
        from_array(path)?
    } else if is_idx(path) {
        let array = Idx::read(path)?;
        check_shape(&array.shape)?;
        array.values().map(|value| value.to_string()).collect()
    } else {
        plain_numbers(from_text(dialect, path, inputs, name)?)
    };
    let found = values.len();
    ensure!(
        found == inputs,
        "it has {} for {}; give one for each, in order",
        count(found, name),
        count(inputs, "input")
    );
    Ok(values)
}

/// Rewrites `texts` as integers if all are whole numbers written as floats, such as 1.0 or NumPy's
/// 1.000e+00.
fn plain_numbers(texts: Vec<String>) -> Vec<String> {
    let plain = |text: &String| as_integer(text).filter(|_| text.contains('.'));
    texts
        .iter()
        .map(plain)
        .collect::<Option<_>>()
        .unwrap_or(texts)
}

fn check_shape(shape: &[usize]) -> Result<()> {
    ensure!(
        matches!(shape, [_] | [_, 1]),
        "its shape is {shape:?}, but must be (inputs,); take the argmax of one-hot labels"
    );
    Ok(())
}

fn from_array(path: &Path) -> Result<Vec<String>> {
    if let Some((shape, texts)) = npy::texts(path)? {
        check_shape(&shape)?;
        if let Some(index) = texts
            .iter()
            .position(|text| text.trim().is_empty() || text.contains(char::is_control))
        {
            bail!(
                "input {index} has the entry {:?}, which is no name",
                texts[index]
            );
        }
        return Ok(texts.iter().map(|text| text.trim().into()).collect());
    }
    let mut array = NpyArray::open(path)?;
    check_shape(&array.shape)?;
    let mut values = Vec::new();
    while let block = array.block()?
        && !block.is_empty()
    {
        for value in block {
            // Larger integers could pass for one another.
            ensure!(
                value.abs() <= 2_f64.powi(53),
                "input {} has the value {value}; number them from 0",
                values.len()
            );
            values.push(value.to_string());
        }
    }
    Ok(values)
}

/// Reads the column called `name`, or else the file's only column, with or without a header.
fn from_text(dialect: Dialect, path: &Path, inputs: usize, name: &str) -> Result<Vec<String>> {
    let is_name = |cell: &String| cell.eq_ignore_ascii_case(name);
    let mut reader = CsvReader::open(path, dialect, &|row| row.iter().any(is_name))?;
    let mut read = || {
        let first = reader.header()?.unwrap_or_default();
        let named = first.iter().position(is_name);
        let column = named.or((reader.kinds().len() == 1).then_some(0));
        let column = column.with_context(|| format!("give one column, or name one {name:?}"))?;
        let mut values = Vec::new();
        while let Some(record) = reader.row()? {
            ensure!(!plain(&record[column]).is_empty(), "the {name} is empty");
            values.push(plain(&record[column]).into_owned());
        }
        // Only the number of values tells whether the first row was a header or a value.
        Ok(match named.is_some() || values.len() == inputs {
            true => values,
            false => [first, values].concat(),
        })
    };
    let values: Result<_> = read();
    values.with_context(|| format!("line {}", reader.line()))
}
