//! `demo`: the whole job on the built-in smartwatch data.

use super::args::ForceArgs;
use super::verify::Device;
use super::{output, trained};
use crate::dataset::{Dataset, Grouped};
use crate::device::Board;
use crate::device::parity::Parity;
use crate::evaluate::infer;
use crate::formats::watch;
use crate::pipeline::{self, Settings};
use crate::report::TrainingReport;
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Keep the model here, and the data as CSV in train/ and test/, to try the other commands on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    replace: ForceArgs,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    ui.say(format_args!(
        "Shoulder exercises from a smartwatch, by {}",
        watch::CREDIT
    ));
    let all = watch::load()?;
    let mut outputs = Vec::new();
    if let Some(out) = &args.out {
        trained::check_outputs(out, args.replace.force)?;
        outputs = logs(out, &all);
        for (path, contents) in &outputs {
            OutputKind::Fixed(contents).check(path, args.replace.force)?;
        }
    }
    let test =
        Grouped::new(all.filter(|recording| watch::worn_by(recording, &watch::TEST_WEARERS)));
    let rest = all.filter(|recording| !watch::worn_by(recording, &watch::TEST_WEARERS));

    let settings = Settings::default();
    let mut trained = pipeline::run(&rest, &settings, ui)?;
    trained.unmet.take().map_or(Ok(()), Err)?;
    let model = Model::parse(&trained.model)?;
    let mut report = TrainingReport::new(&trained, &settings, Some(&test))?;
    report.check(ui);
    if let Some(out) = &args.out {
        outputs.extend(trained::outputs(
            out,
            &trained,
            &settings,
            Some(&test),
            &report,
        )?);
        files::write_all(&outputs)?;
        ui.say(format_args!(
            "Wrote {} and report.html",
            out.join("model.credal").display()
        ));
    }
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
    let device = Device {
        board: Board::default(),
        elf: None,
        flashed: bytes,
    };
    let Err(missing) = device.board.check_tools() else {
        let verification = device.verify(model, data, &outcomes, ui)?;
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
fn logs(out: &Path, data: &Dataset) -> Vec<(PathBuf, Vec<u8>)> {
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
