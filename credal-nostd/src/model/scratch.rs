//! How a classifier divides its scratch memory.

use core::mem;
use zerocopy::{FromBytes, IntoBytes};

/// The length of each buffer, in its own elements.
#[derive(Clone, Copy)]
pub struct Plan {
    pub set: usize,
    pub fft: usize,
    pub window: usize,
    pub logits: usize,
    pub features: usize,
    /// Each of two.
    pub activations: usize,
    pub patch: usize,
}

/// The buffers of a [`Plan`].
pub struct Buffers<'a> {
    pub set: &'a mut [u32],
    pub fft: &'a mut [[i16; 2]],
    pub features: &'a mut [i8],
    pub activations: [&'a mut [i8]; 2],
    pub patch: &'a mut [i8],
    pub window: &'a mut [i16],
    pub logits: &'a mut [i16],
}

impl Plan {
    /// Enough at any alignment.
    pub fn bytes(&self) -> usize {
        4 * (self.set + self.fft)
            + (self.features + 2 * self.activations + self.patch)
            + 2 * (self.window + self.logits)
            + (align_of::<u32>() - 1)
    }

    /// `None` if `scratch` is shorter than [`bytes`](Self::bytes), however it is aligned.
    pub fn divide<'a>(&self, scratch: &'a mut [u8]) -> Option<Buffers<'a>> {
        let slack = scratch.as_ptr().addr().wrapping_neg() % align_of::<u32>();
        let free = &mut scratch.get_mut(slack..self.bytes())?;
        // All but the last two are whole words, so each starts aligned.
        Some(Buffers {
            set: take(free, self.set)?,
            fft: take(free, self.fft)?,
            features: take(free, self.features)?,
            activations: [take(free, self.activations)?, take(free, self.activations)?],
            patch: take(free, self.patch)?,
            window: take(free, self.window)?,
            logits: take(free, self.logits)?,
        })
    }
}

fn take<'a, T: FromBytes + IntoBytes>(free: &mut &'a mut [u8], len: usize) -> Option<&'a mut [T]> {
    let (taken, rest) = <[T]>::mut_from_prefix_with_elems(mem::take(free), len).ok()?;
    *free = rest;
    Some(taken)
}
