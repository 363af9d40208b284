//! `predict`.

use super::args::ColumnArgs;
use super::output;
use crate::infer::{self, Outcome, RealLogits};
use crate::ui::Ui;
use crate::{files, outputs};
use anyhow::Result;
use credal_nostd::Model;
use std::path::PathBuf;

const HEADER: [&str; 8] = [
    "source", "index", "label", "class", "verdict", "eu", "au_upper", "novelty",
];

#[derive(clap::Args)]
pub struct Args {
    /// A .credal file
    model: PathBuf,
    /// Data in any form that `train` reads
    data: PathBuf,
    /// Also save the logits, as float32 of shape (inputs, members, classes)
    #[arg(long, value_name = "FILE.npy")]
    logits_out: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    let data = infer::load(&model, &args.data, &args.columns.columns(), ui)?;
    let outcomes = infer::run(&model, &data)?;
    if let Some(path) = &args.logits_out {
        files::check_not_input(
            path,
            &[args.columns.files(), vec![&args.model, &args.data]].concat(),
        )?;
        files::write_all(&[(path.clone(), logits_npy(&model, &outcomes)?)])?;
    }

    let labels = Vec::from_iter(model.labels());
    output::print_csv(|out| {
        out.write_record(HEADER)?;
        for Outcome { place, trace } in &outcomes {
            let (recording, scores) = (&data.recordings[place.recording], trace.decision.scores);
            out.write_record([
                &*recording.source,
                &recording.row(place.start).to_string(),
                recording.label.as_deref().unwrap_or_default(),
                labels[scores.class],
                trace.decision.verdict.name(),
                &scores.epistemic.to_string(),
                &scores.aleatoric.to_string(),
                &scores.novelty.to_string(),
            ])?;
        }
        Ok(())
    })
}

fn logits_npy(model: &Model<'_>, outcomes: &[Outcome]) -> Result<Vec<u8>> {
    let real = RealLogits::new(model);
    let logits = outcomes
        .iter()
        .flat_map(|outcome| real.of(&outcome.trace))
        .flatten();
    let shape = [outcomes.len(), model.members(), model.classes()];
    outputs::npy(shape, logits.map(|logit| logit as f32))
}
