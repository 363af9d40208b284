//! TensorFlow Lite files: int8 networks in, and a whole ensemble out.

mod builder;
mod ensemble;
mod graph;
mod lower;
mod member;
mod read;
mod schema;
mod table;
mod write;

pub use ensemble::Export;
pub use member::Member;
