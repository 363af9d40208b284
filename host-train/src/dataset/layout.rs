//! What a command expects of its data.

use super::Rate;

/// What the inputs are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Whatever the files show. Rows are a stream if a time column shows one, and else a table.
    Detect,
    /// Independent rows.
    Table,
    /// Samples, at this rate if one is given and the files show theirs.
    Stream(Option<Rate>),
    /// Images of this height and width. Pictures are scaled to it.
    Images([usize; 2]),
}
