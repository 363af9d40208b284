//! `enrol`: what a device's enrolment does, on labelled logs.

use super::folder::HTML_FILE;
use super::stored::StoredModel;
use crate::dataset::{Dataset, Grouped, Resolution, Seen, spelt_like};
use crate::evaluate::infer;
use crate::evaluate::lessons::Lessons;
use crate::fit::calibrate;
use crate::formats::Columns;
use crate::model::inputs;
use crate::model::notes::{Notes, VOID_BOUNDS};
use crate::report::TextTable;
use crate::support::files;
use crate::support::ui::{Ui, count, list, percent};
use anyhow::{Context, Result, ensure};
use credal_nostd::Model;
use std::path::Path;

/// A model that accepts a smaller share than this of what it was just taught gets a warning.
const FEW_ACCEPTED: f64 = 0.5;

/// Reads `path` as data for `model` to learn from. It needs no labels if it is all of one `class`, or
/// normal running.
pub fn load(
    model: &Model<'_>,
    path: &Path,
    class: Option<&str>,
    columns: &Columns,
    ui: &Ui,
) -> Result<Dataset> {
    if let Some(class) = class {
        ensure!(
            model.members() > 0,
            "a model of normal running takes no --class"
        );
        let data = inputs::load(model, path, columns, ui)?;
        ensure!(
            data.label_column.is_none()
                || data.label_source().is_some()
                || data.labels().is_empty(),
            "{} has labels of its own, so it takes no --class",
            path.display()
        );
        return Ok(data.with_one_label(spelt_like(model.labels(), class)));
    }
    if model.members() > 0 {
        return inputs::load_with_any_labels(model, path, columns, ui);
    }
    let data = inputs::load(model, path, columns, ui)?;
    let labels = data.labels();
    ensure!(
        labels.len() <= 1,
        "{} has the labels {}, but a model of normal running would take them all as normal, and never \
         flag them again; enrol one of them at a time",
        path.display(),
        list(labels)
    );
    Ok(data.with_one_label(model.labels().next().unwrap_or_default()))
}

/// Teaches the model at `path` the `data`, and writes the result to `out`. Returns what was learnt.
pub fn run(
    path: &Path,
    data: &Path,
    class: Option<&str>,
    columns: &Columns,
    out: &Path,
    ui: &Ui,
) -> Result<TextTable> {
    let bytes = files::read_model(path)?;
    let model = &Model::parse(&bytes)?;
    let loaded = load(model, data, class, columns, ui)?;
    let taught = Lessons::of(model, &loaded).and_then(|lessons| {
        ensure!(
            !lessons.lessons.is_empty(),
            "it holds no event to learn from"
        );
        lessons.teach(model, lessons.capacity(model))
    });
    let mut taught = taught.with_context(|| data.display().to_string())?;

    let mut notes = Notes::of(&taught.model)?;
    notes.enrolled_since = true;
    notes.seen = Seen::of(&loaded, Resolution::of(model)).sketch_after(&notes.seen);
    notes.store(&mut taught.model);
    let file = taught.model.to_bytes()?;
    let had_report = StoredModel::read(out).is_ok_and(|stored| stored.report.is_some());
    files::write_all(&[(out.into(), file.clone())])?;
    ui.say(format_args!("Wrote {}", out.display()));
    ui.warn(format_args!(
        "the model keeps its limits, but {VOID_BOUNDS}"
    ));
    if had_report {
        let page = out.with_file_name(HTML_FILE);
        ui.warn(format_args!(
            "{} is of the model that this one replaces",
            page.display()
        ));
    }

    let noun = model.background().map_or(loaded.form.noun(), |_| "event");
    let mut table = TextTable::default();
    for (&class, &[learnt, offered]) in &taught.windows {
        let kind = if class < model.classes() {
            "class"
        } else {
            "new class"
        };
        table.row(
            format_args!("{kind} {:?}", taught.model.labels[class]),
            format_args!(
                "learnt from {learnt} of {}",
                count(offered.max(learnt), noun)
            ),
        );
    }
    let enrolled = Model::parse(&file)?;
    if model.background().is_none() {
        let data = Grouped::new(loaded);
        let [before, after] = [
            accepted_rightly(model, &data)?,
            accepted_rightly(&enrolled, &data)?,
        ];
        table.row(
            "accepted as its class",
            format_args!(
                "{} of this data before, and {} now; new data will get less",
                percent(before),
                percent(after)
            ),
        );
        if after < FEW_ACCEPTED {
            ui.warn("much of this data is still not accepted; check its labels, and let each recording show one steady thing");
        }
    }
    table
        .row("prototypes", enrolled.prototypes())
        .row("model bytes", enrolled.file_bytes());
    Ok(table)
}

/// The share of `data` that `model` accepts as its class.
fn accepted_rightly(model: &Model<'_>, data: &Grouped) -> Result<f64> {
    let cases = calibrate::cases(model, data, &infer::run_labelled(model, &data.data)?);
    let right = cases
        .iter()
        .filter(|case| !case.is_wrong() && case.is_accepted(&model.policy()));
    Ok(right.count() as f64 / cases.len().max(1) as f64)
}
