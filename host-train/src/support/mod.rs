//! Services that every command needs: messages, safe writes, colours and seeded randomness.

pub(crate) mod files;
pub(crate) mod palette;
pub(crate) mod replace;
pub mod seed;
pub(crate) mod tensor_file;
pub mod ui;
