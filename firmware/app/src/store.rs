//! The most uncertain windows so far, in memory of a fixed size.

use credal_nostd::Decision;

const SLOTS: usize = 32;

/// The number and the decision of a window in the store.
#[derive(Clone, Copy)]
pub struct StoredWindow {
    /// The number of the window's last sample.
    pub number: u32,
    pub decision: Decision,
}

pub struct Store<'a> {
    /// A window keeps its slot, so that the host can fetch them one by one.
    slots: [Option<StoredWindow>; SLOTS],
    memory: &'a mut [i16],
    /// The number of values in one window.
    window_values: usize,
}

impl<'a> Store<'a> {
    /// Creates a store for as many windows as `memory` holds, up to 32.
    pub fn new(memory: &'a mut [i16], window_values: usize) -> Self {
        Self {
            slots: [None; _],
            memory,
            window_values,
        }
    }

    pub fn capacity(&self) -> usize {
        (self.memory.len().checked_div(self.window_values)).map_or(0, |windows| windows.min(SLOTS))
    }

    /// Keeps a window in a free slot, or in place of a less uncertain window.
    pub fn offer(&mut self, kept: StoredWindow, window: impl Iterator<Item = i16>) -> Option<()> {
        // Among equally uncertain windows the latest is dropped, as in `host-train select`.
        let priority = |slot: &Option<StoredWindow>| {
            slot.map(|stored| {
                (
                    stored.decision.scores.doubt(),
                    kept.number.wrapping_sub(stored.number),
                )
            })
        };
        let capacity = self.capacity();
        let slots = self.slots.iter_mut().take(capacity).enumerate();
        let (index, slot) = slots.min_by_key(|(_, slot)| priority(slot))?;
        if kept.decision.scores.doubt().is_some() && priority(&Some(kept)) > priority(slot) {
            *slot = Some(kept);
            let places = self
                .memory
                .get_mut(index * self.window_values..)?
                .iter_mut();
            (places.take(self.window_values).zip(window)).for_each(|(place, value)| *place = value);
        }
        Some(())
    }

    pub fn get(&self, slot: usize) -> Option<(StoredWindow, &[i16])> {
        let kept = (*self.slots.get(slot)?)?;
        Some((
            kept,
            self.memory
                .get(slot * self.window_values..)?
                .get(..self.window_values)?,
        ))
    }

    /// Frees the slot of the window with this `number`, if it still has one.
    pub fn forget(&mut self, number: u32) {
        for slot in &mut self.slots {
            slot.take_if(|kept| kept.number == number);
        }
    }
}
