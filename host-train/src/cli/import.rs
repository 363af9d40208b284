//! The flags of `import`.

use super::args::{ForceArgs, LimitArgs, up_to};
use super::columns::{ColumnArgs, positive};
use super::figures;
use crate::pipeline::Settings;
use crate::pipeline::folder::OutputFolder;
use crate::pipeline::import::Import;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::tooling::limits;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Int8 TensorFlow Lite files, one for each member
    #[arg(value_name = "FILE.tflite", required = true, num_args = 1..=limits::MEMBERS)]
    files: Vec<PathBuf>,
    /// Labelled data that the members were not trained on, in any form that `train` reads
    #[arg(long, value_name = "DATA")]
    data: PathBuf,
    /// The folder for model.credal and the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The label of each of the members' outputs, in order [default: 0, 1, 2... if the data's
    /// labels are those, and otherwise its labels, sorted]
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    classes: Option<Vec<String>>,
    /// The members take the data's values divided by this, such as 255 for pictures
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = positive)]
    divide: f32,
    /// Samples from one window to the next [default: half a window]
    #[arg(long, value_name = "N", value_parser = up_to(limits::HOP))]
    hop: Option<usize>,
    /// The same seed and data give the same model file
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
    #[command(flatten)]
    replace: ForceArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &ImportArgs, ui: &Ui) -> Result<()> {
    let out = OutputFolder::check(&args.out, args.replace.force)?;
    let import = Import::read(&args.files, args.classes.clone(), args.divide, ui)?;
    let settings = Settings {
        hop: args.hop,
        seed: args.seed,
        ..args.limits.settings()
    };
    let report = import.run(&args.data, args.columns.columns(), &settings, &out, ui)?;
    figures::print_trained(&report, &out, ui)
}
