//! The memory that layers pass their tensors through.
//!
//! Each layer writes at the end opposite its input, and has the words in between as scratch memory.
//! A chain therefore needs only as much as its largest layer.

use crate::kernel::LANES;
use crate::signal::Window;
use zerocopy::{transmute_mut, transmute_ref};

pub struct Arena<'a> {
    /// The tensor that the first layer reads, padded to whole words with anything.
    pub(super) input: &'a [i8],
    /// The other tensor that a layer with two inputs reads.
    pub second: &'a [i8],
    /// The samples behind the features, for a layer that reads those.
    pub window: Option<&'a Window<'a>>,
    pub(super) words: &'a mut [i32],
    /// The words of the latest output tensor; 0 before the first layer.
    latest_words: usize,
    /// Whether the latest tensor lies at the start, so that the next goes at the end.
    pub(super) latest_at_start: bool,
}

/// One layer's share of an [`Arena`].
pub struct LayerBuffers<'a> {
    pub input: &'a [i8],
    pub output: &'a mut [i8],
    pub scratch: &'a mut [i32],
}

impl<'a> Arena<'a> {
    /// An arena in `words`, whose first layer reads `input`.
    #[inline]
    pub fn new(input: &'a [i8], words: &'a mut [i32]) -> Self {
        Self {
            input,
            second: &[],
            window: None,
            words,
            latest_words: 0,
            latest_at_start: false,
        }
    }

    /// Makes the arena's input the latest tensor again.
    #[inline]
    pub fn restart(&mut self) {
        self.latest_words = 0;
    }

    /// Divides the memory for a layer whose output takes `output_words`, and makes that output the
    /// latest tensor.
    #[inline(always)]
    pub fn advance(&mut self, output_words: usize) -> Option<LayerBuffers<'_>> {
        let input_words = self.latest_words;
        let input_at_start = self.latest_at_start;
        self.latest_words = output_words;
        self.latest_at_start = !input_at_start;
        let (previous, free) = split_end(self.words, input_words, input_at_start)?;
        let (output, scratch) = split_end(free, output_words, !input_at_start)?;
        Some(LayerBuffers {
            input: match input_words {
                0 => self.input,
                _ => transmute_ref!(&*previous),
            },
            output: transmute_mut!(output),
            scratch,
        })
    }

    /// Makes a copy of `values` the latest tensor.
    pub fn load(&mut self, values: &[i8]) -> Option<()> {
        let copy = self.advance(values.len().div_ceil(LANES))?.output;
        for (to, &from) in copy.iter_mut().zip(values) {
            *to = from;
        }
        Some(())
    }

    /// The latest tensor and all the other words, for a step whose results go elsewhere.
    #[inline(always)]
    pub fn latest_and_free(&mut self) -> Option<(&[i8], &mut [i32])> {
        let (latest, free) = split_end(self.words, self.latest_words, self.latest_at_start)?;
        Some(match self.latest_words {
            0 => (self.input, free),
            _ => (transmute_ref!(&*latest), free),
        })
    }

    /// The latest layer's output, padded to whole words.
    pub fn output(&mut self) -> Option<&mut [i8]> {
        let (latest, _) = split_end(self.words, self.latest_words, self.latest_at_start)?;
        Some(transmute_mut!(latest))
    }
}

/// Splits `len` words off one end of `words`, and returns those and the rest.
#[inline(always)]
fn split_end(words: &mut [i32], len: usize, at_start: bool) -> Option<(&mut [i32], &mut [i32])> {
    if at_start {
        return words.split_at_mut_checked(len);
    }
    let (rest, end) = words.split_at_mut_checked(words.len().checked_sub(len)?)?;
    Some((end, rest))
}
