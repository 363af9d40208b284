//! Makes labels and groups one if they differ only in how their accents are stored.
//!
//! Unicode can write `é` as one character, as keyboards do, or as `e` and an accent, as macOS often
//! does in the names of files. A label keeps its spelling until it meets the other one, since the
//! spelling decides the classes' order, which an imported network's outputs follow.

use super::Dataset;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// `text` with each accented letter as one character, which is Unicode's form NFC.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// `label` as it is spelt among the `known` labels, or else unchanged. An exact match comes first.
pub fn spelt_like<'a>(known: impl IntoIterator<Item = &'a str>, label: &'a str) -> &'a str {
    let alike = (known.into_iter()).filter(|other| other.nfc().eq(label.nfc()));
    alike.min_by_key(|other| *other != label).unwrap_or(label)
}

impl Dataset {
    /// Composes the groups' names, and each label that has several spellings.
    pub fn with_one_spelling(mut self) -> Self {
        let groups = self.recordings.iter_mut().flat_map(|r| &mut r.group);
        for group in groups.filter(|group| !is_nfc(group)) {
            *group = composed(group).into();
        }
        let mut spellings = HashMap::<String, usize>::new();
        for label in HashSet::<&Arc<str>>::from_iter(self.accented_labels().map(|label| &*label)) {
            *spellings.entry(composed(label)).or_default() += 1;
        }
        spellings.retain(|_, count| *count > 1);
        self.with_labels_spelt_like(&Vec::from_iter(spellings.into_keys()))
    }

    /// Spells the labels as the `known` ones are spelt.
    pub fn with_labels_spelt_like(mut self, known: &[String]) -> Self {
        let mut spellings = HashMap::<Arc<str>, Arc<str>>::new();
        for label in self.accented_labels() {
            let spelling = spellings.entry(label.clone());
            let known = known.iter().map(String::as_str);
            *label = (spelling.or_insert_with(|| spelt_like(known, label).into())).clone();
        }
        self
    }

    fn accented_labels(&mut self) -> impl Iterator<Item = &mut Arc<str>> {
        let labels = self.recordings.iter_mut().flat_map(|r| &mut r.label);
        labels.filter(|label| !label.is_ascii())
    }
}
