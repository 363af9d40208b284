//! `verify`.

use super::args::up_to;
use super::columns::ColumnArgs;
use super::output;
use super::port::LineArgs;
use crate::dataset::Dataset;
use crate::device::parity::Parity;
use crate::device::{self, Board, Firmware};
use crate::evaluate::infer::{self, Outcome};
use crate::model::weights::WeightsFile;
use crate::report::{Quantisation, Site, Verification};
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::{Context, Result};
use credal_nostd::Model;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A .credal file
    model: PathBuf,
    /// Data in any form that `train` reads
    data: PathBuf,
    /// Take only the first so many inputs
    #[arg(long, value_name = "N", value_parser = up_to(u32::MAX as usize))]
    first: Option<usize>,
    /// The QEMU machine
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    board: Board,
    /// Your own build of the firmware's `link` program, such as one with a model built in
    #[arg(long, value_name = "ELF")]
    firmware: Option<PathBuf>,
    /// The file to place in the device's flash [default: MODEL]
    #[arg(long, value_name = "FILE", conflicts_with = "firmware")]
    device_model: Option<PathBuf>,
    /// A real board's serial port, such as /dev/ttyACM0 or COM3, in place of QEMU
    #[arg(long, conflicts_with_all = ["board", "firmware", "device_model"])]
    port: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    line: LineArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

/// The emulated device's side of a verification.
pub struct Device<'a> {
    pub board: Board,
    /// The program; by default it is built.
    pub elf: Option<&'a Path>,
    /// The bytes in the model's place in flash.
    pub flashed: &'a [u8],
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    let data = infer::load(&model, &args.data, &args.columns.columns(), ui)?;
    let data = data.first(args.first.unwrap_or(usize::MAX), infer::windowing(&model));
    // Read unchecked: refusing it is the device's job.
    let read =
        |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let flashed = args.device_model.as_deref().map(read).transpose()?;
    let device = Device {
        board: args.board,
        elf: args.firmware.as_deref(),
        flashed: flashed.as_ref().unwrap_or(&bytes),
    };

    let outcomes = infer::run(&model, &data)?;
    let mut verification = match &args.port {
        Some(name) => {
            let answers = args.line.with(name, ui, |port| {
                device::remote::replay(port, &model, &data, ui)
            })?;
            let parity = Parity::new(&model, &data, &outcomes, Some(&answers));
            Verification::new(Site::Port(name.clone()), &model, parity, answers.cost, None)
        }
        None => device.verify(&model, &data, &outcomes, ui)?,
    };
    match WeightsFile::beside(&args.model, &bytes) {
        Ok(stored) => {
            verification.quantisation = Quantisation::new(&model, &stored, &data, &outcomes)?
        }
        Err(error) => ui.say(format_args!(
            "Not comparing with the float members in {error:#}"
        )),
    }
    match args.json {
        true => output::print_json(&verification)?,
        false => output::print(&verification)?,
    }
    verification.parity.check()
}

impl Device<'_> {
    /// Runs `data` on the device, and compares with the host's `outcomes`.
    pub fn verify(
        &self,
        model: &Model<'_>,
        data: &Dataset,
        outcomes: &[Outcome],
        ui: &Ui,
    ) -> Result<Verification> {
        let (elf, code_bytes) = match self.elf {
            Some(elf) => (elf.to_owned(), None),
            None => {
                self.board.check_tools()?;
                ui.say("Building the firmware");
                let firmware = Firmware::matching(self.board)?;
                (firmware.link()?, Some(firmware.code_bytes(model)?))
            }
        };
        let answers = device::replay(self.board, &elf, self.flashed, model, data, ui)?;
        let parity = Parity::new(model, data, outcomes, Some(&answers));
        Ok(Verification::new(
            Site::Emulated(self.board),
            model,
            parity,
            answers.cost,
            code_bytes,
        ))
    }
}
