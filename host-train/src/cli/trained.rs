//! What `train`, `import` and `demo` write and print of a finished model.

use super::beside::{self, MODEL_FILE};
use super::output;
use crate::dataset::Grouped;
use crate::fit::calibrate::HeldOut;
use crate::model::weights;
use crate::pipeline::{Settings, Trained};
use crate::report::{ASSUMPTION, Page, TrainingReport};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::{Result, bail};
use credal_nostd::Model;
use std::path::{Path, PathBuf};

/// The folder in `--out` for a model whose target is not met.
const UNMET: &str = "unmet";

/// Fails if the files of a training run cannot, or may not, be written into `out`.
pub fn check_outputs(out: &Path, force: bool) -> Result<()> {
    files::check_folder(out)?;
    for folder in [out.into(), out.join(UNMET)] {
        OutputKind::Model.check(&folder.join(MODEL_FILE), force)?;
        OutputKind::Weights.check(&folder.join(weights::FILE_NAME), force)?;
        OutputKind::Report.check(&folder.join(beside::JSON_FILE), force)?;
        OutputKind::Page.check(&folder.join(beside::HTML_FILE), force)?;
    }
    Ok(())
}

/// Measures `trained`, writes it into `out` and prints its figures. Fails if its target is unmet.
pub fn deliver(
    out: &Path,
    trained: &Trained,
    settings: &Settings,
    test: Option<&Grouped>,
    ui: &Ui,
) -> Result<()> {
    let mut report = TrainingReport::new(trained, settings, test)?;
    report.check(ui);
    let outputs = |out| outputs(out, trained, settings, test, &report);
    if let Some(unmet) = &trained.unmet {
        let kept = out.join(UNMET);
        files::write_all(&outputs(&kept)?)?;
        let calibrating = trained.held_out.data.count();
        let split = match trained.cross_validated || trained.training_groups == 0 {
            true => String::new(),
            false => format!(
                " Only {calibrating} of the {} groups calibrate.",
                calibrating + trained.training_groups
            ),
        };
        bail!(
            "{unmet}.{split} The model, without limits on uncertainty, is in {}, for `calibrate` on \
             new data",
            kept.display()
        );
    }
    files::write_all(&outputs(out)?)?;

    print(&Model::parse(&trained.model)?, &report)?;
    ui.say(format_args!(
        "Wrote {} and report.html",
        out.join(MODEL_FILE).display()
    ));
    Ok(())
}

fn print(model: &Model<'_>, report: &TrainingReport) -> Result<()> {
    let title = match report.cross_validated {
        true => "On every group, scored by a model that was trained without it",
        false => "On the calibration groups, which the members have not seen",
    };
    output::print(format_args!("{title}:\n{}", report.calibration.table()))?;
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
    let model = &Model::parse(&trained.model)?;
    let test = test
        .map(|test| HeldOut::score(model, test.clone()))
        .transpose()?;
    let page = Page {
        model,
        report,
        shown: test.as_ref().unwrap_or(&trained.held_out),
        budget: settings.budget,
    };
    Ok(vec![
        (
            out.join(weights::FILE_NAME),
            trained.float.to_bytes(&trained.model)?,
        ),
        (out.join(beside::JSON_FILE), output::json(report)?.into()),
        (out.join(beside::HTML_FILE), page.render().into()),
        (out.join(MODEL_FILE), trained.model.clone()),
    ])
}
