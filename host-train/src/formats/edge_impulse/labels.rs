//! Reads an export's `info.labels`, which lists the labels of its files.

use super::json::parse;
use crate::formats::log::{LogFile, Segment};
use anyhow::{Context, Result, bail};
use serde::Deserialize;
use std::collections::HashMap;
use std::path::PathBuf;

const LABELS: &str = "info.labels";

#[derive(Deserialize)]
struct LabelList {
    files: Vec<ListedFile>,
}

#[derive(Deserialize)]
struct ListedFile {
    path: PathBuf,
    label: FileLabel,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum FileLabel {
    #[serde(rename = "label")]
    Whole {
        label: String,
    },
    #[serde(rename = "multi-label")]
    Ranges {
        labels: Vec<LabelledRange>,
    },
    Unlabeled,
}

/// A range of samples with one label. The sample at `end_index` is included.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LabelledRange {
    label: String,
    start_index: usize,
    end_index: usize,
}

/// A cache of the `info.labels` files that have been looked for, by their folders.
#[derive(Default)]
pub struct LabelLists(HashMap<PathBuf, HashMap<PathBuf, FileLabel>>);

impl LabelLists {
    /// Labels `log`, which must have rows, from a list in its folder or the one above. Returns
    /// whether either list has the file.
    pub fn apply(&mut self, log: &mut LogFile) -> Result<bool> {
        for folder in log.path.ancestors().skip(1).take(2) {
            let list = folder.join(LABELS);
            if !self.0.contains_key(folder) {
                let files = list
                    .is_file()
                    .then(|| parse::<LabelList>(&list))
                    .transpose();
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
                Some(FileLabel::Unlabeled) => {}
                Some(FileLabel::Whole { label }) => log.label_all(label),
                Some(FileLabel::Ranges { labels }) => {
                    let rows = log.values.len() / log.channels.len();
                    let segments = segments(labels, rows);
                    log.segments = segments
                        .with_context(|| format!("{}: {}", list.display(), log.path.display()))?;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// Makes segments that cover all `rows`. Rows outside the `parts` get no label.
fn segments(parts: &[LabelledRange], rows: usize) -> Result<Vec<Segment>> {
    let segment = |rows, label: Option<&str>| Segment {
        rows,
        label: label.map(Into::into),
        group: None,
    };
    let mut segments = Vec::new();
    let mut end = 0;
    for part in parts {
        if part.start_index < end || part.start_index > part.end_index || part.start_index >= rows {
            bail!("its labels overlap, or lie outside its {rows} samples");
        }
        segments.push(segment(end..part.start_index, None));
        end = part.end_index.saturating_add(1).min(rows);
        segments.push(segment(part.start_index..end, Some(&part.label)));
    }
    segments.push(segment(end..rows, None));
    segments.retain(|segment| !segment.rows.is_empty());
    Ok(segments)
}
