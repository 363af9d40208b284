//! The latest samples as the sensor gave them, for recordings and for the store.

use credal_nostd::link::{CHUNK, Chunk, Response};
use heapless::HistoryBuf;

/// The longest window that a model may have, and the number of samples kept for a recording.
pub const MAX_WINDOW: usize = 1024;
/// The most chunks in one answer. More would keep the main loop from its samples for too long.
const CHUNKS_PER_ANSWER: usize = 4;

/// Samples with their numbers, which rise and may wrap.
pub struct History<const N: usize>(HistoryBuf<(u32, [i16; N]), MAX_WINDOW>);

impl<const N: usize> History<N> {
    pub const fn new() -> Self {
        const { assert!(0 < N && N <= CHUNK, "a sample must fit one message") };
        Self(HistoryBuf::new())
    }

    pub fn push(&mut self, number: u32, values: [i16; N]) {
        self.0.write((number, values));
    }

    /// The latest `samples`, oldest first.
    pub fn latest(&self, samples: usize) -> impl Iterator<Item = [i16; N]> {
        let latest = self
            .0
            .oldest_ordered()
            .skip(self.0.len().saturating_sub(samples));
        latest.map(|&(_, values)| values)
    }

    /// Sends the first few samples from the number `from` on.
    pub fn send(&self, from: u32, send: &mut dyn FnMut(Response)) {
        let is_earlier = |&&(number, _): &&(u32, _)| number.wrapping_sub(from).cast_signed() < 0;
        let mut samples = self.0.oldest_ordered().skip_while(is_earlier).peekable();
        for _ in 0..CHUNKS_PER_ANSWER {
            let Some(&&(first, _)) = samples.peek() else {
                return;
            };
            let unbroken = (0..(CHUNK / N) as u32).map_while(|step| {
                samples.next_if(|(number, _)| *number == first.wrapping_add(step))
            });
            let mut values = Chunk::new();
            unbroken.for_each(|(_, sample)| _ = values.extend_from_slice(sample));
            send(Response::Readings { first, values });
        }
    }
}
