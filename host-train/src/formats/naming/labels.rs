//! Labels the files that have no column of labels.

use super::{patterns, readings};
use crate::dataset::LabelSource;
use crate::formats::log::LogFile;
use crate::formats::text::words;
use crate::formats::{Columns, edge_impulse};
use crate::support::ui::{Ui, list};
use anyhow::{Result, bail, ensure};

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
        if columns.label_source.is_some() || !lists.apply(log, columns)? {
            unlabelled.push(log);
            paths.push(name.clone());
        }
    }
    if columns.label_source.is_some() && unlabelled.is_empty() {
        ui.warn("every file has a column of labels; to use --label-from, --ignore that column");
    }
    let usual = columns
        .usual_label
        .as_deref()
        .and_then(LabelSource::of_column)
        .filter(|&source| source != LabelSource::Pattern);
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
    if let Some(rivals) = patterns::rivals(source, paths) {
        bail!(
            "no column holds labels, and the files' names can be read in several ways. Pass one of these:{}",
            readings::describe(&rivals, paths)
        );
    }
    let labels = patterns::classes(source, paths);
    // A class may well be called x, but hardly acc_x beside acc_y.
    let has_axis = |label: &&str| {
        let words = words(label);
        words.len() > 1 && words.iter().any(|word| ["x", "y", "z"].contains(&&**word))
    };
    ensure!(
        labels.len() < paths.len() || !labels.iter().all(has_axis),
        "the files {} seem to hold one axis each; put the axes side by side in one file, or in an array. \
         If they are the classes, pass --label-from {}",
        list(labels.iter().take(3)),
        source.flag()
    );
    ui.say(format_args!(
        "No column holds labels, so each file's is its {}: {}. --names or --label-from says otherwise",
        source.noun(),
        list(labels)
    ));
    Ok(Some(source))
}
