//! The results of `evaluate`: a finished model's figures on new data.

use super::{Alarms, Detection, Summary, TextTable, summary};
use crate::dataset::{Dataset, Grouped, Resolution, Seen};
use crate::evaluate::infer::{self, Outcome};
use crate::fit::calibrate::HeldOut;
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
    figures: Figures,
    #[serde(flatten)]
    detection: Detection,
    #[serde(skip)]
    outcomes: Vec<Outcome>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Figures {
    OfClassifier(Summary),
    OfNormalRunning(Alarms),
}

impl Evaluation {
    /// Measures `model` on `data`, and warns if it has learnt from that. `seen` is from the weights
    /// file; without it, the sketch in the model's notes is used.
    pub fn new(model: &Model<'_>, data: &Grouped, seen: Option<&Seen>, ui: &Ui) -> Result<Self> {
        let outcomes = infer::run_labelled(model, &data.data)?;
        let sketch = Notes::of(&OwnedModel::of(model)?)?.seen;
        let seen_inputs = match seen {
            Some(seen) => summary::seen_inputs(seen, model, data, &outcomes),
            // The sketch does not tell which inputs, so all count as seen.
            None if Seen::is_sketched(&sketch, &data.data, Resolution::of(model)) => outcomes.len(),
            None => 0,
        };
        if seen_inputs > 0 {
            ui.warn(format_args!(
                "the model has learnt from as many as {seen_inputs} of these {}, so the figures are optimistic \
                 and bound nothing; evaluate on new data",
                count(outcomes.len(), data.data.form.noun())
            ));
        }
        let figures = if model.members() == 0 {
            Figures::OfNormalRunning(Alarms::new(
                model,
                &HeldOut::of(model, data.clone(), &outcomes),
            )?)
        } else {
            let summary = Summary::of(model, data, &outcomes).with_seen(seen_inputs);
            summary.check_classes("data", ui);
            Figures::OfClassifier(summary)
        };
        Ok(Self {
            figures,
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
        let mut table = match &self.figures {
            Figures::OfClassifier(summary) => {
                let mut table = summary.table();
                table.row("AURC", format_args!("{:.4}", summary.aurc));
                table
            }
            Figures::OfNormalRunning(alarms) => alarms.table("alarm"),
        };
        self.detection.extend(&mut table);
        table
    }
}
