//! What `train`, `import` and `demo` write and print of a finished model.

use super::output;
use crate::calibrate::Target;
use crate::data::Grouped;
use crate::files;
use crate::job::{Settings, Trained};
use crate::report::{ASSUMPTION, Page, TrainingReport};
use crate::train::store;
use crate::ui::Ui;
use anyhow::{Result, bail};
use credal_nostd::Model;
use std::path::{Path, PathBuf};

/// Measures `trained`, writes it into `out` and prints its figures. Fails if its target is unmet.
pub fn deliver(
    out: &Path,
    trained: &Trained,
    settings: &Settings,
    test: Option<&Grouped>,
    ui: &Ui,
) -> Result<()> {
    let mut report = TrainingReport::new(trained, settings, test, ui.warnings())?;
    report.check(ui);
    let kept = out.join("unmet");
    let outputs = |out| outputs(out, trained, settings, test, &report);
    if let Some(unmet) = &trained.unmet {
        files::write_all(&outputs(&kept)?)?;
        bail!(
            "{unmet:#}. Only {} of the {} groups calibrate. The model, without limits on \
             uncertainty, is in {}, for `calibrate` on new data",
            trained.calibration.count(),
            trained.calibration.count() + trained.training.count(),
            kept.display()
        );
    }
    files::write_all(&outputs(out)?)?;

    print(&Model::parse(&trained.model)?, &report)?;
    if matches!(settings.target, Target::Coverage(..1.0))
        && report.calibration.summary.accuracy == 1.0
    {
        ui.say("No best guess was wrong, so a higher --coverage may cost nothing.");
    }
    ui.say(format_args!(
        "Wrote {} and report.html",
        out.join("model.credal").display()
    ));
    Ok(())
}

fn print(model: &Model<'_>, report: &TrainingReport) -> Result<()> {
    let table = report.calibration.table();
    output::print(format_args!(
        "On the calibration groups, which the members have not seen:\n{table}"
    ))?;
    if let Some(test) = &report.test {
        output::print(format_args!("On the test data:\n{}", test.table()))?;
    }
    let (flash, ram) = (model.file_bytes(), model.scratch_bytes());
    output::print(format_args!(
        "{ASSUMPTION}\nThe model takes {flash} bytes of flash and {ram} of scratch memory.\n"
    ))
}

/// The files of a training run. The model is last, so that it lands last.
pub fn outputs(
    out: &Path,
    trained: &Trained,
    settings: &Settings,
    test: Option<&Grouped>,
    report: &TrainingReport,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let page = Page::new(trained, settings, test, report)?;
    Ok(vec![
        (
            out.join(store::FILE_NAME),
            trained.float.to_bytes(&trained.model)?,
        ),
        (out.join("report.json"), output::json(report)?.into()),
        (out.join("report.html"), page.render().into()),
        (out.join("model.credal"), trained.model.clone()),
    ])
}
