//! Data in memory: recordings, windows, labels, groups and splits. Nothing here opens a file.

mod checks;
mod copies;
mod groups;
mod hashing;
mod label_source;
mod labels;
mod layout;
mod overlap;
mod reading;
mod recordings;
mod repeats;
mod seen;
mod split;

pub use groups::Grouped;
pub(crate) use groups::number;
pub use label_source::LabelSource;
pub use layout::Layout;
pub use reading::{Reading, TimeUnit};
pub use recordings::{Dataset, Form, Rate, Recording, WindowIndex, Windowing};
pub use seen::{Resolution, Seen};
pub use split::Folds;
