//! The results of `evaluate`: a finished model's figures on new data.

use super::{Detection, Summary, TextTable};
use crate::dataset::{Dataset, Grouped, Resolution, Seen};
use crate::evaluate::infer::{self, Outcome};
use crate::model::notes::Notes;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use serde::Serialize;

/// The keys of `evaluate --json`.
#[derive(Serialize)]
pub struct Evaluation {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    detection: Detection,
    #[serde(skip)]
    outcomes: Vec<Outcome>,
}

impl Evaluation {
    /// Measures `model` on `data`, and warns if it has learnt from that. `seen` is from the weights
    /// file; without it, the sketch in the model's notes is used.
    pub fn new(model: &Model<'_>, data: &Grouped, seen: Option<&Seen>, ui: &Ui) -> Result<Self> {
        let outcomes = infer::run(model, &data.data)?;
        let mut summary = Summary::of(model, data, &outcomes);
        if let Some(seen) = seen {
            summary = summary.counting_seen(seen, model, data, &outcomes);
        } else if Seen::is_sketched(
            &Notes::of(&OwnedModel::of(model)?)?.seen,
            &data.data,
            Resolution::of(model),
        ) {
            // The sketch does not tell which inputs, so all count as seen.
            summary = summary.with_seen(outcomes.len());
        }
        if summary.seen_inputs > 0 {
            ui.warn(format_args!(
                "the model has learnt from as many as {} of these {}, so the figures are optimistic \
                 and bound nothing; evaluate on new data",
                summary.seen_inputs,
                count(summary.inputs, data.data.form.noun())
            ));
        }
        summary.check_classes("data", ui);
        Ok(Self {
            summary,
            detection: Detection::default(),
            outcomes,
        })
    }

    /// Adds figures on how well `model` tells `unfamiliar` from the labelled data.
    pub fn detect(&mut self, model: &Model<'_>, unfamiliar: &Dataset) -> Result<()> {
        let unfamiliar = infer::run(model, unfamiliar)?;
        self.detection = Detection::new(&self.outcomes, &unfamiliar, &model.policy());
        Ok(())
    }

    /// All the figures, a row each.
    pub fn table(&self) -> TextTable {
        let mut table = self.summary.table();
        table.row("AURC", format_args!("{:.4}", self.summary.aurc));
        self.detection.extend(&mut table);
        table
    }
}
