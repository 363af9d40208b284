//! `select`.

use super::args::up_to;
use super::columns::ColumnArgs;
use super::{labelling, verdicts};
use crate::evaluate::infer;
use crate::support::files;
use crate::support::ui::{Ui, count};
use anyhow::{Result, ensure};
use credal_nostd::Model;
use std::cmp::Reverse;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A .credal file
    model: PathBuf,
    /// Data in any form that `train` reads; it needs no labels
    data: PathBuf,
    /// Take only the so many most uncertain inputs
    #[arg(long, value_name = "N", value_parser = up_to(u32::MAX as usize))]
    top: Option<usize>,
    /// Also save each as a CSV file to label
    #[arg(long, value_name = "DIR", requires = "top")]
    out: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    ensure!(
        args.out.is_none() || model.image_size().is_none(),
        "--out saves rows and windows, not images; the output names those"
    );
    args.out.as_deref().map(files::check_folder).transpose()?;
    let data = infer::load(&model, &args.data, &args.columns.columns(), ui)?;
    let mut outcomes = infer::run(&model, &data)?;
    let inputs = outcomes.len();
    outcomes.retain(|outcome| outcome.trace.decision.scores.doubt().is_some());
    if outcomes.len() < inputs {
        ui.warn(format_args!(
            "left out {} of bad input, which no label would help",
            count(inputs - outcomes.len(), data.form.noun())
        ));
    }
    outcomes.sort_by_key(|outcome| Reverse(outcome.trace.decision.scores.doubt()));
    outcomes.truncate(args.top.unwrap_or(usize::MAX));

    if let Some(folder) = &args.out {
        for outcome in &outcomes {
            let recording = &data.recordings[outcome.place.recording];
            let format = labelling::format(
                &model,
                recording.label.as_deref().unwrap_or_default(),
                recording.group.as_deref(),
            );
            labelling::save(folder, &format, data.values(outcome.place, model.window()))?;
        }
        labelling::announce(outcomes.len(), folder, ui);
    }
    verdicts::print(
        &model,
        outcomes
            .iter()
            .map(|outcome| verdicts::Row::of(outcome, &data)),
    )
}
