//! The `evaluate` command.

use super::columns::ColumnArgs;
use super::output;
use crate::dataset::{Grouped, ReadOptions};
use crate::formats::Columns;
use crate::model::inputs;
use crate::model::weights::WeightsFile;
use crate::report::Evaluation;
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct EvaluateArgs {
    /// A .credal file
    model: PathBuf,
    /// Labelled data in any form that `train` reads; a model of normal running needs no labels
    data: PathBuf,
    /// Data of a kind that the model has not seen, to measure how well it is detected
    #[arg(long, value_name = "DATA")]
    unfamiliar: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &EvaluateArgs, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    let columns = args.columns.columns();
    let data = Grouped::new(match model.members() {
        0 => inputs::load(&model, &args.data, &columns, ui)?,
        _ => inputs::load_labelled(&model, &args.data, &columns, ui)?,
    });
    let stored = WeightsFile::if_beside(&args.model, &bytes, ui);
    let seen = stored.as_ref().map(|stored| &stored.seen);
    let mut evaluation = Evaluation::new(&model, &data, seen, ui)?;
    if let Some(path) = &args.unfamiliar {
        // Unfamiliar data needs neither labels nor groups.
        let columns = Columns {
            reading: ReadOptions {
                files: Vec::new(),
                names: None,
                ..columns.reading
            },
            rate: columns.rate,
            axes: columns.axes,
            ..Columns::default()
        };
        evaluation.detect(&model, &inputs::load(&model, path, &columns, ui)?)?;
    }
    match args.json {
        true => output::print_json(&evaluation),
        false => output::print(evaluation.table()),
    }
}
