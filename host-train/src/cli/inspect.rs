//! The flags of `inspect`.

use super::output;
use crate::report::Facts;
use crate::support::files;
use anyhow::Result;
use credal_nostd::Model;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct InspectArgs {
    /// A .credal file
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &InspectArgs) -> Result<()> {
    let facts = Facts::new(&Model::parse(&files::read_model(&args.model)?)?)?;
    match args.json {
        true => output::print_json(&facts),
        false => output::print(facts.table()),
    }
}
