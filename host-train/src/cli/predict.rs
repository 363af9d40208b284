//! The `predict` command.

use super::args::ForceArgs;
use super::columns::ColumnArgs;
use super::verdicts::{self, Header, VerdictRow};
use crate::evaluate::{events, infer, logits};
use crate::model::inputs;
use crate::model::notes::Notes;
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::{Result, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct PredictArgs {
    /// A .credal file
    model: PathBuf,
    /// Data in any form that `train` reads
    data: PathBuf,
    /// Also save the logits, as float32 of shape (inputs, members, classes)
    #[arg(long, value_name = "FILE.npy")]
    logits_out: Option<PathBuf>,
    /// Print each accepted event in place of the windows, for a model that has a background
    #[arg(long)]
    events: bool,
    /// Also print the events that are abstained on, with a column for the verdict
    #[arg(long, requires = "events")]
    abstained: bool,
    #[command(flatten)]
    replace: ForceArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &PredictArgs, ui: &Ui) -> Result<()> {
    if let Some(path) = &args.logits_out {
        let inputs = [args.columns.files(), vec![&args.model, &args.data]].concat();
        files::check_not_input(path, &inputs)?;
        OutputKind::Logits.check(path, args.replace.force)?;
    }
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    ensure!(
        args.logits_out.is_none() || model.members() > 0,
        "a model of normal running has no logits for --logits-out"
    );
    ensure!(
        !args.events || model.background().is_some(),
        "the model has no events; train it with --background, and the label of all that is no event"
    );
    Notes::of(&OwnedModel::of(&model)?)?.warn_if_enrolled(ui);
    let mut logits = Vec::new();
    let mut header = Header::Wanted;
    inputs::for_each_part(&model, &args.data, &args.columns.columns(), ui, |data| {
        let outcomes = infer::run(&model, data)?;
        if args.logits_out.is_some() {
            logits.extend(logits::real(&model, &outcomes));
        }
        let header = std::mem::replace(&mut header, Header::Printed);
        if args.events {
            let detections = events::detect(&model, data, &outcomes)?;
            return verdicts::print_events(&model, header, data, &detections, args.abstained);
        }
        let rows = (outcomes.iter()).map(|outcome| VerdictRow::of(outcome, data, model.window()));
        verdicts::print(&model, header, rows)
    })?;
    match &args.logits_out {
        Some(path) => files::write_all(&[(path.clone(), logits::npy(&model, &logits)?)]),
        None => Ok(()),
    }
}
