//! Takes the groups from the names of folders.

use crate::dataset::{LabelSource, composed};
use crate::formats::Columns;
use crate::formats::log::LogFile;
use crate::support::ui::{Ui, list};
use anyhow::{Result, ensure};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// Groups the `logs` by the folder at level `depth` of their `names`, if the user or the model asks
/// for that. If the labels came from names, folders that look like groups are taken unasked.
pub fn assign(
    root: &Path,
    logs: &mut [LogFile],
    names: &[String],
    has_named_labels: bool,
    depth: usize,
    columns: &Columns,
    ui: &Ui,
) -> Result<()> {
    if logs.iter().any(|log| log.group_column.is_some()) && !columns.group_by_folder {
        return Ok(());
    }

    let folder =
        |name: &String| Some(composed(name.rsplit_once('/')?.0.split('/').nth(depth)?).into());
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
    if columns.group_by_folder || is_usual || (has_named_labels && look_like_groups(logs, &folders))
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

fn group(logs: &mut [LogFile], folders: Vec<Arc<str>>, ui: &Ui) {
    let all = list(BTreeSet::from_iter(&folders));
    ui.say(format_args!("The folders {all} are the groups"));
    for (log, folder) in logs.iter_mut().zip(folders) {
        log.group_column = Some(LabelSource::Folder.column().into());
        log.group_all(folder);
    }
}

/// Whether every class of the `logs` lies in several `folders`, or with three folders or more, most
/// classes do. A place or a person shapes every class, so a model must be measured on one that is
/// wholly new.
fn look_like_groups(logs: &[LogFile], folders: &[Arc<str>]) -> bool {
    let mut folders_of_class = HashMap::<_, BTreeSet<_>>::new();
    for (log, folder) in logs.iter().zip(folders) {
        for segment in &log.segments {
            folders_of_class
                .entry(segment.label.as_deref().map(composed))
                .or_default()
                .insert(folder);
        }
    }
    let spread = folders_of_class
        .values()
        .filter(|folders| folders.len() > 1)
        .count();
    spread == folders_of_class.len()
        || (2 * spread > folders_of_class.len() && BTreeSet::from_iter(folders).len() > 2)
}
