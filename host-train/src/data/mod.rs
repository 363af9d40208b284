//! From the user's files to recordings, windows and groups.

mod arrays;
mod checks;
mod columns;
mod csv_log;
mod dataset;
pub(crate) mod folder;
mod groups;
pub(crate) mod idx;
mod impulse;
mod layout;
pub(crate) mod list;
mod load;
mod log;
mod logs;
mod naming;
pub(crate) mod npy;
pub(crate) mod picture;
mod pictures;
mod series;
mod split;
pub(crate) mod text;
mod time;
pub mod watch;
mod wav;
mod write;

pub use columns::Columns;
pub use dataset::{Dataset, Form, Place, Rate, Recording, Windowing};
pub use groups::Grouped;
pub(crate) use groups::number;
pub use layout::Layout;
pub use load::{load, own_split};
pub use naming::LabelSource;
pub use text::Decimal;
pub use write::LogFormat;
