//! An imported member's own input, straight from the samples.

use super::{Arena, Layer, Sizes};
use crate::kernel::LANES;
use crate::signal::Window;

/// Gives each sample's entry in a table, in the order that the samples came.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    /// Those in a window.
    pub values: usize,
    /// The sample of the first entry. Samples beyond the table take the entry at that end.
    pub first: i16,
    /// At least one entry.
    pub table: &'a [i8],
}

impl Lookup<'_> {
    pub fn fill(&self, window: Window<'_>, output: &mut [i8]) -> Option<()> {
        let (channels, last) = (window.channels().count(), self.table.len() - 1);
        for (mut at, samples) in window.channels().enumerate() {
            for &sample in samples {
                let entry = (i32::from(sample) - i32::from(self.first)).max(0) as usize;
                *output.get_mut(at)? = *self.table.get(entry.min(last))?;
                at += channels;
            }
        }
        Some(())
    }
}

impl Layer for Lookup<'_> {
    fn sizes(&self) -> Sizes {
        Sizes {
            inputs: self.values,
            outputs: self.values,
            room: self.values.div_ceil(LANES),
            work: 0,
        }
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        self.fill(*arena.window?, arena.step(self.sizes().room)?.output)
    }
}
