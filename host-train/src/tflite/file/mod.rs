//! A `.tflite` file's bytes, and its first subgraph as plain data.

mod read;
mod schema;
mod subgraph;
mod table;
mod write;

pub use read::read;
pub use schema::{ElementType, FusedActivation, OpCode};
pub use subgraph::{Operation, Options, Subgraph, Tensor, axis};
pub use write::write;
