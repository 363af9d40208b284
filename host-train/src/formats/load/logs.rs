//! Makes one data set of logs, tables, samples or sounds.

use super::alike::infer_options;
use super::row_windows::RowLayout;
use super::{gather, notes, spare_columns};
use crate::dataset::{Dataset, ExpectedForm, Form, Rate};
use crate::formats::columns::has_column;
use crate::formats::log::{self, LogFile};
use crate::formats::sensors::FileSets;
use crate::formats::{Columns, ambiguity, csv, label_file, naming};
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Reads the recordings of `sets`, which lie at or below `path`. There must be at least one.
pub fn load(
    path: &Path,
    sets: &FileSets,
    asked: &Columns,
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<Dataset> {
    let axes = stated_axes(sets, asked);
    let columns = Columns {
        is_stream: axes.is_none() && matches!(expected_form, ExpectedForm::Stream(_)),
        channels: asked
            .channels
            .clone()
            .filter(|_| axes.is_none() || asked.for_training),
        ..asked.clone()
    };
    let (mut logs, columns) = gather::logs(path, sets, &columns, ui)?;
    label_file::apply(&mut logs[0], &columns)?;
    naming::apply(path, &mut logs, &columns, ui)?;
    spare_columns::check_for_labels(&logs, &columns)?;
    let first = &logs[0];
    let is_unknown = |name: &&String| !has_column(&first.header, name);
    if let Some(name) = asked.reading.ignore.iter().find(is_unknown) {
        ui.warn(format_args!(
            "{} has no column {name:?} to ignore",
            first.path.display()
        ));
    }
    let mut data = Dataset {
        channels: first.channels.clone(),
        label_column: logs.iter().find_map(|log| log.label_column.clone()),
        group_column: logs.iter().find_map(|log| log.group_column.clone()),
        time_column: first.time_column.clone(),
        is_sound: first.is_sound,
        reading: infer_options(first, &columns),
        form: Form::Table,
        ..Dataset::default()
    };
    let mut is_stream = axes.is_none()
        && match expected_form {
            ExpectedForm::Detect => log::shows_stream(&logs)?,
            form => form != ExpectedForm::Table,
        };
    let name = || path.display().to_string();
    let rows = match axes {
        Some(axes) => Some(RowLayout::stated(&data.channels, axes).with_context(name)?),
        None if columns.for_training
            && columns.channels.is_none()
            && expected_form != ExpectedForm::Table =>
        {
            RowLayout::find(&logs, &columns, columns.needs_windows && !is_stream)
                .with_context(name)?
        }
        None => None,
    };
    if rows.is_some() || !is_stream {
        data.recordings = log::cut_rows(path, &logs);
        let has_blocks = || {
            logs.iter()
                .any(|log| log.times.is_empty() && has_blocks(log))
        };
        is_stream = rows.is_none()
            && expected_form == ExpectedForm::Detect
            && has_blocks()
            && ambiguity::look_like_samples(&data);
    }
    if columns.channels.is_none() {
        spare_columns::tell(first, is_stream, ui);
    }
    if let Some(rows) = rows {
        if axes.is_none() {
            ui.say("Taking each row as one window; --axes or --table says otherwise");
        }
        let wanted = asked.channels.as_deref().filter(|_| !asked.for_training);
        return rows.apply(data, wanted).with_context(name);
    }
    if is_stream {
        (data.form, data.recordings) = (Form::Stream, Vec::new());
        let expected = expected_form.rate();
        let usual = expected
            .filter(|_| columns.usual.resamples)
            .map(|rate| rate.hertz);
        log::cut_streams(path, &logs, columns.rate.or(usual), &mut data, ui)?;
        data.reading.resamples = columns.rate.is_some();
        if let (Some(expected), Some(found), None) = (expected, data.likely_rate(), columns.rate) {
            check_rate(first, found, expected).with_context(name)?;
        }
    }
    Ok(data)
}

/// The number of channels in each row's window, if the user says so, or the model was trained on such
/// rows and the first file of data in `sets` has them too.
fn stated_axes(sets: &FileSets, columns: &Columns) -> Option<usize> {
    let usual = || {
        let (values, channels) = columns.usual.row_values.zip(columns.channels.as_ref())?;
        let mut files = sets.sets.iter().map(|set| &set[0]);
        let file = files.find(|file| !notes::is_description(file, columns))?;
        (csv::preview(file, columns).ok()?.kinds.len() >= values).then_some(channels.len())
    };
    columns.axes.or_else(usual)
}

/// Whether blank rows or headers divide a run of one label into several blocks.
fn has_blocks(log: &LogFile) -> bool {
    let mut starts = [log::block_starts(log), log.restarts.clone()].concat();
    starts.retain(|row| {
        log.segments
            .binary_search_by_key(row, |run| run.rows.start)
            .is_err()
    });
    starts.len() > 1
}

fn check_rate(log: &LogFile, found: Rate, expected: Rate) -> Result<()> {
    ensure!(
        expected.agrees_with(found),
        "the sample rate is {} Hz, but the model's is {1} Hz; pass --rate {1} to resample the data{2}",
        found.hertz,
        expected.hertz,
        if log.states_rate() {
            ""
        } else {
            ", or --time-unit if the unit was misjudged"
        }
    );
    Ok(())
}
