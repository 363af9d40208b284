//! The usual ways to put a label in a file's path, and which of them fits a set of paths.

use crate::dataset::LabelSource;
use crate::formats::columns::names;
use crate::formats::text::{tokens, words};
use std::collections::{BTreeMap, BTreeSet};

const SEPARATORS: [char; 4] = ['.', '_', '-', ' '];

/// The label that `source` finds in `path`, which is relative to the data's folder.
pub fn label(source: LabelSource, path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let label = match source {
        LabelSource::Folder => path.split_once('/')?.0,
        LabelSource::Pattern => return None,
        LabelSource::FirstWord => stem.split(SEPARATORS).next()?,
        LabelSource::Prefix => {
            let is_end = |&(at, separator): &(usize, &str)| {
                let word = stem[at + 1..].split(SEPARATORS).next().unwrap_or_default();
                separator == "."
                    || (!stem.contains('.') && word.contains(|c: char| c.is_ascii_digit()))
            };
            match stem.match_indices(SEPARATORS).find(is_end) {
                Some((at, _)) => &stem[..at],
                None => Some(stem.trim_end_matches(|c: char| c.is_ascii_digit()))
                    .filter(|rest| !rest.is_empty())
                    .unwrap_or(stem),
            }
        }
    };
    Some(label).filter(|label| !label.is_empty())
}

/// The different labels that `source` finds in `paths`.
pub fn classes(source: LabelSource, paths: &[String]) -> BTreeSet<&str> {
    paths
        .iter()
        .filter_map(|path| label(source, path))
        .collect()
}

/// Guesses the labels' source: the first that labels every file, and gives the same label to
/// several files but not to all.
pub fn guess(paths: &[String]) -> Option<LabelSource> {
    // LABEL.ID.EXTENSION is Edge Impulse's way, and there the folders mean something else.
    let is_dotted = paths.iter().all(|path| {
        path.rsplit('/')
            .next()
            .is_some_and(|name| name.matches('.').count() > 1)
    });
    let sources = is_dotted
        .then_some(LabelSource::Prefix)
        .into_iter()
        .chain(LabelSource::GUESSED);
    let count = |source: LabelSource| {
        let labels: Option<BTreeSet<_>> = paths.iter().map(|path| label(source, path)).collect();
        labels.map_or(0, |labels| labels.len())
    };
    let shared = sources
        .into_iter()
        .filter(|&source| !is_ruled_out(source, paths))
        .find(|&source| (2..paths.len()).contains(&count(source)));
    // If no label is shared, each class may have one file, provided that its name is no mere
    // number.
    let is_named = |source: LabelSource| {
        paths
            .iter()
            .filter_map(|path| label(source, path))
            .all(|label| label.starts_with(char::is_alphabetic))
    };
    shared.or_else(|| {
        [LabelSource::Folder, LabelSource::Prefix]
            .into_iter()
            .find(|&source| count(source) >= 2 && is_named(source) && !is_ruled_out(source, paths))
    })
}

/// Whether `source` cannot be meant, although it would give classes, since the prefixes give better
/// ones.
fn is_ruled_out(source: LabelSource, paths: &[String]) -> bool {
    let mut files = BTreeMap::<_, usize>::new();
    for label in paths.iter().filter_map(|path| label(source, path)) {
        *files.entry(label).or_default() += 1;
    }
    let is_person = |folder: &&str| match &tokens(folder)[..] {
        [word, number] => {
            number.parse::<u32>().is_ok() && (word == "p" || names::is_identifier(word))
        }
        _ => false,
    };
    let is_unlikely = match source {
        // p1/walk_1.csv and p2/walk_1.csv are two people's.
        LabelSource::Folder => files.keys().all(is_person),
        // Among side_up, side_down, hard_shake, soft_shake and still, most first words are no class
        // of several files.
        LabelSource::FirstWord => {
            2 * files.values().filter(|&&count| count == 1).count() > files.len()
                && paths
                    .iter()
                    .all(|path| !path.contains(|c: char| c.is_ascii_digit()))
        }
        LabelSource::Prefix | LabelSource::Pattern => false,
    };
    is_unlikely && prefix_fits_too(source, paths) == Some(true)
}

/// The sources to offer if `paths` can be read otherwise than by `source`, and give other classes then.
pub fn rivals(source: LabelSource, paths: &[String]) -> Option<Vec<LabelSource>> {
    if prefix_fits_too(source, paths) == Some(true) {
        return Some(vec![source, LabelSource::Prefix]);
    }
    let labels = classes(source, paths);
    let halves = labels
        .iter()
        .map(|label| label.split_once(SEPARATORS))
        .collect::<Option<Vec<_>>>()?;
    let [firsts, rests] =
        [0, 1].map(|half| BTreeSet::from_iter(halves.iter().map(|&(a, b)| [a, b][half])).len());
    let has_parts = match source {
        // Each of walk_1/, walk_2/ and run_1/ may be one recording of a class.
        LabelSource::Folder => {
            let are_numbered = halves.iter().all(|(_, rest)| rest.parse::<u32>().is_ok());
            (labels.len() == paths.len() || are_numbered) && (2..labels.len()).contains(&firsts)
        }
        // In ann_walk_1, ann_run_1, bo_walk_1 and bo_run_1, either word may be the class, or both.
        _ => firsts > 1 && rests > 1 && labels.len() == firsts * rests,
    };
    has_parts.then(|| vec![source])
}

/// Whether the prefixes fit `paths` as well as `source` does, and give other classes.
fn prefix_fits_too(source: LabelSource, paths: &[String]) -> Option<bool> {
    let both = paths
        .iter()
        .map(|path| label(source, path).zip(label(LabelSource::Prefix, path)));
    let pairs = both.collect::<Option<BTreeSet<_>>>()?;
    let labels = BTreeSet::from_iter(pairs.iter().map(|pair| pair.0)).len();
    let fits = match source {
        LabelSource::Prefix | LabelSource::Pattern => false,
        // The prefix fits too if most folders hold the same few words, as in ann/walk_1.csv and
        // walk/ann_1.csv.
        LabelSource::Folder => {
            let prefixes = BTreeSet::from_iter(pairs.iter().map(|pair| pair.1));
            let is_word = |prefix: &&str| !prefix.contains(|c: char| c.is_ascii_digit());
            prefixes.len() > 1
                && prefixes.iter().all(is_word)
                && 4 * pairs.len() >= 3 * labels * prefixes.len()
        }
        // What follows the label recurs among the classes in walk_ann.csv and run_ann.csv,
        // but not in side_up.csv and hard_shake.csv, where it is part of the label.
        LabelSource::FirstWord => {
            let mut rests = BTreeMap::<_, usize>::new();
            for (label, prefix) in &pairs {
                *rests.entry(prefix.strip_prefix(label)?).or_default() += 1;
            }
            let recurring: usize = rests.values().filter(|&&count| count > 1).sum();
            // The label may also be a later word, as in p1_walk.csv or ann_walk_left.csv.
            let is_numbered = |label: &str| label.contains(|c: char| c.is_ascii_digit());
            3 * recurring < 2 * pairs.len()
                || pairs.iter().all(|(label, _)| is_numbered(label))
                || rests.keys().all(|rest| words(rest).len() > 1)
        }
    };
    Some(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_of_naming_files_give_their_labels() {
        for (paths, expected) in [
            (
                "hall/tea-black.165.csv hall/gin.166.csv yard/gin.167.csv",
                "tea-black gin gin",
            ),
            ("walk/1.csv walk/ann/2.csv run/1.csv", "walk walk run"),
            ("bus/a/1.csv train/a/1.csv train/b/1.csv", "bus train train"),
            (
                "up-down-1.csv up-down-2.csv class3_0a.csv",
                "up-down up-down class3",
            ),
            ("walk1.csv walk2.csv run1.csv", "walk walk run"),
            ("walk_ann.csv walk_bo.csv run_ann.csv", "walk walk run"),
            ("walk.csv run.csv", "walk run"),
            ("log1.csv log2.csv log3.csv", ""),
            ("1.csv 2.csv", ""),
        ] {
            let paths = Vec::from_iter(paths.split(' ').map(String::from));
            let source = guess(&paths);
            let labels = Vec::from_iter(paths.iter().filter_map(|path| label(source?, path)));
            assert_eq!(labels.join(" "), expected);
        }
    }
}
