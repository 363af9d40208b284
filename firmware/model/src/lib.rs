//! The model that `CREDAL_MODEL` named at build time, and the rate to sample at: the model's, or
//! else `CREDAL_RATE`, or else 50 Hz.

#![no_std]

include!(concat!(env!("OUT_DIR"), "/sizes.rs"));

#[repr(C, align(4))]
struct Aligned<T: ?Sized>(T);

static ALIGNED: &Aligned<[u8]> =
    &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/model.credal")));

/// The model file, aligned for the fastest kernels; empty without one.
pub static FILE: &[u8] = &ALIGNED.0;
