//! The names that can hold a file's label.

/// The name that holds a file's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelSource {
    /// The folder in DATA that it lies in, as in walk/1.csv
    Folder,
    /// Its name up to a dot or a number, as in up-down.3r7u.json or up-down_07.csv
    Prefix,
    /// Its name's first word, as in walk_alice.csv
    FirstWord,
}

impl LabelSource {
    /// Every source, in the order in which they are tried for a guess.
    pub(crate) const ALL: [Self; 3] = [Self::Folder, Self::Prefix, Self::FirstWord];

    /// What a model remembers in place of a label column's name.
    pub(crate) fn column(self) -> &'static str {
        match self {
            Self::Folder => "(folder)",
            Self::Prefix => "(prefix)",
            Self::FirstWord => "(first word)",
        }
    }

    /// Its name after `--label-from`.
    pub(crate) fn flag(self) -> String {
        self.noun().replace(' ', "-")
    }

    /// Its name in a sentence.
    pub(crate) fn noun(self) -> &'static str {
        self.column().trim_matches(['(', ')'])
    }

    /// The one that a model's label column stands for, if it is no real column.
    pub fn of_column(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|source| source.column() == name)
    }
}
