//! The output that `predict`, `select` and `pull` share: a CSV row for each verdict.

use super::output;
use crate::dataset::Dataset;
use crate::evaluate::infer::Outcome;
use crate::formats::text::inert;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::{Decision, Model};
use std::path::Path;

const HEADER: [&str; 8] = [
    "source", "index", "label", "class", "verdict", "eu", "au_upper", "novelty",
];

pub struct VerdictRow<'a> {
    pub source: String,
    pub index: usize,
    pub label: Option<&'a str>,
    pub decision: Decision,
}

impl<'a> VerdictRow<'a> {
    pub fn of(Outcome { place, trace }: &Outcome, data: &'a Dataset) -> Self {
        let recording = &data.recordings[place.recording];
        Self {
            source: recording.source.to_string(),
            index: recording.row(place.start),
            label: recording.label.as_deref(),
            decision: trace.decision,
        }
    }
}

pub fn print<'a>(model: &Model<'_>, rows: impl IntoIterator<Item = VerdictRow<'a>>) -> Result<()> {
    let labels = Vec::from_iter(model.labels());
    output::print_csv(|out| {
        out.write_record(HEADER)?;
        for row in rows {
            let Decision {
                verdict, scores, ..
            } = row.decision;
            out.write_record([
                &*inert(&row.source),
                &row.index.to_string(),
                &inert(row.label.unwrap_or_default()),
                &inert(labels[scores.class]),
                verdict.name(),
                &scores.epistemic.to_string(),
                &scores.aleatoric.to_string(),
                &scores.novelty.to_string(),
            ])?;
        }
        Ok(())
    })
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
