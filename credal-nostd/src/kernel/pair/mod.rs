//! Two `i16` in a word, as a complex number. With Arm's DSP extension each operation on both halves
//! is an instruction or a few, so the FFT is written once, on this type.

#[cfg(arm_dsp)]
mod dsp;
#[cfg(not(arm_dsp))]
mod portable;

#[cfg(arm_dsp)]
pub use dsp::Pair;
#[cfg(not(arm_dsp))]
pub use portable::Pair;
