//! `demo`: the whole job on the built-in smartwatch data.

use super::args::ForceArgs;
use super::output;
use crate::dataset::{Dataset, Grouped};
use crate::device::Board;
use crate::device::parity::Parity;
use crate::device::verify::{EmulatedDevice, LinkProgram};
use crate::evaluate::infer;
use crate::formats::watch;
use crate::pipeline::folder::OutputFolder;
use crate::pipeline::{Settings, train};
use crate::report::{Site, Verification};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
pub struct DemoArgs {
    /// Keep the model here, and the data as CSV in train/ and test/, to try the other commands on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replace: ForceArgs,
}

pub fn run(args: &DemoArgs, ui: &Ui) -> Result<()> {
    ui.say(format_args!(
        "Shoulder exercises from a smartwatch, by {}",
        watch::CREDIT
    ));
    let all = watch::load()?;
    let mut logs = Vec::new();
    let mut folder = None;
    if let Some(out) = &args.out {
        folder = Some(OutputFolder::check(out, args.replace.force)?);
        logs = as_logs(out, &all);
        for (path, contents) in &logs {
            OutputKind::Fixed(contents).check(path, args.replace.force)?;
        }
    }
    let test =
        Grouped::new(all.filter(|recording| watch::worn_by(recording, &watch::TEST_WEARERS)));
    let rest = all.filter(|recording| !watch::worn_by(recording, &watch::TEST_WEARERS));

    let settings = Settings::default();
    let mut trained = train::fit(&rest, &settings, ui)?;
    trained.unmet.take().map_or(Ok(()), Err)?;
    let model = Model::parse(&trained.model)?;
    let report = if let Some(folder) = folder {
        files::write_all(&logs)?;
        let report = folder.deliver(&trained, &settings, Some(&test), ui)?;
        folder.announce(ui);
        report
    } else {
        let mut report = trained.report(&settings, Some(&test))?;
        report.check(ui);
        report
    };
    if let Some(summary) = &report.test {
        let table = summary.table();
        output::print(format_args!(
            "On two wearers that the int8 model has not seen:\n{table}"
        ))?;
    }
    verify(&model, &trained.model, &all, ui)
}

/// Checks every window: on the emulator if its tools are there, and otherwise on the host.
fn verify(model: &Model<'_>, bytes: &[u8], data: &Dataset, ui: &Ui) -> Result<()> {
    let outcomes = infer::run(model, data)?;
    let device = EmulatedDevice {
        board: Board::default(),
        program: LinkProgram::Built {
            measure_flash: true,
        },
        flashed: bytes,
    };
    let Err(missing) = device.board.check_tools() else {
        let comparison = device.compare(model, data, &outcomes, ui)?;
        let verification = Verification::new(Site::Emulated(device.board), model, comparison);
        output::print(&verification)?;
        return verification.parity.check();
    };
    let parity = Parity::new(model, data, &outcomes, None);
    parity.check()?;
    let mut table = crate::report::TextTable::default();
    table
        .row(
            "distance from f64 measures",
            format_args!(
                "at most {:.1e} over {} windows",
                parity.reference_error, parity.inputs
            ),
        )
        .row(
            "flash",
            format_args!("{} bytes of model, plus the library", model.file_bytes()),
        )
        .row(
            "RAM",
            format_args!("{} bytes of scratch, plus the stack", model.scratch_bytes()),
        );
    output::print(format_args!(
        "On the host build of the library:\n{table}Not run on an emulated {}: {missing}.\n",
        device.board.core()
    ))
}

/// A CSV file for each recording, and the licence.
fn as_logs(out: &Path, data: &Dataset) -> Vec<(PathBuf, Vec<u8>)> {
    let logs = data.recordings.iter().map(|recording| {
        let side = if watch::worn_by(recording, &watch::TEST_WEARERS) {
            "test"
        } else {
            "train"
        };
        (
            out.join(side).join(&*recording.source),
            watch::to_csv(recording).into(),
        )
    });
    logs.chain([(out.join("DATA-LICENSE.txt"), watch::LICENCE.into())])
        .collect()
}
