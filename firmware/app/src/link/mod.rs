//! The device's end of the link.

mod meter;
mod replay;
mod server;

pub use meter::{Meter, Unmetered};
pub use server::{Field, Server};

use credal_nostd::link::{CHUNK, Chunk};

/// Splits `values` into chunks that each fit a message.
pub fn chunks<T: Copy>(values: &[T]) -> impl Iterator<Item = Chunk<T>> {
    values.chunks(CHUNK).flat_map(Chunk::from_slice)
}
