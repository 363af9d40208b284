//! The flags of `inspect`.

use super::columns::{ColumnArgs, FormArgs};
use super::output;
use crate::pipeline::train::TrainingFiles;
use crate::pipeline::{Settings, survey};
use crate::report::{Facts, TextTable};
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct InspectArgs {
    /// A .credal file, or data in any form that `train` reads
    #[arg(value_name = "MODEL|DATA")]
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &InspectArgs, ui: &Ui) -> Result<()> {
    if !files::is_model(&args.path) {
        return of_data(args, ui);
    }
    let facts = Facts::new(&Model::parse(&files::read_model(&args.path)?)?)?;
    match args.json {
        true => output::print_json(&facts),
        false => output::print(facts.table()),
    }
}

fn of_data(args: &InspectArgs, ui: &Ui) -> Result<()> {
    let files = TrainingFiles {
        data: args.path.clone(),
        test: None,
        test_labels: None,
        columns: args.form.columns(&args.columns),
        layout: args.form.expected(),
    };
    let settings = Settings {
        window: args.form.window,
        ..Settings::default()
    };
    // The warnings are listed below, as the problems.
    let survey = survey::run(&files, &settings, &ui.holding_warnings())?;
    if args.json {
        return output::print_json(&survey);
    }
    output::print(format_args!(
        "Data to learn from\n{}",
        survey.training.table()
    ))?;
    if let Some(test) = &survey.test {
        output::print(format_args!("Data to test on\n{}", test.table()))?;
    }
    let mut problems = TextTable::default();
    for (number, problem) in (1..).zip(&survey.problems) {
        problems.row(number, problem);
    }
    match survey.problems.is_empty() {
        true => output::print("No problems\n"),
        false => output::print(format_args!("Problems\n{problems}")),
    }
}
