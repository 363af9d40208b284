//! Prints the figures of a model that was trained, imported or given new limits.

use super::output;
use crate::pipeline::folder::OutputFolder;
use crate::report::{ASSUMPTION, Calibration, TrainingReport};
use crate::support::ui::Ui;
use anyhow::Result;

/// Prints the figures of a new model, and says where it lies.
pub fn print_trained(report: &TrainingReport, out: &OutputFolder<'_>, ui: &Ui) -> Result<()> {
    let title = match report.cross_validated {
        true => "On every group, scored by a model that was trained without it",
        false => "On the calibration groups, which the members have not seen",
    };
    output::print(format_args!("{title}:\n{}", report.calibration.table()))?;
    if let Some(test) = &report.test {
        output::print(format_args!("On the test data:\n{}", test.table()))?;
    }
    output::print(format_args!(
        "{ASSUMPTION}\nThe model takes {} bytes of flash and {} of scratch memory.\n",
        report.model.model_bytes, report.model.scratch_bytes
    ))?;
    out.announce(ui);
    Ok(())
}

/// Prints new limits, and their figures on the data that set them.
pub fn print_calibration(report: &Calibration) -> Result<()> {
    let mut table = report.table();
    report.limits.extend(&mut table);
    output::print(format_args!(
        "On the calibration data:\n{table}{ASSUMPTION}\n"
    ))
}
