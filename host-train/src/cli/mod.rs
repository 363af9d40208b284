//! The command line. Results go to standard output, and everything else to standard error.

mod args;
mod calibrate;
mod columns;
mod demo;
mod emulate;
mod enrol;
mod evaluate;
mod export;
mod figures;
mod import;
mod inspect;
mod output;
mod paper;
mod port;
mod prebuild;
mod predict;
mod pull;
mod record;
mod score;
mod select;
mod train;
mod value_names;
mod verdicts;
mod verify;

pub use paper::SourceArgs;

use crate::support::ui::Ui;
use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Trains int8 ensembles that say "I don't know", and proves that a microcontroller runs them
/// exactly. Without a command, it runs the demo.
#[derive(Parser)]
#[command(name = "host-train", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Do the whole job on the built-in smartwatch data
    Demo(demo::DemoArgs),
    /// Train, quantise and calibrate a model on logs, tables or images
    Train(Box<train::TrainArgs>),
    /// Make a model of TensorFlow Lite networks, and calibrate it
    Import(import::ImportArgs),
    /// Set new limits for a model, or for any ensemble's outputs, without training
    Calibrate(calibrate::CalibrateArgs),
    /// Teach a model, or a board, its wearer or machine, or a new class
    Enrol(enrol::EnrolArgs),
    /// Print the measures of any ensemble's outputs, as CSV
    Score(score::ScoreArgs),
    /// Print the verdict on each window, row or event, as CSV
    Predict(predict::PredictArgs),
    /// Measure a model on labelled data
    Evaluate(evaluate::EvaluateArgs),
    /// Describe a model file, or show what `train` would read from some data
    Inspect(inspect::InspectArgs),
    /// Write a model as source code for firmware, or as TensorFlow Lite for an accelerator
    Export(export::ExportArgs),
    /// Check that a board, real or emulated, computes exactly what the host does
    Verify(verify::Args),
    /// Record a board's sensor as a labelled log
    Record(record::RecordArgs),
    /// Fetch a board's counts, and the windows that it was least sure of
    Pull(pull::PullArgs),
    /// Draw the inputs that are worth a label, as CSV
    Select(select::SelectArgs),
    /// Boot a firmware program under QEMU and print its log
    Emulate(emulate::EmulateArgs),
    /// Reproduce an experiment of the papers, as CSV and SVG
    #[command(subcommand)]
    Paper(paper::PaperCommand),
    /// Build all that needs Rust into ../share, for a package
    #[command(hide = true)]
    Prebuild,
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    let ui = &Ui::terminal();
    let result = match Cli::parse()
        .command
        .unwrap_or(Command::Demo(demo::DemoArgs::default()))
    {
        Command::Demo(args) => demo::run(&args, ui),
        Command::Train(args) => train::run(&args, ui),
        Command::Import(args) => import::run(&args, ui),
        Command::Calibrate(args) => calibrate::run(&args, ui),
        Command::Enrol(args) => enrol::run(&args, ui),
        Command::Score(args) => score::run(&args, ui),
        Command::Predict(args) => predict::run(&args, ui),
        Command::Evaluate(args) => evaluate::run(&args, ui),
        Command::Inspect(args) => inspect::run(&args, ui),
        Command::Export(args) => export::run(&args, ui),
        Command::Verify(args) => verify::run(&args, ui),
        Command::Record(args) => record::run(&args, ui),
        Command::Pull(args) => pull::run(&args, ui),
        Command::Select(args) => select::run(&args, ui),
        Command::Emulate(args) => emulate::run(&args, ui),
        Command::Paper(command) => paper::run(&command, ui),
        Command::Prebuild => prebuild::run(ui),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            ui.say(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
