//! The parts of a file's path that can hold its label.

/// The part of a file's path that holds its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelSource {
    /// The outermost folder below the data's, as in `walk/1.csv`.
    Folder,
    /// The file's name up to a dot or a number, as in `up-down.3r7u.json` or `up-down_07.csv`.
    Prefix,
    /// The first word of the file's name, as in `walk_alice.csv`.
    FirstWord,
    /// The place of `{label}` in the pattern of `--names`.
    Pattern,
}

impl LabelSource {
    /// The sources that can be guessed, in the order in which they are tried.
    pub(crate) const GUESSED: [Self; 3] = [Self::Folder, Self::Prefix, Self::FirstWord];

    /// What a model remembers in place of a label column's name.
    pub(crate) fn column(self) -> &'static str {
        match self {
            Self::Folder => "(folder)",
            Self::Prefix => "(prefix)",
            Self::FirstWord => "(first word)",
            Self::Pattern => "(name)",
        }
    }

    /// The source's name as a value of `--label-from`.
    pub(crate) fn flag(self) -> String {
        self.noun().replace(' ', "-")
    }

    /// The source's name in a message.
    pub(crate) fn noun(self) -> &'static str {
        self.column().trim_matches(['(', ')'])
    }

    /// The source that a model's label column stands for; `None` if `name` is a real column.
    pub fn of_column(name: &str) -> Option<Self> {
        Self::GUESSED
            .into_iter()
            .chain([Self::Pattern])
            .find(|source| source.column() == name)
    }
}
