//! Reads data as a finished model's input: its channels by name, at its rate, with its flags.

use super::notes::Notes;
use crate::dataset::{Dataset, ExpectedForm, Rate, ReadOptions};
use crate::evaluate::{events, infer};
use crate::fit::augment;
use crate::formats::{self, Columns, PresetSplit};
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use std::path::Path;

/// Files are read together until they have this many bytes, which keeps every core busy.
const PART_BYTES: u64 = 4 << 20;

/// Reads `path` as input for `model`. The data must hold at least one window.
pub fn load(model: &Model<'_>, path: &Path, columns: &Columns, ui: &Ui) -> Result<Dataset> {
    let data = read(model, path, columns, ui)?;
    filled(model, data, ui).with_context(|| path.display().to_string())
}

/// Reads as [`load`] does, but a few files at a time, so that memory does not grow with their number.
/// `take` is given each part that holds a window.
pub fn for_each_part(
    model: &Model<'_>,
    path: &Path,
    columns: &Columns,
    ui: &Ui,
    mut take: impl FnMut(&Dataset) -> Result<()>,
) -> Result<()> {
    let (columns, layout) = like_training(model, columns)?;
    let name = || path.display().to_string();
    let mut too_short = None;
    let mut has_windows = false;
    ui.once_each(|| {
        formats::load_in_parts(path, &columns, layout, PART_BYTES, ui, &mut |data| {
            let data = converted(model, data, &columns.usual, ui).with_context(name)?;
            match filled(model, data, ui) {
                Ok(data) => take(&data).map(|()| has_windows = true)?,
                Err(error) => too_short = too_short.take().or(Some(error)),
            }
            Ok(())
        })
    })?;
    match too_short {
        Some(error) if !has_windows => return Err(error.context(name())),
        Some(error) => ui.warn(format_args!("passing over some of the files: {error:#}")),
        None => {}
    }
    Ok(())
}

/// Reads as [`load`] does, but keeps only the recordings that have labels, and warns of labels that
/// are not the model's.
pub fn load_labelled(
    model: &Model<'_>,
    path: &Path,
    columns: &Columns,
    ui: &Ui,
) -> Result<Dataset> {
    if PresetSplit::detect(path).is_some() {
        ui.warn(format_args!("{} has a part for training and one for testing, and both are read; name the one that the model has not seen", path.display()));
    }
    let data = load_with_any_labels(model, path, columns, ui)?;
    data.check_labels(&Vec::from_iter(model.labels().map(String::from)), ui);
    Ok(data)
}

/// Reads the recordings that have labels. For a model of events, clips are set in background.
pub fn load_with_any_labels(
    model: &Model<'_>,
    path: &Path,
    columns: &Columns,
    ui: &Ui,
) -> Result<Dataset> {
    let columns = &Columns {
        needs_labels: true,
        ..columns.clone()
    };
    let data = read(model, path, columns, ui)?;
    let data = match events::background(model) {
        Some(background) => (data.labelled_for_events(background, ui))
            .map(|data| augment::clips_in_background(data, background, model.window(), ui)),
        None => data.labelled(ui),
    };
    (data.and_then(|data| filled(model, data, ui))).with_context(|| path.display().to_string())
}

/// `data` with its short clips of sound padded. Fails if it then holds no window.
fn filled(model: &Model<'_>, data: Dataset, ui: &Ui) -> Result<Dataset> {
    let stay_whole = infer::follows_streams(model);
    let data = data.padded(model.window(), stay_whole, ui);
    let checked = data.check_runs(model.window(), stay_whole, ui);
    match events::background(model) {
        Some(background) => checked.with_context(|| {
            format!("an event needs {background:?} around it, from its own log or from a labelled recording beside the clips")
        })?,
        None => checked?,
    }
    Ok(data)
}

fn read(model: &Model<'_>, path: &Path, columns: &Columns, ui: &Ui) -> Result<Dataset> {
    let (columns, layout) = like_training(model, columns)?;
    let data = formats::load(path, &columns, layout, ui)?;
    converted(model, data, &columns.usual, ui).with_context(|| path.display().to_string())
}

/// Adds to the user's `columns` how the training data of `model` was read, and gives its form.
fn like_training(model: &Model<'_>, columns: &Columns) -> Result<(Columns, ExpectedForm)> {
    let owned = OwnedModel::of(model)?;
    ensure!(
        owned.graph().is_some(),
        "the model has no networks, since it is for a seam; name the twin that was exported with it"
    );
    let usual = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
    let reading = Notes::of(&owned)?.reading;
    let row_columns = reading.row_columns;
    let columns = Columns {
        usual_label: usual(&owned.label_column),
        usual_group: usual(&owned.group_column),
        channels: row_columns
            .is_none()
            .then(|| model.channel_names().map(String::from).collect()),
        usual: reading,
        ..columns.clone()
    };
    let layout = match (
        model.image_size(),
        model.window(),
        model.hop(),
        model.rate_hz(),
    ) {
        (Some(size), ..) => ExpectedForm::Images(size.into()),
        _ if row_columns.is_some() => ExpectedForm::Table,
        (None, 1, 1, None) if !columns.usual.single_samples => ExpectedForm::Table,
        _ if columns.usual.is_sound() => ExpectedForm::Stream(None),
        (.., None) => ExpectedForm::Stream(columns.usual.time_step.map(Rate::of_step)),
        (.., rate) => ExpectedForm::Stream(rate.map(|hertz| Rate {
            hertz,
            guessed: owned.rate_guessed,
        })),
    };
    Ok((columns, layout))
}

/// Gives `data` the shape, the rate and the classes' names of `model`, whose training data was read
/// with the `usual` options.
fn converted(model: &Model<'_>, data: Dataset, usual: &ReadOptions, ui: &Ui) -> Result<Dataset> {
    let data = match usual.row_columns {
        Some(names) => data.with_rows_like(model.window(), names)?,
        None => data.like_sound(usual, model.rate_hz(), ui)?,
    };
    check_counts(model, &data, ui);
    Ok(match model.members() {
        0 => data,
        _ => data.with_classes_named(&Vec::from_iter(model.labels().map(String::from)), ui),
    })
}

/// Warns of a fraction in a channel that `model` takes as raw counts.
fn check_counts(model: &Model<'_>, data: &Dataset, ui: &Ui) {
    let counts = model
        .scalings()
        .iter()
        .enumerate()
        .filter(|(_, s)| (s.step(), s.offset()) == (1.0, 0.0));
    let mut values =
        counts.flat_map(|(channel, _)| data.column(channel).map(move |value| (channel, value)));
    if let Some((channel, (recording, sample, value))) =
        values.find(|(_, (.., value))| value.fract() != 0.0)
    {
        ui.warn(format_args!(
            "the model was trained on whole counts of {:?}, and rounds {value} at {}; check the \
             units",
            data.channels[channel],
            recording.locate(sample),
        ));
    }
}
