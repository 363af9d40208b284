//! Lists the ways in which a set of paths can be read, each with its flag, for a refusal.

use super::{NamePattern, patterns};
use crate::dataset::LabelSource;
use crate::support::ui::{flag, list};
use std::collections::BTreeSet;

/// The most readings that a message shows.
const SHOWN: usize = 4;
/// Only so many of the first words of a path are tried as the label.
const WORDS: usize = 6;

/// Describes the readings of `paths` by `sources`, and those in which one word is the label.
pub fn describe(sources: &[LabelSource], paths: &[String]) -> String {
    let by_sources = sources.iter().map(|&source| {
        (
            format!("--label-from {}", source.flag()),
            patterns::classes(source, paths),
            BTreeSet::new(),
        )
    });
    let by_words = by_words(paths);
    // A class for each file is the last resort.
    let (lone, shared): (Vec<_>, Vec<_>) =
        by_sources.partition(|(_, labels, _)| labels.len() == paths.len());
    let mut readings = Vec::new();
    for (flag, labels, groups) in shared.into_iter().chain(by_words).chain(lone) {
        let is_new = readings.iter().all(|(_, other, _)| *other != labels);
        readings.extend(is_new.then_some((flag, labels, groups)));
    }
    let lines = readings.iter().take(SHOWN).map(|(flag, labels, groups)| {
        let some = |names: &BTreeSet<&str>| {
            list(names.iter().take(4)) + if names.len() > 4 { ", …" } else { "" }
        };
        match groups.is_empty() {
            true => format!("\n  {flag} for the classes {}", some(labels)),
            false => format!(
                "\n  {flag} for the classes {} and the groups {}",
                some(labels),
                some(groups)
            ),
        }
    });
    lines.collect()
}

type Reading<'a> = (String, BTreeSet<&'a str>, BTreeSet<&'a str>);

/// The readings in which one word of each path is the label. If just one other word recurs as well, it
/// is the group.
fn by_words(paths: &[String]) -> Vec<Reading<'_>> {
    let separators = Vec::from_iter(paths[0].matches(['/', '.', '_', '-', ' ']));
    let pattern = |fields: &[(usize, &str)]| {
        let last = fields.iter().map(|&(word, _)| word).max().unwrap_or(0);
        let word = |at| {
            fields
                .iter()
                .find(|&&(word, _)| word == at)
                .map_or("*", |&(_, field)| field)
        };
        let start =
            String::from_iter((0..=last).map(|at| format!("{}{}", word(at), separators[at])));
        // A pattern without a slash is for the file's own name.
        match !start.contains('/') && paths[0].contains('/') {
            true => start + "*/*",
            false => start + "*",
        }
    };
    let read = |fields: &[(usize, &str)]| {
        let text = pattern(fields);
        let pattern = NamePattern::new(&text).ok()?;
        let found = paths
            .iter()
            .map(|path| pattern.find(path))
            .collect::<Option<Vec<_>>>()?;
        let labels = BTreeSet::from_iter(found.iter().filter_map(|named| named.label));
        let groups = BTreeSet::from_iter(found.iter().filter_map(|named| named.group));
        let are_words = labels
            .iter()
            .all(|label| label.starts_with(char::is_alphabetic));
        (are_words && (2..paths.len()).contains(&labels.len()))
            .then(|| (flag("--names", [text]), labels, groups))
    };
    let words = (0..separators.len().min(WORDS))
        .filter_map(|word| Some((word, read(&[(word, "{label}")])?)));
    let mut words = Vec::from_iter(words);
    // Words with digits, as p1 or set2, are less often the classes.
    words.sort_by_key(|(_, (_, labels, _))| {
        labels
            .iter()
            .any(|label| label.contains(|c: char| c.is_ascii_digit()))
    });
    let places = Vec::from_iter(words.iter().map(|&(word, _)| word));
    let with_group = |(word, alone)| {
        let other = places.iter().find(|&&other| other != word);
        other
            .and_then(|&other| read(&[(word, "{label}"), (other, "{group}")]))
            .unwrap_or(alone)
    };
    words.into_iter().map(with_group).collect()
}
