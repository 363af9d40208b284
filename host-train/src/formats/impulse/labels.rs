//! The labels of any files, in an export's `info.labels`.

use super::parse;
use crate::formats::log::{Log, Run};
use anyhow::{Context, Result, bail};
use serde::Deserialize;
use std::collections::HashMap;
use std::path::PathBuf;

const LABELS: &str = "info.labels";

#[derive(Deserialize)]
struct List {
    files: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    path: PathBuf,
    label: Label,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Label {
    #[serde(rename = "label")]
    Whole {
        label: String,
    },
    #[serde(rename = "multi-label")]
    Parts {
        labels: Vec<Part>,
    },
    Unlabeled,
}

/// Its last index is included.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    label: String,
    start_index: usize,
    end_index: usize,
}

/// The lists of labels that have been looked for, by their folders.
#[derive(Default)]
pub struct Labels(HashMap<PathBuf, HashMap<PathBuf, Label>>);

impl Labels {
    /// Labels `log`, which has rows, if a list in its folder or the one above has it.
    pub fn apply(&mut self, log: &mut Log) -> Result<bool> {
        for folder in log.path.ancestors().skip(1).take(2) {
            let list = folder.join(LABELS);
            if !self.0.contains_key(folder) {
                let files = list.is_file().then(|| parse::<List>(&list)).transpose();
                let files = files
                    .with_context(|| list.display().to_string())?
                    .into_iter()
                    .flat_map(|list| list.files);
                self.0.insert(
                    folder.into(),
                    files
                        .map(|entry| (folder.join(entry.path), entry.label))
                        .collect(),
                );
            }
            match self.0[folder].get(&log.path) {
                None => continue,
                Some(Label::Unlabeled) => {}
                Some(Label::Whole { label }) => log.label_all(label),
                Some(Label::Parts { labels }) => {
                    let rows = log.values.len() / log.channels.len();
                    let runs = runs(labels, rows);
                    log.runs = runs
                        .with_context(|| format!("{}: {}", list.display(), log.path.display()))?;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// Runs that cover all `rows`; those outside the `parts` have no label.
fn runs(parts: &[Part], rows: usize) -> Result<Vec<Run>> {
    let run = |rows, label: Option<&str>| Run {
        rows,
        label: label.map(Into::into),
        group: None,
    };
    let (mut runs, mut end) = (Vec::new(), 0);
    for part in parts {
        if part.start_index < end || part.start_index > part.end_index || part.start_index >= rows {
            bail!("its labels overlap, or lie outside its {rows} samples");
        }
        runs.push(run(end..part.start_index, None));
        end = part.end_index.saturating_add(1).min(rows);
        runs.push(run(part.start_index..end, Some(&part.label)));
    }
    runs.push(run(end..rows, None));
    runs.retain(|run| !run.rows.is_empty());
    Ok(runs)
}
