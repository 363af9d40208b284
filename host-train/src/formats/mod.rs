//! Reads the user's files. `load` turns any of them into a [`Dataset`](crate::dataset::Dataset).
//!
//! Each group of modules below depends only on itself and on later groups.

// The loader, which picks the files and their format, and then checks what was read.
mod ambiguity;
mod load;
mod naming;
mod sensors;

// The formats.
mod csv;
mod edge_impulse;
pub(crate) mod idx;
mod label_file;
mod npy;
mod npz;
pub mod outputs;
pub(crate) mod picture;
mod ts;
pub mod watch;
mod wav;

// What several formats share.
mod columns;
pub(crate) mod folder;
pub(crate) mod gzip;
mod log;
mod request;
pub(crate) mod text;

pub use csv::LogFormat;
pub use load::{PresetSplit, load, load_in_parts};
pub use naming::NamePattern;
pub use request::Columns;
