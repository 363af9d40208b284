//! PNG and JPEG files.

mod decode;
mod folder;

pub(super) use decode::is_picture;
pub use decode::{open, pixels};
pub(super) use folder::load;
