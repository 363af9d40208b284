//! Runs data on a device, emulated or real, and compares the results with the host's.

use super::parity::Parity;
use super::{Board, Firmware, Port, emulated, remote};
use crate::dataset::Dataset;
use crate::evaluate::infer::Outcome;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::link::Cost;
use std::path::Path;

/// How a device's results compare with the host's, and what they cost.
#[derive(Debug)]
pub struct Comparison {
    /// Where the results differ.
    pub parity: Parity,
    /// The most that one decision took.
    pub cost: Cost,
    /// The flash of the smallest program that runs the model, if that program was built.
    pub code_bytes: Option<u64>,
}

/// A board under QEMU, with what is placed in its flash.
#[derive(Debug)]
pub struct EmulatedDevice<'a> {
    /// The machine.
    pub board: Board,
    /// The program that it runs.
    pub program: LinkProgram<'a>,
    /// The bytes in the model's place in flash.
    pub flashed: &'a [u8],
}

/// Where an [`EmulatedDevice`] gets the firmware's `link` program.
#[derive(Clone, Copy, Debug)]
pub enum LinkProgram<'a> {
    /// The user's own build.
    Given(&'a Path),
    /// It is built from the firmware's sources.
    Built {
        /// Whether the `minimal` program is built too, for [`Comparison::code_bytes`].
        measure_flash: bool,
    },
}

impl EmulatedDevice<'_> {
    /// Runs `data` on the device, and compares with the host's `outcomes`.
    pub fn compare(
        &self,
        model: &Model<'_>,
        data: &Dataset,
        outcomes: &[Outcome],
        ui: &Ui,
    ) -> Result<Comparison> {
        let mut code_bytes = None;
        let elf = match self.program {
            LinkProgram::Given(elf) => elf.to_owned(),
            LinkProgram::Built { measure_flash } => {
                self.board.check_tools()?;
                ui.say("Building the firmware");
                let firmware = Firmware::matching(self.board)?;
                if measure_flash {
                    code_bytes = Some(firmware.code_bytes(model)?);
                }
                firmware.link()?
            }
        };
        let answers = emulated::replay(self.board, &elf, self.flashed, model, data, ui)?;
        Ok(Comparison {
            parity: Parity::new(model, data, outcomes, Some(&answers)),
            cost: answers.cost,
            code_bytes,
        })
    }
}

/// Runs `data` on the device at `port`, and compares with the host's `outcomes`.
pub fn compare_on_port(
    port: &mut Port,
    model: &Model<'_>,
    data: &Dataset,
    outcomes: &[Outcome],
    ui: &Ui,
) -> Result<Comparison> {
    let answers = remote::replay(port, model, data, ui)?;
    Ok(Comparison {
        parity: Parity::new(model, data, outcomes, Some(&answers)),
        cost: answers.cost,
        code_bytes: None,
    })
}
