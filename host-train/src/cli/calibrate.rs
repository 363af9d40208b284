//! `calibrate`.

use super::args::{self, ForceArgs, LimitArgs};
use super::beside::{self, Saved};
use super::columns::ColumnArgs;
use super::output;
use crate::dataset::Grouped;
use crate::evaluate::infer;
use crate::export;
use crate::fit::calibrate::PolicyFamily;
use crate::formats::outputs::{Reader, Values};
use crate::model::target::Target;
use crate::pipeline::Budget;
use crate::report::{ASSUMPTION, Calibration, Page, ReportNames, TrainingReport};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::{LogitScale, Model, Score, StrictLimits, tooling};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    override_usage = "host-train calibrate <MODEL> <DATA> --out <FILE> [OPTIONS]
       host-train calibrate --outputs <FILE> --labels <FILE> [OPTIONS]"
)]
pub struct Args {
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
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Rust,
    C,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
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

fn of_model(args: &Args, path: &Path, data: &Path, out: &Path, ui: &Ui) -> Result<()> {
    files::check_not_input(out, &[args.columns.files(), vec![data]].concat())?;
    OutputKind::Model.check(out, args.replace.force)?;
    let bytes = files::read_model(path)?;
    let model = Model::parse(&bytes)?;
    let data = infer::load_labelled(&model, data, &args.columns.columns(), ui)?;
    let change = (args.limits).recalibration(beside::target(&args.limits, path, &model, ui)?);
    let stored = beside::stored(path, &bytes, ui);
    let new = change.run(&bytes, Grouped::new(data), stored.as_ref(), ui)?;

    let new_model = &Model::parse(&new.model)?;
    let operators = |model| tooling::Description::of(model).operators();
    if !operators(new_model).is_subset(&operators(&model)) {
        ui.warn("these losses take about 4.5 KB more flash on a device; export the model again");
    }
    if new_model.format_version() > model.format_version() {
        ui.warn(format_args!(
            "the model now has format version {}; build the firmware with this release's library",
            new_model.format_version()
        ));
    }
    let training = Saved::beside(path).and_then(|saved| saved.training);
    let mut report = TrainingReport::recalibrated(&new, change.target, training, stored.as_ref())?;
    report.check(ui);
    let page = Page {
        model: new_model,
        report: &report,
        shown: &new.held_out,
        budget: Budget::default(),
    };
    let mut outputs = beside::renewed_reports(out, &page)?;
    outputs.push((out.into(), new.model.clone()));
    files::write_all(&outputs)?;
    for (path, _) in outputs {
        ui.say(format_args!("Wrote {}", path.display()));
    }
    match args.json {
        true => output::print_json(&report.calibration),
        false => print(&report.calibration),
    }
}

pub fn print(report: &Calibration) -> Result<()> {
    let mut table = report.table();
    report.limits.extend(&mut table);
    output::print(format_args!(
        "On the calibration data:\n{table}{ASSUMPTION}\n"
    ))
}

fn of_outputs(args: &Args, path: &Path, labels: &Path, ui: &Ui) -> Result<()> {
    let reader = Reader::open(path, Values::new(args.bare.logits, &args.bare.scale))?;
    let family = PolicyFamily {
        eu_loss: args.limits.eu_loss.unwrap_or_default(),
        au_loss: args.limits.au_loss.unwrap_or_default(),
        classes: reader.classes(),
        novelty: Score::INFINITY,
        strict: StrictLimits::NONE,
    };
    let (cases, groups) = crate::pipeline::outputs::cases(
        reader,
        &family,
        labels,
        args.columns.groups.as_deref(),
        ui,
    )?;
    let target = args.limits.target().unwrap_or_default();
    if args.columns.groups.is_none() && target.is_bound() {
        ui.say(
            "Taking every input as independent; if some share a recording or a subject, \
             pass --groups",
        );
    }

    let policy = match target {
        Target::Default => target.model_policy(&cases, &family)?,
        _ => target.policy(&cases, &family)?,
    };
    let classes = (0..family.classes).map(|class| class.to_string()).collect();
    let report = Calibration::new(
        &cases,
        policy,
        &ReportNames { classes, groups },
        Some(target),
    );
    report.check(ui);
    let note = report.note();
    match args.bare.format.unwrap_or(Format::Json) {
        Format::Json => output::print_json(&report),
        Format::Rust => output::print(export::policy::rust(&policy, &note)),
        Format::C => output::print(export::policy::c(&policy, &note)),
    }
}
