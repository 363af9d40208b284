//! Fixed-point arithmetic. "Qn" means an integer that counts steps of 2⁻ⁿ.

mod log;
mod rescale;
mod root;
mod wide;

pub(crate) use log::{exp2_neg, log2};
pub use rescale::Rescale;
pub(crate) use root::sqrt;
pub(crate) use wide::high;

/// The fraction bits of a logarithm, which is Q20.
pub(crate) const LOG_BITS: u32 = 20;
/// The fraction bits of a probability or another value up to 1, which is Q30.
pub(crate) const UNIT_BITS: u32 = 30;
/// The number 1 in Q30.
pub(crate) const ONE: u32 = 1 << UNIT_BITS;
