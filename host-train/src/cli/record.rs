//! The `record` command.

use super::port::{LineArgs, seconds};
use crate::device::record::Recorder;
use crate::support::ui::Ui;
use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct RecordArgs {
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long)]
    port: String,
    /// The class of what is recorded [default: none, for `select` or `predict`]
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    label: Option<String>,
    /// The wearer, machine or session, for a column named group
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,
    /// How long to record. What has come is kept if you stop it earlier
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// A folder for a new file named after the label, or the name of a new .csv file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    line: LineArgs,
}

pub fn run(args: &RecordArgs, ui: &Ui) -> Result<()> {
    let recorder = Recorder {
        out: &args.out,
        label: args.label.as_deref(),
        group: args.group.as_deref(),
        duration: args.seconds,
    };
    recorder.check_destination()?;
    args.line
        .with(&args.port, ui, |port| recorder.run(port, ui))
}
