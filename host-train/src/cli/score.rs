//! `score`.

use super::{args, output};
use crate::evaluate::score::{Group, Scorer};
use crate::formats::outputs::{OutputReader, Values};
use crate::formats::text::inert;
use crate::support::ui::Ui;
use anyhow::{Context, Result};
use credal_nostd::LogitScale;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A .npy of shape (inputs, members, classes), or a CSV of input,member,p0,p1,...
    file: PathBuf,
    /// The values are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// The values are int8 or int16 logits with this scale: one, or one for each member
    #[arg(long, value_name = "S", value_delimiter = ',', value_parser = args::scale)]
    scale: Vec<LogitScale>,
    /// The columns to print, separated by commas
    #[arg(long, value_name = "NAME", value_enum, value_delimiter = ',', default_values_t = Group::DEFAULT)]
    measures: Vec<Group>,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let reader = OutputReader::open(&args.file, Values::new(args.logits, &args.scale))?;
    let mut scorer = Scorer::new(&args.measures, reader.classes())
        .with_context(|| args.file.display().to_string())?;
    output::print_csv(|out| {
        let mut header = Some(vec!["input".to_owned()]);
        reader.for_each(ui, |input, set| {
            let mut row = vec![inert(input).into_owned()];
            scorer.columns(set, &mut |name, value| {
                header
                    .iter_mut()
                    .for_each(|header| header.push(name.to_string()));
                row.push(value.to_string());
            })?;
            Ok(header
                .take()
                .into_iter()
                .chain([row])
                .try_for_each(|record| out.write_record(record))?)
        })
    })
}
