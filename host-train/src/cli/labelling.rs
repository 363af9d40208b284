//! Windows for the user to label, as `pull` and `select` save them.

use crate::data::LogFormat;
use crate::files;
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::Description;
use std::fmt::Display;
use std::path::Path;

/// The columns of the logs that `model` learnt from. A stream without a rate has no times.
pub fn format(model: &Model<'_>, label: &str, group: Option<&str>) -> LogFormat {
    let description = Description::of(model);
    let named = |own: &str, usual: &str| if own.is_empty() { usual } else { own }.to_owned();
    let group = group.or((!description.group_column.is_empty()).then_some(""));
    let group = group.map(|text| (named(description.group_column, "group"), text.to_owned()));
    LogFormat {
        channels: model.channel_names().map(String::from).collect(),
        period_us: model.rate_hz().map(|hertz| 1e6 / f64::from(hertz)),
        constants: [(named(description.label_column, "label"), label.into())]
            .into_iter()
            .chain(group)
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
