//! Takes labels and groups from the names of files and folders.

mod groups;
mod labels;
mod patterns;
mod split_part;

pub use split_part::SplitPart;

use super::Columns;
use super::folder::source_name;
use super::log::LogFile;
use crate::support::ui::Ui;
use anyhow::Result;
use std::path::Path;

/// Gives labels and groups to those of the `logs` below `root` that have no columns for them.
pub fn apply(root: &Path, logs: &mut [LogFile], columns: &Columns, ui: &Ui) -> Result<()> {
    let names = names(root, logs);
    let (source, depth) = labels::assign(logs, &names, columns, ui)?;
    groups::assign(root, logs, &names, source.is_some(), depth, columns, ui)
}

/// Each log's path below `root`, without the first folders if they only say training or testing.
fn names(root: &Path, logs: &[LogFile]) -> Vec<String> {
    let paths = Vec::from_iter(logs.iter().map(|log| source_name(root, &log.path)));
    let within = paths.iter().map(|path| {
        let (first, rest) = path.split_once('/')?;
        SplitPart::named(first).map(|_| rest.to_owned())
    });
    within.collect::<Option<_>>().unwrap_or(paths)
}
