//! Reads the outputs of any ensemble, one input at a time, with their labels and groups.

pub(crate) mod column;
mod convert;
mod reader;
mod rows;
mod write;

pub use convert::Values;
pub use reader::Reader;
pub use write::npy;
