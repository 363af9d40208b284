//! The loader that every command uses: it takes a path, and picks the files and their reader.

mod alike;
mod arrays;
mod file_kind;
mod gather;
mod logs;
mod notes;
mod preset_split;
mod row_windows;
mod sensor_files;
mod spare_columns;

pub use preset_split::PresetSplit;

use super::{Columns, ambiguity, folder, npz, picture, ts};
use crate::dataset::{Dataset, ExpectedForm, Form, Rate};
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use arrays::is_array;
use file_kind::{FileKind, check_format, choose};
use std::path::Path;

/// Reads an array, or the logs, sounds, series or pictures at or below `path`.
pub fn load(
    path: &Path,
    columns: &Columns,
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<Dataset> {
    let mut whole = Dataset::default();
    load_in_parts(path, columns, expected_form, u64::MAX, ui, &mut |data| {
        whole = data;
        Ok(())
    })?;
    Ok(whole)
}

/// Reads as [`load`] does, and hands the data to `take`. Logs and sounds come in parts of whole files,
/// with about so many `bytes` each.
pub fn load_in_parts(
    path: &Path,
    columns: &Columns,
    expected_form: ExpectedForm,
    bytes: u64,
    ui: &Ui,
    take: &mut dyn FnMut(Dataset) -> Result<()>,
) -> Result<()> {
    let expected_form = match (expected_form, columns.rate) {
        (ExpectedForm::Detect, Some(_)) => ExpectedForm::Stream(None),
        _ => expected_form,
    };
    let name = || path.display().to_string();
    let mut finish = |data: Dataset| {
        let mut data = data.with_one_spelling();
        // Arrays, series and pictures have no columns, but these options apply to them too.
        data.reading.encoding = columns.reading.encoding;
        data.reading.files.clone_from(&columns.reading.files);
        if let Some(hertz) = columns.rate {
            state_rate(&mut data, hertz, expected_form).with_context(name)?;
        }
        if columns.for_training {
            let has_columns = !is_array(path) && data.recordings.iter().all(|r| !r.is_item);
            ambiguity::check(&data, columns, expected_form, has_columns, ui).with_context(name)?;
        }
        take(data)
    };
    if !path.is_dir() && !is_array(path) {
        check_format(path)?;
    }
    files::check_size(npz::archive_of(path).unwrap_or(path))?;
    if is_array(path) {
        check_no_columns(columns).with_context(name)?;
        return finish(arrays::load(path, columns, expected_form, ui).with_context(name)?);
    }
    ensure!(
        (columns.label_file.is_none() && columns.group_file.is_none())
            || (path.is_file()
                && FileKind::of_each(path, &[path.into()]) == [Some(FileKind::Logs)]),
        "{}: --labels and --groups are for one array or table; --label and --group name columns, \
         and pictures take both from their folders",
        name()
    );

    let all = folder::chosen_files(path, columns, ui)?;
    let patterns = [&columns.reading.files[..], &columns.usual.files].concat();
    let (kind, chosen) = choose(path, &all, &patterns, expected_form, ui).with_context(name)?;
    chosen.iter().try_for_each(|file| files::check_size(file))?;
    if matches!(kind, FileKind::Pictures | FileKind::Series) {
        check_no_columns(columns).with_context(name)?;
    }
    match kind {
        FileKind::Pictures => finish(picture::load(path, &all, columns, expected_form, ui)?),
        FileKind::Series => finish(ts::load(path, &chosen, columns)?),
        FileKind::Sounds | FileKind::Logs => {
            let parts = sensor_files::sets(path, &chosen, columns, ui)?.parts(bytes);
            (parts.iter())
                .try_for_each(|part| finish(logs::load(path, part, columns, expected_form, ui)?))
        }
    }
}

/// Fails if `columns` ask for what only logs have.
fn check_no_columns(columns: &Columns) -> Result<()> {
    let reading = &columns.reading;
    let named = [
        &columns.label,
        &columns.group,
        &reading.time,
        &reading.names,
    ];
    ensure!(
        named.into_iter().all(Option::is_none)
            && reading.ignore.is_empty()
            && columns.label_source.is_none()
            && columns.axes.is_none(),
        "--label, --label-from, --names, --group, --time, --axes and --ignore are for logs; an array's labels \
         come from --labels FILE, and a picture's from its folder's name"
    );
    Ok(())
}

/// Gives `data` the rate that the user states, unless the model has another one.
fn state_rate(data: &mut Dataset, hertz: f32, expected_form: ExpectedForm) -> Result<()> {
    ensure!(
        matches!(data.form, Form::Stream | Form::Windows(_)),
        "--rate is for samples in time, not for tables or images"
    );
    let stated = Rate::exact(hertz);
    if let Some(rate) = expected_form.rate() {
        ensure!(
            stated.agrees_with(rate),
            "--rate says {hertz} Hz, but the model's own rate is {} Hz",
            rate.hertz
        );
    }
    (data.rate, data.reading.time_step) = (Some(stated), None);
    Ok(())
}
