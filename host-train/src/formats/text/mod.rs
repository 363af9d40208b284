//! Text as people save it: its encodings, and its ways of writing numbers and times.

pub(super) mod datetime;
mod encoding;
mod formula;
pub(super) mod limit;
mod lines;
mod number;
mod words;

pub(super) use encoding::{TextDecoder, open};
pub use formula::inert;
pub(super) use formula::plain;
pub(super) use lines::Lines;
pub(super) use number::{Numbers, as_integer, shortened};
pub(super) use words::{tokens, words};

use crate::dataset::{Decimal, Encoding};

/// The delimiters, the most preferred first. A comma is last, since it may also be inside numbers.
pub(super) const DELIMITERS: [u8; 4] = *b"\t;|,";

/// What the user or a model says of how a file is written.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dialect {
    /// The decimal mark, whatever the cells show.
    pub decimal: Option<Decimal>,
    /// The decimal mark if the cells leave it open.
    pub usual_decimal: Option<Decimal>,
    /// The encoding of cells that are not UTF-8.
    pub encoding: Option<Encoding>,
    /// The delimiter, whatever the lines show.
    pub delimiter: Option<u8>,
    /// A further delimiter that the lines may have.
    pub usual_delimiter: Option<u8>,
}
