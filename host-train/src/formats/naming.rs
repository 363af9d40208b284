//! Labels and groups from the names of files and folders.

use super::folder::source_name;
use super::log::Log;
use super::parts::Part;
use super::{Columns, impulse};
use crate::dataset::LabelSource;
use crate::support::ui::{Ui, list};
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// Labels and groups those of `logs`, below `root`, that have no columns for it.
pub fn apply(root: &Path, logs: &mut [Log], columns: &Columns, ui: &Ui) -> Result<()> {
    let names = names(root, logs);
    let (source, depth) = label(logs, &names, columns, ui)?;
    if logs.iter().any(|log| log.group_column.is_some()) && !columns.group_by_folder {
        return Ok(());
    }

    let folder = |name: &String| Some(name.rsplit_once('/')?.0.split('/').nth(depth)?.into());
    let is_usual = columns.usual_group.as_deref() == Some(LabelSource::Folder.column());
    let Some(folders) = names.iter().map(folder).collect::<Option<Vec<_>>>() else {
        ensure!(
            !columns.group_by_folder,
            "{}: not every file lies in a folder for --group-by-folder",
            root.display()
        );
        if is_usual && columns.needs_labels {
            ui.warn(
                "the model's groups were folders, but these files lie in none; each counts as \
                 independent, which flatters any bound",
            );
        }
        return Ok(());
    };
    if columns.group_by_folder || is_usual || (source.is_some() && look_like_groups(logs, &folders))
    {
        if columns.for_training && BTreeSet::from_iter(&folders).len() == 2 {
            ui.warn(
                "there are only two groups, which show little of how a third person or place will \
                 fare; record more",
            );
        }
        group(logs, folders, ui);
    }
    Ok(())
}

/// Labels the `logs` by their `names`. Gives the source of that, and the levels of folders it took.
fn label(
    logs: &mut [Log],
    names: &[String],
    columns: &Columns,
    ui: &Ui,
) -> Result<(Option<LabelSource>, usize)> {
    let mut lists = impulse::Labels::default();
    let (mut bare, mut paths) = (Vec::new(), Vec::new());
    let named = logs.iter_mut().zip(names);
    for (log, name) in named.filter(|(log, _)| log.label_column.is_none()) {
        match columns.label_source.is_none() && lists.apply(log)? {
            true => log.label_column = Some(LabelSource::Prefix.column().into()),
            false => {
                bare.push(log);
                paths.push(name.clone());
            }
        }
    }
    if columns.label_source.is_some() && bare.is_empty() {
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
    let depth = usize::from(source == Some(LabelSource::Folder) && !bare.is_empty());
    if let Some(source) = source {
        for (log, path) in bare.into_iter().zip(&paths) {
            log.label_column = Some(source.column().into());
            log.label_all(source.label(path).unwrap_or_default());
        }
    }
    Ok((source, depth))
}

/// The names in `paths` that hold the labels, if any do. Fails if two readings fit.
fn guess(paths: &[String], ui: &Ui) -> Result<Option<LabelSource>> {
    let Some(source) = LabelSource::guess(paths) else {
        return Ok(None);
    };
    let classes = |source: LabelSource| {
        let labels = paths.iter().filter_map(|path| source.label(path));
        list(BTreeSet::from_iter(labels))
    };
    if let Some(rival) = source.rival(paths) {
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

fn group(logs: &mut [Log], folders: Vec<Arc<str>>, ui: &Ui) {
    let all = list(BTreeSet::from_iter(&folders));
    ui.say(format_args!("The folders {all} are the groups"));
    for (log, folder) in logs.iter_mut().zip(folders) {
        log.group_column = Some(LabelSource::Folder.column().into());
        for run in &mut log.runs {
            run.group = Some(folder.clone());
        }
    }
}

/// Whether every class of the `logs` lies in several `folders`, or with three folders or more, most
/// classes do. A place or a person shapes every class, so a model must be measured on one that is
/// wholly new.
fn look_like_groups(logs: &[Log], folders: &[Arc<str>]) -> bool {
    let mut homes = HashMap::<_, BTreeSet<_>>::new();
    for (log, folder) in logs.iter().zip(folders) {
        for run in &log.runs {
            homes.entry(&run.label).or_default().insert(folder);
        }
    }
    let spread = homes.values().filter(|own| own.len() > 1).count();
    spread == homes.len() || (2 * spread > homes.len() && BTreeSet::from_iter(folders).len() > 2)
}

/// Each log's path below `root`, without the first folders if they only say training or testing.
fn names(root: &Path, logs: &[Log]) -> Vec<String> {
    let paths = Vec::from_iter(logs.iter().map(|log| source_name(root, &log.path)));
    let within = paths.iter().map(|path| {
        let (first, rest) = path.split_once('/')?;
        Part::named(first).map(|_| rest.to_owned())
    });
    within.collect::<Option<_>>().unwrap_or(paths)
}
