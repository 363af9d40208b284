//! Takes labels and groups from the names of files and folders.

mod groups;
mod labels;
mod name_pattern;
mod patterns;
mod readings;
mod split_part;

pub use name_pattern::NamePattern;
pub use split_part::SplitPart;

use super::Columns;
use super::folder::{literal_pattern, source_name};
use super::gzip::unpacked_name;
use super::log::LogFile;
use crate::dataset::{LabelSource, composed};
use crate::support::ui::{Ui, flag};
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::Path;

/// Gives labels and groups to those of the `logs` below `root` that have no columns for them.
pub fn apply(root: &Path, logs: &mut [LogFile], columns: &Columns, ui: &Ui) -> Result<()> {
    let names = names(root, logs);
    let mut has_named_labels = apply_pattern(logs, &names, columns, ui)?;
    let mut depth = usize::from(has_named_labels && columns.takes_labels_from_folders());
    if !has_named_labels {
        let source;
        (source, depth) = labels::assign(logs, &names, columns, ui)?;
        has_named_labels = source.is_some();
    }
    for log in logs.iter() {
        check_column(log, "--label", &columns.label, &log.label_column)?;
        check_column(log, "--group", &columns.group, &log.group_column)?;
    }
    groups::assign(root, logs, &names, has_named_labels, depth, columns, ui)
}

/// Fails if `option` has `named` a column, but what was `found` in `log` is none, or a part of its name.
fn check_column(
    log: &LogFile,
    option: &str,
    named: &Option<String>,
    found: &Option<String>,
) -> Result<()> {
    let has_column = found
        .as_deref()
        .is_some_and(|name| LabelSource::of_column(name).is_none());
    if let (Some(name), false) = (named, has_column) {
        bail!(
            "{}: it has no column {name:?} for {option}",
            log.path.display()
        );
    }
    Ok(())
}

/// The classes that the names of the `logs` below `root` would give, if they give any. They are
/// [`composed`].
pub fn likely_labels(root: &Path, logs: &[LogFile]) -> Option<BTreeSet<String>> {
    let names = names(root, logs);
    let source = patterns::guess(&names)?;
    names
        .iter()
        .map(|name| patterns::label(source, name).map(composed))
        .collect()
}

/// Applies the user's `--names`, or else the model's where it fits. Returns whether it gave labels.
fn apply_pattern(
    logs: &mut [LogFile],
    names: &[String],
    columns: &Columns,
    ui: &Ui,
) -> Result<bool> {
    let is_given = columns.reading.names.is_some();
    let Some(text) = columns
        .reading
        .names
        .as_ref()
        .or(columns.usual.names.as_ref())
    else {
        return Ok(false);
    };
    let pattern = NamePattern::new(text)?;
    let column = || Some(LabelSource::Pattern.column().into());
    let mut has_labelled = false;
    for (log, name) in logs.iter_mut().zip(names) {
        let Some(named) = pattern.find(name) else {
            if is_given {
                let others = flag("--files", [format!("!{}", literal_pattern(name))]);
                bail!("{name} does not match the pattern {text:?}; rename it, or pass {others}");
            }
            continue;
        };
        if let (Some(label), None, None) = (named.label, &log.label_column, columns.label_source) {
            log.label_column = column();
            log.label_all(label);
            has_labelled = true;
        }
        if let (Some(group), None) = (named.group, &log.group_column) {
            log.group_column = column();
            log.group_all(group.into());
        }
    }
    if is_given && text.contains("{label}") && !has_labelled {
        ui.warn(
            "every file has a column of labels; to take them from --names, --ignore that column",
        );
    }
    Ok(has_labelled)
}

/// Each log's path below `root`, without the first folders if they only say training or testing.
fn names(root: &Path, logs: &[LogFile]) -> Vec<String> {
    let name = |log: &LogFile| {
        unpacked_name(source_name(root, &log.path).as_ref())
            .display()
            .to_string()
    };
    let paths = Vec::from_iter(logs.iter().map(name));
    let within = paths.iter().map(|path| {
        let (first, rest) = path.split_once('/')?;
        SplitPart::named(first).map(|_| rest.to_owned())
    });
    within.collect::<Option<_>>().unwrap_or(paths)
}
