//! `export`.

use super::args::{ForceArgs, LimitArgs};
use super::columns::ColumnArgs;
use super::{beside, calibrate};
use crate::dataset::{Dataset, Grouped};
use crate::evaluate::infer;
use crate::export;
use crate::model::notes::Notes;
use crate::report::{Calibration, ReportNames};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::{Ui, percent};
use crate::tflite::Export;
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::{self, Description, GuardInput};
use std::path::{Path, PathBuf};

/// The longest that an Ethos-U55 takes in every layer.
const ETHOS_STRIDE: usize = 3;
/// Narrower logits alone change far fewer best guesses than this.
const MANY_CHANGED: f64 = 0.05;

#[derive(clap::Args)]
#[command(mut_group("LimitArgs", |flags| flags.requires("data")))]
#[command(mut_group("ColumnArgs", |flags| flags.requires("data")))]
pub struct Args {
    /// A .credal file
    model: PathBuf,
    /// What to write
    #[arg(long)]
    format: Format,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The files' name, and in C the start of every symbol
    #[arg(long, default_value = "model", value_parser = identifier)]
    name: String,
    /// For tflite: labelled data that the model was not trained on, to set the graph's limits
    #[arg(long, value_name = "DATA")]
    data: Option<PathBuf>,
    #[command(flatten)]
    replace: ForceArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// model.rs, with the model's bytes, labels and sizes
    Rust,
    /// model.h and model.c, with the same for the C API
    C,
    /// model.tflite with all the members, model-seam.credal with the rest, and model-twin.credal
    /// to predict and verify with
    Tflite,
}

impl Format {
    /// How each of its files' names ends, and what the file is.
    fn outputs(self) -> &'static [(&'static str, OutputKind<'static>)] {
        match self {
            Self::Rust => &[(".rs", OutputKind::Source)],
            Self::C => &[(".h", OutputKind::Source), (".c", OutputKind::Source)],
            Self::Tflite => &[
                (".tflite", OutputKind::Graph),
                ("-twin.credal", OutputKind::Model),
                ("-seam.credal", OutputKind::Model),
            ],
        }
    }
}

fn identifier(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match is_plain
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.to_lowercase().starts_with("credal")
    {
        true => Ok(text.into()),
        false => Err(
            "give a letter and then letters, digits or _; names that start with credal are the library's",
        ),
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    ensure!(
        args.data.is_some() || !Notes::of(&model)?.unmet,
        "{}: its target was not met, so it has no limits on uncertainty; set some with `calibrate` first",
        args.model.display()
    );
    files::check_folder(&args.out)?;
    let path = |end: &str| args.out.join(format!("{}{end}", args.name));
    for (end, output) in args.format.outputs() {
        files::check_not_input(&path(end), &[&args.model])?;
        output.check(&path(end), args.replace.force)?;
    }
    let file = |end: &str, bytes: Vec<u8>| (path(end), bytes);
    let mut report = None;
    let outputs = match (args.format, &args.data) {
        (Format::Rust, None) => vec![file(".rs", export::rust::source(&model, &bytes).into())],
        (Format::C, None) => {
            export::name::check_for_c(&args.name, model.image_size().is_some())?;
            vec![
                file(".h", export::c::header(&model, &args.name).into()),
                file(".c", export::c::source(&model, &bytes, &args.name).into()),
            ]
        }
        (Format::Tflite, Some(data)) => {
            let (export, calibration) = calibrated(args, &bytes, data, ui)?;
            report = Some(calibration);
            let seam = tooling::without_networks(&export.twin, export.logit_scale)?;
            vec![
                file(".tflite", export.graph),
                file("-twin.credal", export.twin),
                file("-seam.credal", seam),
            ]
        }
        (Format::Tflite, None) => bail!(
            "--format tflite needs --data, labelled and new to the model: the graph's int8 logits \
             need limits of their own"
        ),
        (_, Some(_)) => bail!("--data is for --format tflite; `calibrate` sets a model's limits"),
    };
    files::write_all(&outputs)?;
    for (path, _) in outputs {
        ui.say(format_args!("Wrote {}", path.display()));
    }
    report.as_ref().map_or(Ok(()), calibrate::print)
}

/// The export of the model `bytes`, whose twin has limits from its own integers on `data`.
fn calibrated(args: &Args, bytes: &[u8], data: &Path, ui: &Ui) -> Result<(Export, Calibration)> {
    let model = Model::parse(bytes)?;
    let data = infer::load_labelled(&model, data, &args.columns.columns(), ui)?;
    let mut export = Export::of(bytes).with_context(|| args.model.display().to_string())?;
    if export.stride > ETHOS_STRIDE {
        ui.warn(format_args!(
            "a layer has a stride of {}; above {ETHOS_STRIDE}, Vela may leave it to the CPU or fail",
            export.stride
        ));
    }
    compare(&model, &Model::parse(&export.twin)?, &data, ui)?;
    let target = beside::target(&args.limits, &args.model, &model, ui)?;
    let mut change = args.limits.recalibration(target);
    // A guard on the features sees nothing of the graph, so its limit holds.
    if Description::of(&model).guard_input != GuardInput::Features {
        let rate = *change
            .false_alarms
            .insert(args.limits.settings().false_alarms);
        ui.say(format_args!(
            "The guard looks into the graph, so its limit is set anew, for --false-alarms {rate}"
        ));
    }
    ui.say("Setting new limits on the graph's own integers; no earlier bound or certificate carries over");
    let stored = beside::stored(&args.model, bytes, ui);
    let new = change.run(&export.twin, Grouped::new(data), stored.as_ref(), ui)?;
    let (policy, names) = (
        Model::parse(&new.model)?.policy(),
        ReportNames::of(&model, &new.held_out.data),
    );
    let report = Calibration::new(&new.held_out.cases, policy, &names, Some(target));
    export.twin = new.model;
    report.check(ui);
    Ok((export, report))
}

fn compare(model: &Model<'_>, twin: &Model<'_>, data: &Dataset, ui: &Ui) -> Result<()> {
    let (before, after) = (infer::run(model, data)?, infer::run(twin, data)?);
    let class = |outcome: &infer::Outcome| outcome.trace.decision.scores.class;
    let changed = before
        .iter()
        .zip(&after)
        .filter(|(a, b)| class(a) != class(b));
    let share = changed.count() as f64 / before.len() as f64;
    let message = format!(
        "graph's best guess differs from the model's on {} of the data",
        percent(share)
    );
    match share > MANY_CHANGED {
        true => ui.warn(format_args!(
            "the {message}; if it was imported, give its members like input ranges"
        )),
        false => ui.say(format_args!("The {message}")),
    }
    Ok(())
}
