//! The `score` command.

use super::{args, output};
use crate::evaluate::score::{ColumnScorer, MeasureGroup};
use crate::formats::outputs::{OutputReader, Values};
use crate::support::ui::Ui;
use anyhow::{Context, Result};
use credal_nostd::LogitScale;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ScoreArgs {
    /// A .npy of shape (inputs, members, classes), or a CSV of input,member,p0,p1,...
    file: PathBuf,
    /// The values are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// The values are int8 or int16 logits with this scale: one, or one for each member
    #[arg(long, value_name = "S", value_delimiter = ',', value_parser = args::scale)]
    scale: Vec<LogitScale>,
    /// The columns to print, separated by commas
    #[arg(long, value_name = "NAME", value_enum, value_delimiter = ',', default_values_t = MeasureGroup::DEFAULT)]
    measures: Vec<MeasureGroup>,
}

pub fn run(args: &ScoreArgs, ui: &Ui) -> Result<()> {
    let reader = OutputReader::open(&args.file, Values::new(args.logits, &args.scale))?;
    let mut scorer = ColumnScorer::new(&args.measures, reader.classes())
        .with_context(|| args.file.display().to_string())?;
    output::print_csv(|out| scorer.write_csv(reader, out, ui))
}
