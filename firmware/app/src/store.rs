//! The most uncertain windows so far, in memory of a fixed size.

use credal_nostd::Decision;

const SLOTS: usize = 32;

/// What is known of a window.
#[derive(Clone, Copy)]
pub struct Kept {
    /// The number of its last sample.
    pub number: u32,
    pub decision: Decision,
}

pub struct Store<'a> {
    /// A window keeps its slot, so that the host can fetch them one by one.
    slots: [Option<Kept>; SLOTS],
    memory: &'a mut [i16],
    /// In a window.
    values: usize,
}

impl<'a> Store<'a> {
    /// As many windows of `values` values as `memory` holds, up to 32.
    pub fn new(memory: &'a mut [i16], values: usize) -> Self {
        Self {
            slots: [None; _],
            memory,
            values,
        }
    }

    pub fn capacity(&self) -> usize {
        (self.memory.len().checked_div(self.values)).map_or(0, |windows| windows.min(SLOTS))
    }

    /// Keeps a window if there is room, or in place of a less uncertain one.
    pub fn offer(&mut self, kept: Kept, window: impl Iterator<Item = i16>) -> Option<()> {
        // Of equals the latest goes, as in `host-train select`.
        let worth = |slot: &Option<Kept>| {
            slot.map(|own| {
                (
                    own.decision.scores.doubt(),
                    kept.number.wrapping_sub(own.number),
                )
            })
        };
        let capacity = self.capacity();
        let slots = self.slots.iter_mut().take(capacity).enumerate();
        let (index, slot) = slots.min_by_key(|(_, slot)| worth(slot))?;
        if kept.decision.scores.doubt().is_some() && worth(&Some(kept)) > worth(slot) {
            *slot = Some(kept);
            let places = self.memory.get_mut(index * self.values..)?.iter_mut();
            (places.take(self.values).zip(window)).for_each(|(place, value)| *place = value);
        }
        Some(())
    }

    pub fn get(&self, slot: usize) -> Option<(Kept, &[i16])> {
        let kept = (*self.slots.get(slot)?)?;
        Some((
            kept,
            self.memory.get(slot * self.values..)?.get(..self.values)?,
        ))
    }

    /// Frees the slot of the window with this `number`, if it still has one.
    pub fn forget(&mut self, number: u32) {
        for slot in &mut self.slots {
            slot.take_if(|kept| kept.number == number);
        }
    }
}
