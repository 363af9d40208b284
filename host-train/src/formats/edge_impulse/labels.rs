//! Reads an export's `info.labels`, which lists the labels of its files.

use super::json::parse;
use crate::dataset::LabelSource;
use crate::formats::Columns;
use crate::formats::log::{LogFile, Segment};
use crate::support::ui::{flag, list};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

const LABELS: &str = "info.labels";

#[derive(Deserialize)]
struct LabelList {
    files: Vec<ListedFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedFile {
    path: PathBuf,
    label: Option<FileLabel>,
    label_map: Option<FileLabel>,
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
    KeyValues {
        labels: BTreeMap<String, String>,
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
pub struct LabelLists(HashMap<PathBuf, HashMap<PathBuf, ListedFile>>);

impl LabelLists {
    /// Labels `log`, which must have rows, from a list in its folder or the one above. `columns` may
    /// name the keys of its label and its group. Returns whether either list has the file.
    pub fn apply(&mut self, log: &mut LogFile, columns: &Columns) -> Result<bool> {
        let path = log.path.clone();
        for folder in path.ancestors().skip(1).take(2) {
            let name = || folder.join(LABELS).display().to_string();
            if !self.0.contains_key(folder) {
                self.0
                    .insert(folder.into(), read(folder).with_context(name)?);
            }
            if let Some(file) = self.0[folder].get(&path) {
                file.apply(log, columns)
                    .with_context(|| format!("{}: {}", name(), path.display()))?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The files that the list in `folder` has, by their paths.
fn read(folder: &Path) -> Result<HashMap<PathBuf, ListedFile>> {
    let path = folder.join(LABELS);
    let list = path
        .is_file()
        .then(|| parse::<LabelList>(&path))
        .transpose()?;
    let files = list.into_iter().flat_map(|list| list.files);
    Ok(files.map(|file| (folder.join(&file.path), file)).collect())
}

impl ListedFile {
    fn apply(&self, log: &mut LogFile, columns: &Columns) -> Result<()> {
        let none = BTreeMap::new();
        let pairs = match (&self.label_map, &self.label) {
            (Some(FileLabel::KeyValues { labels }), _)
            | (_, Some(FileLabel::KeyValues { labels })) => labels,
            _ => &none,
        };
        // A flag names a key that must be there, and a model one that may be.
        let pair = |named: &Option<String>, usual: &Option<String>| match named {
            Some(key) => pairs.get_key_value(key).map(Some).with_context(|| {
                format!("it has no key {key:?}, but only [{}]", list(pairs.keys()))
            }),
            None => Ok(usual.as_ref().and_then(|key| pairs.get_key_value(key))),
        };
        let group = pair(&columns.group, &columns.usual_group)?;
        let mut label = pair(&columns.label, &columns.usual_label)?;
        log.label_column = Some(LabelSource::Prefix.column().into());
        match &self.label {
            _ if label.is_some() => {}
            Some(FileLabel::Whole { label })
                if pairs.is_empty() || !["", "-"].contains(&&**label) =>
            {
                log.label_all(label)
            }
            Some(FileLabel::Ranges { labels }) => {
                ensure!(
                    log.skipped.is_empty(),
                    "its labels count samples, but some of those are damaged"
                );
                log.segments = segments(labels, log.rows())?;
            }
            _ => {
                let mut others = pairs.iter().filter(|&other| Some(other) != group);
                label = others.next();
                if let (Some((first, _)), Some((second, _))) = (label, others.next()) {
                    bail!(
                        "it has labels under several keys; pass {} or {}",
                        flag("--label", [first]),
                        flag("--label", [second])
                    );
                }
            }
        }
        if let Some((key, label)) = label {
            log.label_column = Some(key.clone());
            log.label_all(label);
        }
        if let Some((key, group)) = group {
            log.group_column = Some(key.clone());
            log.group_all(group.as_str().into());
        }
        Ok(())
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
