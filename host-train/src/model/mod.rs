//! A finished model on disk: its notes, its weights file, and data that is read as its input.

pub mod feature_names;
pub mod inputs;
pub mod notes;
pub mod weights;
