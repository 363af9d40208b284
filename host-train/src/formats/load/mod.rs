//! The loader that every command uses: it takes a path, and picks the files and their reader.

mod arrays;
mod file_kind;
mod logs;
mod preset_split;

pub use preset_split::PresetSplit;

use super::{Columns, ambiguity, folder, picture, ts};
use crate::dataset::{Dataset, ExpectedForm, Form, Rate};
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use arrays::is_array;
use file_kind::{FileKind, check_format, choose};
use std::path::Path;

/// Reads a `.npy` or IDX array, or the logs, sounds, series or pictures at or below `path`.
pub fn load(
    path: &Path,
    columns: &Columns,
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<Dataset> {
    let expected_form = match (expected_form, columns.rate) {
        (ExpectedForm::Detect, Some(_)) => ExpectedForm::Stream(None),
        _ => expected_form,
    };
    let mut data = read(path, columns, expected_form, ui)?;
    // Arrays and series have no columns, but their labels may be in another encoding.
    data.reading.encoding = columns.reading.encoding;
    let name = || path.display().to_string();
    if let Some(hertz) = columns.rate {
        state_rate(&mut data, hertz, expected_form).with_context(name)?;
    }
    if columns.for_training {
        let has_columns = !is_array(path) && data.recordings.iter().all(|r| !r.is_item);
        ambiguity::check(&data, columns, expected_form, has_columns, ui).with_context(name)?;
    }
    Ok(data)
}

/// Gives `data` the rate that the user states, unless its own clock or the model contradicts that.
fn state_rate(data: &mut Dataset, hertz: f32, expected_form: ExpectedForm) -> Result<()> {
    ensure!(
        matches!(data.form, Form::Stream | Form::Windows(_)),
        "--rate is for samples in time, not for tables or images"
    );
    let stated = Rate {
        hertz,
        guessed: false,
    };
    let expected = match expected_form {
        ExpectedForm::Stream(rate) => rate,
        _ => None,
    };
    for (rate, whose) in [(data.likely_rate(), "data's"), (expected, "model's")] {
        if let Some(rate) = rate {
            ensure!(
                stated.agrees_with(rate),
                "--rate says {hertz} Hz, but the {whose} own rate is {} Hz; --rate does not \
                 resample, so leave it out or resample the data first. If a time column is \
                 wrong, --ignore it",
                rate.hertz
            );
        }
    }
    (data.rate, data.reading.time_step) = (Some(stated), None);
    Ok(())
}

fn read(path: &Path, columns: &Columns, expected_form: ExpectedForm, ui: &Ui) -> Result<Dataset> {
    let name = || path.display().to_string();
    let no_columns = || {
        ensure!(
            columns.label.is_none()
                && columns.group.is_none()
                && columns.reading.ignore.is_empty()
                && columns.reading.time.is_none()
                && columns.label_source.is_none(),
            "{}: it has no named columns for --label, --label-from, --group, --time or --ignore; an array's labels come \
             from --labels FILE, and a picture's from its folder's name",
            name()
        );
        Ok(())
    };
    if !path.is_dir() && !is_array(path) {
        check_format(path)?;
    }
    files::check_size(path)?;
    if is_array(path) {
        no_columns()?;
        return arrays::load(path, columns, expected_form).with_context(name);
    }
    ensure!(
        columns.label_file.is_none() && columns.group_file.is_none(),
        "{}: --labels and --groups are for .npy and IDX files; --label and --group name columns, \
         and pictures take both from their folders",
        name()
    );

    let all = folder::files(path)?;
    let (kind, chosen) = choose(path, &all, expected_form, ui).with_context(name)?;
    chosen.iter().try_for_each(|file| files::check_size(file))?;
    match kind {
        FileKind::Pictures => {
            no_columns().and_then(|()| picture::load(path, &all, columns, expected_form, ui))
        }
        FileKind::Series => no_columns().and_then(|()| ts::load(path, &chosen, columns)),
        FileKind::Sounds | FileKind::Logs => logs::load(path, &chosen, columns, expected_form, ui),
    }
}
