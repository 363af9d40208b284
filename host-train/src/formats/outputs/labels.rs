//! Reads each input's class and group, as numbers.

use crate::dataset::number_distinct;
use crate::formats::label_file;
use crate::formats::text::Dialect;
use anyhow::{Context, Result, anyhow};
use std::path::Path;

/// Reads each input's true class, an index below `classes`.
pub fn read_classes(path: &Path, inputs: usize, classes: usize) -> Result<Vec<usize>> {
    let class = |(input, text): (usize, String)| {
        let class = text
            .parse()
            .ok()
            .filter(|x: &f64| x.fract() == 0.0 && (0.0..classes as f64).contains(x));
        class.map(|class| class as usize).ok_or_else(|| {
            anyhow!(
                "input {input} has the label {text:?}, but labels are class indices from 0 to {}",
                classes - 1
            )
        })
    };
    let labels = label_file::read(Dialect::default(), path, inputs, "label")
        .and_then(|texts| texts.into_iter().enumerate().map(class).collect());
    labels.with_context(|| path.display().to_string())
}

/// Reads each input's group, numbered from 0, and each group's name.
pub fn read_groups(path: &Path, inputs: usize) -> Result<(Vec<usize>, Vec<String>)> {
    let texts = label_file::read(Dialect::default(), path, inputs, "group")
        .with_context(|| path.display().to_string())?;
    let groups = number_distinct(texts.iter());
    let mut names = Vec::new();
    for (&group, text) in groups.iter().zip(texts) {
        if group == names.len() {
            names.push(text);
        }
    }
    Ok((groups, names))
}
