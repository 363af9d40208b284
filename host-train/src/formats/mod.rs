//! From the user's files to recordings, windows and groups.

mod arrays;
mod columns;
mod csv_log;
mod doubts;
mod family;
pub(crate) mod folder;
pub(crate) mod idx;
mod impulse;
pub(crate) mod list;
mod load;
mod log;
mod logs;
pub(crate) mod names;
mod naming;
pub(crate) mod npy;
pub mod outputs;
mod parts;
pub(crate) mod picture;
mod pictures;
mod sensors;
mod series;
pub(crate) mod text;
mod time;
pub mod watch;
mod wav;
mod write;

pub use columns::Columns;
pub use load::load;
pub use parts::OwnSplit;
pub use text::{Decimal, Encoding};
pub use write::LogFormat;
