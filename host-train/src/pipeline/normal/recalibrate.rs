//! `calibrate` for a model of normal running.

use super::{as_normal, limits};
use crate::dataset::Grouped;
use crate::fit::calibrate::HeldOut;
use crate::model::inputs;
use crate::model::notes::Notes;
use crate::pipeline::recalibrate::{self, NewLimits};
use crate::pipeline::stored::StoredModel;
use crate::report::{NormalPage, NormalReport};
use crate::support::ui::Ui;
use anyhow::{Result, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use std::path::Path;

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
    let data = Grouped::new(data.filter(|recording| data.length(recording) >= old.window()));
    let weights = stored.weights(ui);
    let change = asked.change(&stored, ui)?;
    let data = change.unseen(data, old, &Notes::of(&model)?, weights.as_ref(), ui)?;
    let report = limits::set(
        &mut model,
        HeldOut::score(old, data)?,
        asked.false_alarms,
        ui,
    )?;

    let file = model.to_bytes()?;
    let model = &Model::parse(&file)?;
    let page = NormalPage {
        model,
        report: &report,
    };
    recalibrate::write(out, &file, [report.to_json()?, page.render()], ui)?;
    Ok(report)
}
