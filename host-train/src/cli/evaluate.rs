//! `evaluate`.

use super::columns::ColumnArgs;
use super::{beside, output};
use crate::dataset::{Grouped, Resolution, Seen};
use crate::evaluate::infer;
use crate::formats::Columns;
use crate::model::notes::Notes;
use crate::report::{Detection, Summary};
use crate::support::files;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::Model;
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A .credal file
    model: PathBuf,
    /// Labelled data in any form that `train` reads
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

#[derive(Serialize)]
struct Evaluation {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    detection: Detection,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    let columns = args.columns.columns();
    let data = Grouped::new(infer::load_labelled(&model, &args.data, &columns, ui)?);
    let outcomes = infer::run(&model, &data.data)?;
    let mut summary = Summary::of(&model, &data, &outcomes);
    if let Some(stored) = beside::stored(&args.model, &bytes, ui) {
        summary = summary.knowing(&stored.seen, &model, &data, &outcomes);
    } else if Seen::is_sketched(&Notes::of(&model)?.seen, &data.data, Resolution::of(&model)) {
        // The sketch does not tell which inputs, so all count as seen.
        summary = summary.with_seen(outcomes.len());
    }
    if summary.seen_inputs > 0 {
        ui.warn(format_args!(
            "the model has learnt from as many as {} of these {}, so the figures are optimistic and bound \
             nothing; evaluate on new data",
            summary.seen_inputs,
            count(summary.inputs, data.data.form.noun())
        ));
    }
    summary.check_classes("data", ui);

    let mut detection = Detection::default();
    if let Some(path) = &args.unfamiliar {
        // It needs neither labels nor groups.
        let columns = Columns {
            reading: columns.reading,
            rate: columns.rate,
            ..Columns::default()
        };
        let unfamiliar = infer::run(&model, &infer::load(&model, path, &columns, ui)?)?;
        detection = Detection::new(&outcomes, &unfamiliar, &model.policy());
    }
    if args.json {
        return output::print_json(&Evaluation { summary, detection });
    }
    let mut table = summary.table();
    table.row("AURC", format_args!("{:.4}", summary.aurc));
    detection.extend(&mut table);
    output::print(table)
}
