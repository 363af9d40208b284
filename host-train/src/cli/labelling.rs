//! Windows for the user to label, as `pull` and `select` save them.

use crate::dataset::LabelSource;
use crate::formats::LogFormat;
use crate::support::files;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::Description;
use std::fmt::Display;
use std::path::Path;

/// The columns of the logs that `model` learnt from. A stream without a rate has no times. The label
/// comes last, where it is easiest to fill in.
pub fn format(model: &Model<'_>, label: &str, group: Option<&str>) -> LogFormat {
    let description = Description::of(model);
    let named = |name: &str, usual: &str| {
        let is_column = !name.is_empty() && LabelSource::of_column(name).is_none();
        if is_column { name } else { usual }.to_owned()
    };
    let group = group.or((!description.group_column.is_empty()).then_some("field"));
    let group = group.map(|text| (named(description.group_column, "group"), text.to_owned()));
    LogFormat {
        channels: model.channel_names().map(String::from).collect(),
        period_us: model.rate_hz().map(|hertz| 1e6 / f64::from(hertz)),
        constants: group
            .into_iter()
            .chain([(named(description.label_column, "label"), label.into())])
            .collect(),
    }
}

/// Saves one window in `folder`, and returns the file's name. That comes from the values, so a
/// window that was saved before, and perhaps labelled since, is left as it is.
pub fn save(folder: &Path, format: &LogFormat, values: &[impl Display]) -> Result<String> {
    let text = String::from_iter(values.iter().map(|value| format!("{value},")));
    let name = format!(
        "window-{:016x}.csv",
        crc::Crc::<u64>::new(&crc::CRC_64_XZ).checksum(text.as_bytes())
    );
    files::write_if_absent(
        &folder.join(&name),
        &[format.header()?, format.rows(0, values)?].concat(),
    )?;
    Ok(name)
}

/// Says that so many `windows` were saved.
pub fn announce(windows: usize, folder: &Path, ui: &Ui) {
    match windows {
        0 => ui.say("There is nothing to save"),
        _ => ui.say(format_args!(
            "Saved {} in {}; each needs its label at the end of every row",
            count(windows, "file"),
            folder.display()
        )),
    }
}
