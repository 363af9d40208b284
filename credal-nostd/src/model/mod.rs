//! The `.credal` model file: checked once, then borrowed in place.

pub(crate) mod format;
pub(crate) mod layers;
mod member;
mod operator;
mod parse;
pub(crate) mod reader;
mod records;
mod scratch;

#[cfg(feature = "probe")]
pub use member::Layers;
pub use operator::Operator;
pub use parse::Model;
#[cfg(feature = "tooling")]
pub use scratch::Plan;
