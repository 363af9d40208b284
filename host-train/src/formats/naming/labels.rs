//! Labels the files that have no column of labels.

use super::patterns;
use crate::dataset::LabelSource;
use crate::formats::log::LogFile;
use crate::formats::{Columns, edge_impulse};
use crate::support::ui::{Ui, list};
use anyhow::{Result, bail};
use std::collections::BTreeSet;

/// Labels the `logs` by their `names`. Returns the labels' source, and how many levels of folders
/// it used.
pub fn assign(
    logs: &mut [LogFile],
    names: &[String],
    columns: &Columns,
    ui: &Ui,
) -> Result<(Option<LabelSource>, usize)> {
    let mut lists = edge_impulse::LabelLists::default();
    let mut unlabelled = Vec::new();
    let mut paths = Vec::new();
    let named = logs.iter_mut().zip(names);
    for (log, name) in named.filter(|(log, _)| log.label_column.is_none()) {
        match columns.label_source.is_none() && lists.apply(log)? {
            true => log.label_column = Some(LabelSource::Prefix.column().into()),
            false => {
                unlabelled.push(log);
                paths.push(name.clone());
            }
        }
    }
    if columns.label_source.is_some() && unlabelled.is_empty() {
        ui.warn("every file has a column of labels; to use --label-from, --ignore that column");
    }
    let usual = columns
        .usual_label
        .as_deref()
        .and_then(LabelSource::of_column);
    let source = match columns.label_source.or(usual) {
        None if columns.needs_labels && 2 * paths.len() > names.len() => guess(&paths, ui)?,
        named => named,
    };
    let depth = usize::from(source == Some(LabelSource::Folder) && !unlabelled.is_empty());
    if let Some(source) = source {
        for (log, path) in unlabelled.into_iter().zip(&paths) {
            log.label_column = Some(source.column().into());
            log.label_all(patterns::label(source, path).unwrap_or_default());
        }
    }
    Ok((source, depth))
}

/// Guesses the part of `paths` that holds the labels, and tells the user. Fails if two readings
/// fit.
fn guess(paths: &[String], ui: &Ui) -> Result<Option<LabelSource>> {
    let Some(source) = patterns::guess(paths) else {
        return Ok(None);
    };
    let classes = |source: LabelSource| {
        let labels = paths
            .iter()
            .filter_map(|path| patterns::label(source, path));
        list(BTreeSet::from_iter(labels))
    };
    if let Some(rival) = patterns::rival(source, paths) {
        bail!(
            "no column holds labels, and the files' names can be read in two ways. Pass \
             --label-from {} for the classes {}, or --label-from {} for {}. For other classes, \
             put the files in a folder for each",
            source.flag(),
            classes(source),
            rival.flag(),
            classes(rival)
        );
    }
    ui.say(format_args!(
        "No column holds labels, so each file's is its {}: {}. --label or --label-from says otherwise",
        source.noun(),
        classes(source)
    ));
    Ok(Some(source))
}
