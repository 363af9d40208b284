//! How a classifier divides its scratch memory.

use crate::Error;
use crate::kernel::padded;
use zerocopy::{FromBytes, transmute_mut};

/// The bytes of each part of the scratch memory.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The samples.
    pub window: usize,
    /// The members' input.
    pub features: usize,
    /// Their outputs.
    pub logits: usize,
    /// The credal set.
    pub set: usize,
    /// Shared by the features' FFT, each layer and the guard, and as long as the hungriest needs.
    pub arena: usize,
}

/// The buffers of a [`Plan`].
pub struct Buffers<'a> {
    pub set: &'a mut [u32],
    pub arena: &'a mut [i32],
    pub features: &'a mut [i8],
    pub window: &'a mut [i16],
    pub logits: &'a mut [i16],
}

impl Plan {
    /// Enough at any alignment.
    pub fn bytes(&self) -> usize {
        let halves = self.window + self.logits;
        self.set + self.arena + padded(self.features) + halves + (align_of::<u32>() - 1)
    }

    /// Fails if `scratch` is shorter than [`bytes`](Self::bytes), however it is aligned.
    #[inline]
    pub(crate) fn divide<'a>(&self, scratch: &'a mut [u8]) -> Result<Buffers<'a>, Error> {
        let needed = self.bytes();
        self.buffers(scratch)
            .ok_or(Error::ScratchTooSmall { needed })
    }

    #[inline]
    fn buffers<'a>(&self, scratch: &'a mut [u8]) -> Option<Buffers<'a>> {
        let slack = scratch.as_ptr().addr().wrapping_neg() % align_of::<u32>();
        let free = scratch.get_mut(slack..self.bytes())?;
        let words = (self.set + self.arena + padded(self.features)) / 4;
        let (mut words, rest) = <[u32]>::mut_from_prefix_with_elems(free, words).ok()?;
        let halves = (self.window + self.logits) / 2;
        let (halves, _) = <[i16]>::mut_from_prefix_with_elems(rest, halves).ok()?;
        let (window, logits) = halves.split_at_mut_checked(self.window / 2)?;
        let set = words.split_off_mut(..self.set / 4)?;
        let arena = words.split_off_mut(..self.arena / 4)?;
        Some(Buffers {
            set,
            arena: transmute_mut!(arena),
            features: transmute_mut!(words),
            window,
            logits,
        })
    }
}
