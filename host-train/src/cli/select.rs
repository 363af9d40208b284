//! The `select` command.

use super::args::up_to;
use super::columns::ColumnArgs;
use super::verdicts;
use crate::evaluate::labelling;
use crate::model::inputs;
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::{Result, ensure};
use credal_nostd::Model;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct SelectArgs {
    /// A .credal file
    model: PathBuf,
    /// Data in any form that `train` reads; it needs no labels
    data: PathBuf,
    /// Take only the first so many inputs that are drawn
    #[arg(long, value_name = "N", value_parser = up_to(u32::MAX as usize))]
    top: Option<usize>,
    /// Also save each as a CSV file to label
    #[arg(long, value_name = "DIR", requires = "top")]
    out: Option<PathBuf>,
    /// The same seed and data give the same draw
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &SelectArgs, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    ensure!(
        args.out.is_none() || model.image_size().is_none(),
        "--out saves rows and windows, not images; the output names those"
    );
    args.out.as_deref().map(files::check_folder).transpose()?;
    let mut data = inputs::load(&model, &args.data, &args.columns.columns(), ui)?;
    // A window that shows an event spans several labels, and so has none.
    if model.background().is_some() {
        data = data.with_streams_joined();
        data.recordings
            .iter_mut()
            .for_each(|stream| stream.label = None);
    }
    let top = args.top.unwrap_or(usize::MAX);
    let outcomes = labelling::drawn(&model, &data, top, args.seed, ui)?;
    if let Some(folder) = &args.out {
        labelling::save_all(folder, &model, &data, &outcomes)?;
        verdicts::announce_saved(outcomes.len(), folder, ui);
    }
    verdicts::print(
        &model,
        verdicts::Header::Wanted,
        outcomes
            .iter()
            .map(|outcome| verdicts::VerdictRow::of(outcome, &data, model.window())),
    )
}
