//! `pull`.

use super::port::LineArgs;
use super::{labelling, verdicts};
use crate::device::field::{self, RemoteSensor};
use crate::report::Table;
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::{Result, ensure};
use credal_nostd::link::Tally;
use credal_nostd::{Model, Reason};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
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

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    files::check_folder(&args.out)?;
    args.line.with(&args.port, ui, |port| {
        let theirs = port
            .checksum()
            .map_or("no model".into(), |sum| format!("the model {sum:08x}"));
        ensure!(
            port.checksum() == Some(model.checksum()),
            "the device holds {theirs}, and {} is {:08x}",
            args.model.display(),
            model.checksum()
        );
        let mut format = labelling::format(&model, "", args.group.as_deref());
        format.period_us = format
            .period_us
            .and(Some(RemoteSensor::of(port)?.period_us.into()));
        let (tally, windows) = field::pull(port)?;
        ui.say(format_args!("Since the device started:\n{}", table(&tally)));

        let mut rows = Vec::new();
        for kept in &windows {
            let fits = kept.values.len() == model.window() * model.channels()
                && kept.decision.scores.class < model.classes();
            ensure!(fits, "the device sent a window that is not of this model");
            let source = labelling::save(&args.out, &format, &kept.values)?;
            rows.push(verdicts::Row {
                source,
                index: 0,
                label: None,
                decision: kept.decision,
            });
        }
        labelling::announce(rows.len(), &args.out, ui);
        verdicts::print(&model, rows)?;
        match args.clear {
            true => field::forget(port, &windows),
            false => Ok(()),
        }
    })
}

fn table(tally: &Tally) -> Table {
    let mut table = Table::default();
    table.row("accepted", tally.accepted);
    for (reason, windows) in Reason::ALL.iter().zip(tally.abstained) {
        table.row(format!("abstained: {reason}"), windows);
    }
    table.row("sensor faults", tally.faults);
    table
}
