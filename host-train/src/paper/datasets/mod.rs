//! The public data sets and the pretrained weights that the papers use.

mod catalogue;
mod download;
mod formats;
mod images;
mod sources;

pub use catalogue::{ImageSet, ImageSplit};
pub use download::sha256_of;
pub use images::Images;
pub use sources::Sources;
