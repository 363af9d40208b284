//! The `pull` command.

use super::port::LineArgs;
use super::verdicts;
use crate::device::field;
use crate::device::pull::Pulled;
use crate::evaluate::infer;
use crate::report::TextTable;
use crate::support::files;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::{Model, Reason, Verdict};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct PullArgs {
    /// The .credal file that the device runs
    model: PathBuf,
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long)]
    port: String,
    /// The folder for a CSV file of each window
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The wearer, machine or session, for the group column [default: field, if the model's logs had one]
    #[arg(long, value_name = "TEXT")]
    group: Option<String>,
    /// Free the device's store of the windows, once they are saved
    #[arg(long)]
    clear: bool,
    #[command(flatten)]
    line: LineArgs,
}

pub fn run(args: &PullArgs, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    files::check_folder(&args.out)?;
    args.line.with(&args.port, ui, |port| {
        let pulled = Pulled::fetch(port, &model, &args.model, args.group.as_deref())?;
        ui.say(format_args!(
            "Since the device started:\n{}",
            table(&pulled, &model)
        ));
        let names = pulled.save(&model, &args.out)?;
        verdicts::announce_saved(names.len(), &args.out, ui);
        let mut rows = Vec::new();
        for (source, kept) in names.into_iter().zip(&pulled.windows) {
            // The link lacks a kept window's most unusual feature, and in format version 1 its mean's AU.
            let values = Vec::from_iter(kept.values.iter().map(|&value| f32::from(value)));
            let on_host = infer::window(&model, &values)?;
            let mut decision = kept.decision;
            if model.format_version() == 1 {
                decision.scores.aleatoric_of_mean = on_host.decision.scores.aleatoric_of_mean;
            }
            rows.push(verdicts::VerdictRow {
                source,
                index: 0,
                label: None,
                decision,
                most_unusual_feature: on_host.most_unusual_feature,
            });
        }
        verdicts::print(&model, verdicts::Header::Wanted, rows)?;
        match args.clear {
            true => field::forget(port, &pulled.windows),
            false => Ok(()),
        }
    })
}

fn table(pulled: &Pulled, model: &Model<'_>) -> TextTable {
    let tally = pulled.tally;
    let mut table = TextTable::default();
    table.row("accepted", tally.accepted);
    for (reason, windows) in Reason::ALL.iter().zip(tally.abstained) {
        table.row(format!("abstained: {reason}"), windows);
    }
    table.row("sensor faults", tally.faults);
    let Some(status) = &pulled.status else {
        return table;
    };
    table.row("drift", if status.drift { "raised" } else { "not raised" });
    if model.background().is_some() {
        table
            .row("events accepted", status.events_accepted)
            .row("events abstained on", status.events_abstained);
    }
    let labels = Vec::from_iter(model.labels());
    for event in &status.events {
        let verdict = match event.verdict {
            Verdict::Accept { class } => format!("{:?}", verdicts::class_name(&labels, class)),
            other => other.name().into(),
        };
        table.row(
            format_args!("event at samples {} to {}", event.start, event.end),
            verdict,
        );
    }
    if status.enrolled.prototypes > 0 {
        let prototypes = count(status.enrolled.prototypes.into(), "prototype");
        table.row(
            "enrolled",
            format_args!("{prototypes}, so the model's figures and bounds do not apply"),
        );
    }
    table
}
