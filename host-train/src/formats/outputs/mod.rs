//! Reads the outputs of any ensemble, one input at a time, with their labels and groups.

mod convert;
mod csv_rows;
mod labels;
mod reader;
mod write;

pub use convert::Values;
pub(crate) use labels::{read_classes, read_groups};
pub use reader::OutputReader;
pub use write::npy;
