//! From the user's files to recordings, windows and groups.

mod arrays;
mod checks;
mod columns;
mod dataset;
pub(crate) mod folder;
mod groups;
pub(crate) mod idx;
mod layout;
pub(crate) mod lines;
pub(crate) mod list;
mod load;
mod log;
mod logs;
pub(crate) mod npy;
pub(crate) mod picture;
mod pictures;
mod split;
mod time;
pub mod watch;
mod write;

pub use columns::Columns;
pub use dataset::{Dataset, Form, Place, Rate, Recording, Windowing};
pub use groups::Grouped;
pub(crate) use groups::number;
pub use layout::Layout;
pub use load::load;
pub use write::LogFormat;
