//! The memory that layers pass their values through.
//!
//! Each layer writes at the end opposite its input and works in between, so a network needs only as
//! much as its hungriest layer.

use crate::kernel::{LANES, padded};
use crate::signal::Window;
use zerocopy::{transmute_mut, transmute_ref};

/// What a layer reads, writes and works in.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// In values.
    pub inputs: usize,
    /// In values.
    pub outputs: usize,
    /// The words that the outputs take, with what a kernel writes past the last.
    pub room: usize,
    /// In words.
    pub work: usize,
}

impl Sizes {
    /// The room for `pixels` of `channels`, if each is written in whole lanes.
    #[inline]
    pub(super) fn room(pixels: usize, channels: usize) -> usize {
        (pixels * channels + (padded(channels) - channels)).div_ceil(LANES)
    }
}

pub struct Arena<'a> {
    /// What the first layer reads.
    input: &'a [i8],
    /// The samples behind it, for a lookup.
    pub window: Option<&'a Window<'a>>,
    words: &'a mut [i32],
    /// The words of the latest outputs; 0 before the first layer.
    latest: usize,
    /// Whether they lie at the start, rather than at the end.
    at_start: bool,
}

/// One layer's share of an [`Arena`].
pub struct Step<'a> {
    pub input: &'a [i8],
    pub output: &'a mut [i8],
    pub work: &'a mut [i32],
}

impl<'a> Arena<'a> {
    /// `input` is [`padded`], with anything.
    #[inline]
    pub fn new(input: &'a [i8], words: &'a mut [i32]) -> Self {
        Self {
            input,
            window: None,
            words,
            latest: 0,
            at_start: false,
        }
    }

    /// Makes the input the latest values again.
    #[inline]
    pub fn restart(&mut self) {
        self.latest = 0;
    }

    /// Divides the memory for a layer whose outputs take `room` words, and makes those the latest.
    #[inline(always)]
    pub fn step(&mut self, room: usize) -> Option<Step<'_>> {
        let (latest, at_start) = (self.latest, self.at_start);
        (self.latest, self.at_start) = (room, !at_start);
        let (previous, free) = take(self.words, latest, at_start)?;
        let (output, work) = take(free, room, !at_start)?;
        Some(Step {
            input: match latest {
                0 => self.input,
                _ => transmute_ref!(&*previous),
            },
            output: transmute_mut!(output),
            work,
        })
    }

    /// The latest values, and all the other words, for work whose results go elsewhere.
    #[inline(always)]
    pub fn view(&mut self) -> Option<(&[i8], &mut [i32])> {
        let (latest, free) = take(self.words, self.latest, self.at_start)?;
        Some(match self.latest {
            0 => (self.input, free),
            _ => (transmute_ref!(&*latest), free),
        })
    }

    /// The latest layer's outputs, padded.
    pub fn outputs(&mut self) -> Option<&mut [i8]> {
        let (latest, _) = take(self.words, self.latest, self.at_start)?;
        Some(transmute_mut!(latest))
    }
}

/// `len` words from one end, and the rest.
#[inline(always)]
fn take(words: &mut [i32], len: usize, from_start: bool) -> Option<(&mut [i32], &mut [i32])> {
    if from_start {
        return words.split_at_mut_checked(len);
    }
    let (rest, taken) = words.split_at_mut_checked(words.len().checked_sub(len)?)?;
    Some((taken, rest))
}
