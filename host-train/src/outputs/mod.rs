//! Reads the outputs of any ensemble, one input at a time, with their labels and groups.

mod column;
mod convert;
mod labelled;
mod reader;
mod rows;
mod write;

pub use convert::Values;
pub use labelled::cases;
pub use reader::Reader;
pub use write::npy;
