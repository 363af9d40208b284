//! Each channel's map from the user's units to `i16`.

use super::outliers::{fence, fence_around_events};
use crate::dataset::{Dataset, Form};
use crate::support::ui::{Ui, list};
use credal_nostd::Scaling;

/// The samples of a model with members span this many times the training data's range.
pub const HEADROOM: f64 = 8.0;

/// An outlier of a signal is kept if the other values then still span this many steps.
const FEWEST_STEPS: f64 = 64.0;

/// Each channel's scaling, which spans `headroom` times its range, and whether any channel has brief
/// events far from its other values.
pub fn fit(data: &Dataset, headroom: f64, ui: &Ui) -> (Vec<Scaling>, bool) {
    let is_signal = matches!(data.form, Form::Stream | Form::Windows(_));
    let mut scalings = Vec::new();
    let mut outliers = Vec::new();
    let mut has_events = false;
    for (channel, name) in data.channels.iter().enumerate() {
        let values = || data.column(channel).map(|(.., value)| f64::from(value));
        if data.reading.sound_hertz.is_some() {
            // Most of a clip may be silence, so no sample is an outlier for being loud.
            scalings.push(of_values(values(), std::iter::empty(), headroom));
            continue;
        }
        let usual = fence(values().collect());
        let events = fence_around_events(&usual, values()).filter(|_| is_signal);
        has_events |= events.is_some();
        let fence = events.unwrap_or(usual);
        let far = values().filter(|value| is_signal && !fence.contains(value));
        scalings.push(of_values(
            values().filter(|value| fence.contains(value)),
            far,
            headroom,
        ));
        let outlier = data
            .column(channel)
            .find(|&(.., value)| !fence.contains(&value.into()));
        outliers.extend(outlier.map(|outlier| (name, outlier)));
    }
    if let Some((name, (recording, sample, value))) = outliers.first() {
        ui.warn(format_args!(
            "a few values of {} lie very far from the rest and may be clipped, such as {value} in \
             {name:?} at {}; remove them if they are faults",
            list(outliers.iter().map(|(name, _)| name)),
            recording.locate(*sample),
        ));
    }
    (scalings, has_events)
}

/// The identity for raw counts; otherwise the range, centred, with headroom. It also holds
/// those `far` values that cost little resolution, as raw counts would.
fn of_values(
    values: impl Iterator<Item = f64> + Clone,
    far: impl Iterator<Item = f64>,
    headroom: f64,
) -> Scaling {
    if values.clone().all(|value| f64::from(value as i16) == value) {
        return Scaling::new(1.0, 0.0);
    }
    let min = values.clone().fold(f64::INFINITY, f64::min);
    let max = values.fold(f64::NEG_INFINITY, f64::max);
    let reach = if max > min {
        (max - min) / 2.0
    } else {
        max.abs()
    };
    let centre = min.midpoint(max);
    let full_scale = f64::from(i16::MAX);
    let widest = (max - min) / FEWEST_STEPS * full_scale;
    let needed = far.map(|value| 2.0 * (value - centre).abs());
    let range = (needed.filter(|&range| range <= widest)).fold(reach * headroom, f64::max);
    let step = (range / full_scale) as f32;
    Scaling::new(step.max(f32::MIN_POSITIVE), centre as f32)
}
