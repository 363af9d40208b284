//! Groups of recordings that are not independent of one another.

use super::{Dataset, Form, Recording, Windowing};
use crate::support::ui::{Ui, list};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

/// The most pieces that a class's only recording is cut into.
const PIECES: usize = 4;

/// Recordings, each with its group.
#[derive(Clone, Debug)]
pub struct Grouped {
    /// The data set whose recordings are grouped.
    pub data: Dataset,
    /// Each recording's group, numbered from 0 without gaps.
    pub groups: Vec<usize>,
}

impl Grouped {
    /// Groups the recordings by the group column. Without one, each session of a stream is a group,
    /// and so is each input of any other form.
    pub fn new(data: Dataset) -> Self {
        let key = |(index, r): (usize, &Recording)| match &r.group {
            Some(group) => (Some(group.clone()), 0),
            None => (
                None,
                if data.form == Form::Stream {
                    r.session
                } else {
                    index
                },
            ),
        };
        let groups = number_distinct(data.recordings.iter().enumerate().map(key));
        Self { data, groups }
    }

    /// Groups the recordings for training. Without a group column, sessions and then recordings are
    /// divided until every class is in two groups.
    pub fn for_training(data: Dataset, windowing: Windowing, ui: &Ui) -> Self {
        let mut grouped = Self::new(data);
        if grouped.data.form != Form::Stream
            || grouped.data.recordings.iter().any(|r| r.group.is_some())
        {
            return grouped;
        }
        let single_group = grouped.single_group_classes();
        if single_group.is_empty() {
            let files = BTreeSet::from_iter(grouped.data.recordings.iter().map(|r| &r.source));
            if files.len() > grouped.count() {
                let files = files.len();
                let sessions = grouped.count();
                ui.say(format_args!(
                    "The {files} files continue one another as {sessions} recordings"
                ));
            }
            return grouped;
        }
        ui.warn(format_args!(
            "{} come from a single file or unbroken run each, so it is cut up and \
             the figures are optimistic; record each class in separate files, or \
             pass --group",
            list(&single_group)
        ));

        // Only the sessions that hold a class with a single group are divided.
        let is_in = |classes: &BTreeSet<String>, r: &Recording| {
            r.label
                .as_deref()
                .is_some_and(|label| classes.contains(label))
        };
        let recordings = &grouped.data.recordings;
        let divided = recordings
            .iter()
            .filter(|r| is_in(&single_group, r))
            .map(|r| r.session);
        let divided = BTreeSet::from_iter(divided);
        let regroup = |data: Dataset| {
            let keys = data.recordings.iter().enumerate();
            let groups = number_distinct(
                keys.map(|(i, r)| (r.session, divided.contains(&r.session).then_some(i))),
            );
            Self { data, groups }
        };
        grouped = regroup(grouped.data);

        let single_group = grouped.single_group_classes();
        let data = grouped.data;
        let pieces =
            data.recordings
                .iter()
                .flat_map(|recording| match is_in(&single_group, recording) {
                    true => data.pieces(recording, windowing.window),
                    false => vec![recording.clone()],
                });
        regroup(data.with_recordings(pieces.collect()))
    }

    /// Cuts each of the groups `cut` into a few, whose recordings each still hold a `window`.
    pub fn with_groups_cut(&self, cut: &BTreeSet<usize>, window: usize) -> Self {
        let mut pieces = Vec::new();
        for (recording, &group) in self.data.recordings.iter().zip(&self.groups) {
            let parts = match cut.contains(&group) {
                true => self.data.pieces(recording, window),
                false => vec![recording.clone()],
            };
            for part in parts {
                let key = (group, cut.contains(&group).then_some(pieces.len() % PIECES));
                pieces.push((key, part));
            }
        }
        let (keys, recordings): (Vec<_>, _) = pieces.into_iter().unzip();
        Self {
            data: self.data.with_recordings(recordings),
            groups: number_distinct(keys.into_iter()),
        }
    }

    /// Counts the groups.
    pub fn count(&self) -> usize {
        self.groups.iter().max().map_or(0, |last| last + 1)
    }

    /// Each group's name: the group column's value, or else the name of its first file or input.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![String::new(); self.count()];
        for (recording, &group) in self.data.recordings.iter().zip(&self.groups).rev() {
            names[group] = match (&recording.group, self.data.form) {
                (Some(name), _) => name.to_string(),
                (None, Form::Stream) => recording.source.to_string(),
                (None, _) => recording.locate(0),
            };
        }
        names
    }

    /// Appends the recordings of `other`, whose groups stay apart from these.
    pub fn joined(self, other: &Self) -> Self {
        let first = self.count();
        let mut both = self;
        both.data
            .recordings
            .extend_from_slice(&other.data.recordings);
        both.groups
            .extend(other.groups.iter().map(|group| first + group));
        both
    }

    /// Keeps the recordings that pass `keep`, which is given each with its group.
    pub fn filter(&self, keep: impl Fn(&Recording, usize) -> bool) -> Self {
        let kept = self
            .data
            .recordings
            .iter()
            .zip(&self.groups)
            .filter(|(r, g)| keep(r, **g));
        Self {
            groups: number_distinct(kept.clone().map(|(_, group)| group)),
            data: self
                .data
                .with_recordings(kept.map(|(r, _)| r.clone()).collect()),
        }
    }

    /// The groups that each class is in.
    fn groups_of_classes(&self) -> BTreeMap<&str, BTreeSet<usize>> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for (recording, &group) in self.data.recordings.iter().zip(&self.groups) {
            if let Some(label) = recording.label.as_deref() {
                groups.entry(label).or_default().insert(group);
            }
        }
        groups
    }

    /// The classes that lie in a single group.
    pub fn single_group_classes(&self) -> BTreeSet<String> {
        let classes = self.groups_of_classes().into_iter();
        classes
            .filter(|(_, groups)| groups.len() == 1)
            .map(|(label, _)| label.into())
            .collect()
    }
}

impl Dataset {
    /// Cuts `recording` into up to [`PIECES`], each of which holds a `window`.
    fn pieces(&self, recording: &Recording, window: usize) -> Vec<Recording> {
        let length = self.length(recording);
        let pieces = (length / window).clamp(1, PIECES);
        let edge = |piece| piece * length / pieces;
        let piece = |piece| self.excerpt(recording, edge(piece)..edge(piece + 1));
        (0..pieces).map(piece).collect()
    }
}

/// Numbers the distinct keys in the order that they first come.
pub(crate) fn number_distinct<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}
