//! Data in memory: recordings, windows, labels, groups and splits. Nothing here opens a file.

mod accents;
mod bandwidth;
mod duplicates;
mod events;
mod excerpts;
mod form;
mod groups;
mod label_source;
mod labels;
mod options;
mod rate;
mod recordings;
mod rows;
mod signal;
mod sound;
mod split;
mod streams;
mod warnings;
mod windows;

pub(crate) use accents::{composed, spelt_like};
pub use duplicates::{Resolution, Seen};
pub use excerpts::Framing;
pub use form::{ExpectedForm, Form};
pub use groups::Grouped;
pub(crate) use groups::number_distinct;
pub use label_source::LabelSource;
pub(crate) use labels::ONLY_NORMAL;
pub use options::{Decimal, Encoding, ReadOptions, TimeUnit};
pub use rate::Rate;
pub(crate) use rate::{four_digits, is_same_hertz};
pub use recordings::{Dataset, Recording};
pub use signal::Signal;
pub(crate) use sound::has_counts;
pub use split::Folds;
pub use streams::Stream;
pub use windows::{WindowIndex, Windowing};
