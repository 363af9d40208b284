//! The output that `predict`, `select` and `pull` share: a CSV row for each verdict or event.

use super::output;
use crate::dataset::Dataset;
use crate::evaluate::events::Detection;
use crate::evaluate::infer::Outcome;
use crate::formats::text::inert;
use crate::model::feature_names;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::{Decision, Model, Verdict};
use std::path::Path;

/// Only a model of normal running has the last column.
const HEADER: [&str; 11] = [
    "source", "index", "label", "class", "verdict", "eu", "au_upper", "novelty", "drift",
    "au_mean", "unusual",
];

/// Whether the rows need a header above them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Header {
    Wanted,
    /// The rows continue earlier ones.
    Printed,
}

pub struct VerdictRow<'a> {
    pub source: String,
    pub index: usize,
    pub label: Option<&'a str>,
    pub decision: Decision,
    pub most_unusual_feature: usize,
}

impl<'a> VerdictRow<'a> {
    /// The row of an outcome. A `window` that spans a change of label has none.
    pub fn of(Outcome { place, trace }: &Outcome, data: &'a Dataset, window: usize) -> Self {
        let recording = &data.recordings[place.recording];
        Self {
            source: recording.source.to_string(),
            index: recording.row(place.start),
            label: recording
                .label
                .as_deref()
                .filter(|_| data.holds(*place, window)),
            decision: trace.decision,
            most_unusual_feature: trace.most_unusual_feature,
        }
    }
}

pub fn print<'a>(
    model: &Model<'_>,
    header: Header,
    rows: impl IntoIterator<Item = VerdictRow<'a>>,
) -> Result<()> {
    let labels = Vec::from_iter(model.labels());
    let features = feature_names::of(model)?;
    let columns = HEADER.len() - usize::from(features.is_empty());
    output::print_csv(|out| {
        if header == Header::Wanted {
            out.write_record(&HEADER[..columns])?;
        }
        for row in rows {
            let Decision {
                verdict,
                scores,
                drift,
                ..
            } = row.decision;
            let is_flagged = !matches!(verdict, Verdict::Accept { .. });
            let unusual = features
                .get(row.most_unusual_feature)
                .filter(|_| is_flagged);
            let class = class_name(&labels, scores.class);
            let cells = [
                &*inert(&row.source),
                &row.index.to_string(),
                &inert(row.label.unwrap_or_default()),
                &inert(&class),
                verdict.name(),
                &scores.epistemic.to_string(),
                &scores.aleatoric.to_string(),
                &scores.novelty.to_string(),
                if drift { "1" } else { "0" },
                &scores.aleatoric_of_mean.to_string(),
                &inert(unusual.map_or("", String::as_str)),
            ];
            out.write_record(&cells[..columns])?;
        }
        Ok(())
    })
}

/// Prints the accepted `detections` in `data`, and the others too if the `abstained` are wanted. Their
/// samples are counted as in the files.
pub fn print_events(
    model: &Model<'_>,
    header: Header,
    data: &Dataset,
    detections: &[Detection],
    abstained: bool,
) -> Result<()> {
    let labels = Vec::from_iter(model.labels());
    let columns = 4 + usize::from(abstained);
    let rates = data.resampled_from_hertz.zip(model.rate_hz());
    let stretch = rates.map_or(1.0, |(from, to)| f64::from(from) / f64::from(to));
    output::print_csv(|out| {
        if header == Header::Wanted {
            out.write_record(&["source", "start", "end", "class", "verdict"][..columns])?;
        }
        for detection in detections {
            let event = detection.event;
            let first = &data.recordings[detection.stream.start];
            let [start, end] = [event.start, event.end].map(|sample| {
                (first.row(sample as usize) as f64 * stretch)
                    .round()
                    .to_string()
            });
            if abstained || matches!(event.verdict, Verdict::Accept { .. }) {
                let class = inert(labels[event.scores.class]);
                out.write_record(
                    &[
                        &*inert(&first.source),
                        &start,
                        &end,
                        &class,
                        event.verdict.name(),
                    ][..columns],
                )?;
            }
        }
        Ok(())
    })
}

/// The label of `class`. One that a device has added has only its number.
pub fn class_name(labels: &[&str], class: usize) -> String {
    labels
        .get(class)
        .map_or_else(|| format!("class {class}"), |&label| label.into())
}

/// Says that so many `windows` were saved in `folder`, and how to label them.
pub fn announce_saved(windows: usize, folder: &Path, ui: &Ui) {
    match windows {
        0 => ui.say("There is nothing to save"),
        _ => ui.say(format_args!(
            "Saved {} in {}; each needs its label at the end of every row",
            count(windows, "file"),
            folder.display()
        )),
    }
}
