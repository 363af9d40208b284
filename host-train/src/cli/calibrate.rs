//! The flags of `calibrate`.

use super::args::{self, ForceArgs, LimitArgs};
use super::columns::ColumnArgs;
use super::{figures, output};
use crate::export;
use crate::formats::outputs::{OutputReader, Values};
use crate::pipeline::{normal, outputs, recalibrate};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::{LogitScale, Model};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    override_usage = "host-train calibrate <MODEL> <DATA> --out <FILE> [OPTIONS]
       host-train calibrate --outputs <FILE> --labels <FILE> [OPTIONS]"
)]
pub struct CalibrateArgs {
    /// A .credal file
    #[arg(required_unless_present = "outputs", requires_all = ["data", "out"])]
    model: Option<PathBuf>,
    /// Labelled data that the model was not trained on, in any form that `train` reads
    data: Option<PathBuf>,
    /// The model file to write; it may be MODEL
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON, as --outputs does by default
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    replace: ForceArgs,
    #[command(flatten)]
    bare: BareArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Any ensemble's outputs")]
#[group(conflicts_with_all = ["model", "out", "false_alarms", "label", "label_from", "group", "ignore", "decimal", "encoding", "time", "time_unit", "rate"])]
struct BareArgs {
    /// A .npy of shape (inputs, members, classes), or a CSV of input,member,p0,p1,...;
    /// --labels then holds class indices, from 0
    #[arg(long, value_name = "FILE", requires = "labels")]
    outputs: Option<PathBuf>,
    /// The outputs are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// The outputs are int8 or int16 logits with this scale: one, or one for each member
    #[arg(long, value_name = "S", value_delimiter = ',', value_parser = args::scale)]
    scale: Vec<LogitScale>,
    /// How to print the policy [default: json]
    #[arg(long)]
    format: Option<PolicyFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PolicyFormat {
    Json,
    Rust,
    C,
}

pub fn run(args: &CalibrateArgs, ui: &Ui) -> Result<()> {
    match (
        &args.model,
        &args.data,
        &args.out,
        &args.bare.outputs,
        &args.columns.labels,
    ) {
        (Some(model), Some(data), Some(out), ..) => of_model(args, model, data, out, ui),
        (.., Some(outputs), Some(labels)) => of_outputs(args, outputs, labels, ui),
        _ => unreachable!("clap requires one of the two forms"),
    }
}

fn of_model(args: &CalibrateArgs, path: &Path, data: &Path, out: &Path, ui: &Ui) -> Result<()> {
    files::check_not_input(out, &[args.columns.files(), vec![data]].concat())?;
    OutputKind::Model.check(out, args.replace.force)?;
    let limits = args.limits.new_limits(data, args.columns.columns());
    if Model::parse(&files::read_model(path)?)?.members() == 0 {
        let report = normal::recalibrate(path, &limits, out, ui)?;
        return match args.json {
            true => output::print_json(&report.calibration),
            false => figures::print_normal(&report),
        };
    }
    let report = recalibrate::run(path, &limits, out, ui)?;
    match args.json {
        true => output::print_json(&report),
        false => figures::print_calibration(&report),
    }
}

fn of_outputs(args: &CalibrateArgs, path: &Path, labels: &Path, ui: &Ui) -> Result<()> {
    let reader = OutputReader::open(path, Values::new(args.bare.logits, &args.bare.scale))?;
    let settings = args.limits.settings();
    let losses = [settings.eu_loss, settings.au_loss];
    let groups = args.columns.groups.as_deref();
    let (policy, report) = outputs::run(reader, labels, groups, settings.target, losses, ui)?;
    let note = report.note();
    match args.bare.format.unwrap_or(PolicyFormat::Json) {
        PolicyFormat::Json => output::print_json(&report),
        PolicyFormat::Rust => output::print(export::policy::rust(&policy, &note)),
        PolicyFormat::C => output::print(export::policy::c(&policy, &note)),
    }
}
