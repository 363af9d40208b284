//! `calibrate` for a model of normal running.

use super::{as_normal, limits};
use crate::evaluate::infer;
use crate::fit::calibrate::HeldOut;
use crate::fit::calibrate::target::Target;
use crate::model::inputs;
use crate::model::notes::Notes;
use crate::pipeline::recalibrate::{self, NewLimits};
use crate::pipeline::steps::split;
use crate::pipeline::stored::StoredModel;
use crate::report::{Alarms, NormalPage, NormalReport};
use crate::support::ui::{Ui, percent};
use anyhow::{Result, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use std::path::Path;

/// Data of which the model flags more than this share is a fault, or a state that it has not learnt.
const MOST_UNFAMILIAR: f64 = 0.5;

/// Sets new limits for the model at `path` on other normal running, and writes it to `out`.
pub fn recalibrate(
    path: &Path,
    asked: &NewLimits<'_>,
    out: &Path,
    ui: &Ui,
) -> Result<NormalReport> {
    ensure!(
        asked.target.is_none() && asked.eu_loss.is_none() && asked.au_loss.is_none(),
        "a model of normal running has no members, so its only limit is --false-alarms"
    );
    let stored = StoredModel::read(path)?;
    let old = &Model::parse(&stored.bytes)?;
    let mut model = OwnedModel::of(old)?;
    let data = as_normal(inputs::load(old, asked.data, &asked.columns, ui)?, ui);
    let data = data.filter(|recording| data.length(recording) >= old.window());
    let data = split::grouped(data, infer::windowing(old), Target::Default, ui);
    let weights = stored.weights(ui);
    let change = asked.change(&stored, ui)?;
    let data = change.unseen(data, old, &Notes::of(&model)?, weights.as_ref(), ui)?;
    let scored = HeldOut::score(old, data)?;
    let verdicts = Alarms::new(old, &scored)?.verdicts;
    let unfamiliar = verdicts["unfamiliar"] as f64 / scored.cases.len() as f64;
    ensure!(
        unfamiliar <= MOST_UNFAMILIAR,
        "the model calls {} of this data unfamiliar, and a limit that passed it would pass faults too; \
         if it is normal running, add it to the data of `train --normal`",
        percent(unfamiliar)
    );
    let examples = &scored.data.data.longest_recording();
    let report = limits::set(&mut model, scored, asked.false_alarms, ui)?;
    ui.say(format_args!(
        "The limit on novelty goes from {} to {}",
        old.policy().novelty,
        model.policy.novelty
    ));

    let file = model.to_bytes()?;
    let model = &Model::parse(&file)?;
    let page = NormalPage {
        model,
        report: &report,
        examples,
    };
    recalibrate::write(out, &file, [report.to_json()?, page.render()], ui)?;
    Ok(report)
}
