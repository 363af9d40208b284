//! Refuses training data that can be read in two ways. Each refusal names the flag for either
//! reading.

mod channels;
mod rows;

pub use rows::look_like_samples;

use super::Columns;
use super::text::Numbers;
use crate::dataset::{Dataset, ExpectedForm, Form};
use crate::support::ui::{Ui, list};
use anyhow::{Result, bail, ensure};

/// This many different numeric labels or fewer are classes, whatever their values.
const MOST_LEVELS: usize = 20;
/// Whole numbers with fewer rows each than this, on average, are measurements.
const FEWEST_ROWS: usize = 10;
/// The most channels that raw samples usually have.
const MOST_SENSOR_CHANNELS: usize = 16;
/// An array with a rate and this many columns holds a clip in each row.
const SHORTEST_CLIP: usize = 512;

/// Fails if `data`, which was read with `columns` and `expected_form`, may mean something else.
/// Only the channels of data that `has_columns` can be chosen by name.
pub fn check(
    data: &Dataset,
    columns: &Columns,
    expected_form: ExpectedForm,
    has_columns: bool,
    ui: &Ui,
) -> Result<()> {
    check_labels(data)?;
    if has_columns && columns.channels.is_none() {
        channels::check(data)?;
    }
    match (expected_form, data.form) {
        (ExpectedForm::Detect, Form::Table) => rows::check(data, columns.for_bound, ui),
        (ExpectedForm::Detect, _)
            if !data.reading.channels_first && data.reading.row_values.is_none() =>
        {
            check_axes(data)
        }
        (_, Form::Stream)
            if !has_columns && columns.rate.is_some() && data.channels.len() >= SHORTEST_CLIP =>
        {
            bail!(
                "the array would be one stream of {} channels. If each row is a clip or a window, give \
             it a last axis for the channel, as with x[..., None]",
                data.channels.len()
            )
        }
        _ => Ok(()),
    }
}

/// Fails if the labels look like measurements.
fn check_labels(data: &Dataset) -> Result<()> {
    let labels = data.labels();
    if labels.len() <= MOST_LEVELS || data.form.is_image() || data.label_source().is_some() {
        return Ok(());
    }
    let numbers = labels.iter().map(|label| Numbers::any(label));
    let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    let rows: usize = data.recordings.iter().map(|r| data.length(r)).sum();
    ensure!(
        numbers.iter().all(|number| number.fract() == 0.0) && rows >= FEWEST_ROWS * labels.len(),
        "the label looks like a measurement, not a class: it has {} different numbers, such as {}. \
         Name the column of classes with --label, or sort the values into a few classes with names",
        labels.len(),
        list(&labels[..3])
    );
    Ok(())
}

/// Fails if an array seems to have its channels first.
fn check_axes(data: &Dataset) -> Result<()> {
    let channels = data.channels.len();
    match data.form {
        Form::Images { height, width } if height <= 4 && channels > 4 => bail!(
            "the images are {height} high and have {channels} channels. Pass --channels-first if the \
             channels come first, as in PyTorch, or else --size {height}x{width}"
        ),
        Form::Windows(samples) if channels > MOST_SENSOR_CHANNELS && channels >= 2 * samples => {
            bail!(
                "the windows have {samples} samples of {channels} channels. Pass --channels-first if the \
                 channels come first, or else --window {samples}"
            )
        }
        _ => Ok(()),
    }
}
