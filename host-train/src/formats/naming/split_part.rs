//! The names of the parts of data that comes split.

use crate::formats::gzip::unpacked_name;

/// The purpose of a file or a folder in data that comes split.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SplitPart {
    Training,
    Validation,
    Test,
}

impl SplitPart {
    /// Recognises a part by the last word of a `name` such as `testing` or `Motions_TRAIN.ts`.
    pub fn named(name: &str) -> Option<Self> {
        let stem = unpacked_name(name.as_ref())
            .file_stem()?
            .to_str()?
            .to_lowercase();
        match stem.rsplit(['_', '-', ' ']).next()? {
            "train" | "training" => Some(Self::Training),
            "val" | "valid" | "validation" => Some(Self::Validation),
            "test" | "testing" => Some(Self::Test),
            _ => None,
        }
    }
}
