//! Sensor health: is a channel stuck or saturated as it never was in training?

use super::Window;
use crate::kernel::{self, Levels};
use zerocopy::little_endian::{I16, U16};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// What training saw of one channel.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct HealthLimits {
    /// The smallest sample that is not a fault.
    pub min: I16,
    /// The largest sample that is not a fault.
    pub max: I16,
    /// The channel *moves* when its range is above this.
    pub still_range: U16,
    /// The most that a moving channel may hold one value.
    pub max_held: U16,
    /// The `MAY_` bits.
    pub flags: U16,
}

impl HealthLimits {
    /// The channel may be flat while no channel moves.
    pub const MAY_REST: u16 = 1;
    /// The channel may be flat while others move.
    pub const MAY_BE_FLAT: u16 = 2;

    pub(crate) fn is_valid(&self) -> bool {
        self.flags.get() & !(Self::MAY_REST | Self::MAY_BE_FLAT) == 0
    }

    fn allows(&self, flag: u16) -> bool {
        self.flags.get() & flag != 0
    }
}

/// Holds a window's channels against their limits, one after another.
pub struct HealthCheck<'a> {
    limits: core::slice::Iter<'a, HealthLimits>,
    faulty: bool,
    some_move: bool,
    some_rest: bool,
}

impl<'a> HealthCheck<'a> {
    #[inline]
    pub fn new(limits: &'a [HealthLimits]) -> Self {
        Self {
            limits: limits.iter(),
            faulty: false,
            some_move: false,
            some_rest: false,
        }
    }

    /// Checks the next channel, and returns its levels, which the features need too.
    pub fn measure(&mut self, samples: &[i16]) -> Levels {
        let levels = kernel::levels(samples);
        if let Some(limits) = self.limits.next() {
            let min = levels.min as i16;
            let max = levels.max as i16;
            let moves = max.abs_diff(min) > limits.still_range.get();
            let rests = min == max && !limits.allows(HealthLimits::MAY_BE_FLAT);
            self.faulty |= (moves && is_held(samples, min, max, limits.max_held.get().into()))
                || (rests && !limits.allows(HealthLimits::MAY_REST))
                || min < limits.min.get()
                || max > limits.max.get();
            self.some_move |= moves;
            self.some_rest |= rests;
        }
        levels
    }

    /// Checks the channels of `window`, unless an earlier kind of features has.
    #[inline]
    pub fn measure_once(&mut self, window: Window<'_>) {
        for samples in window.channels().take(self.limits.len()) {
            self.measure(samples);
        }
    }

    /// Whether all the channels so far are within their limits.
    #[inline]
    pub fn is_healthy(&self) -> bool {
        !(self.faulty || (self.some_move && self.some_rest))
    }
}

/// Whether more than `limit` samples are at the minimum, at the maximum, or equal in a row.
#[inline]
fn is_held(samples: &[i16], min: i16, max: i16, limit: usize) -> bool {
    let [at_min, at_max] = kernel::count_ends(samples, min, max);
    at_min.max(at_max) > limit || has_long_run(samples, limit)
}

/// Walks back from where a run of more than `limit` would end. Each change of value on the way
/// rules out every run across it, so most samples are never read.
#[inline]
fn has_long_run(samples: &[i16], limit: usize) -> bool {
    let mut start = 0;
    while let Some([before @ .., last]) = samples.get(start..=start + limit) {
        match before.iter().rposition(|sample| sample != last) {
            Some(change) => start += change + 1,
            None => return true,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOVING: [i16; 6] = [0, 40, 90, 30, -50, 10];
    const STILL: [i16; 6] = [5, 5, 5, 5, 6, 5];
    const FLAT: [i16; 6] = [5; 6];

    fn healthy(channels: [[i16; 6]; 2], flags: u16) -> bool {
        let limits = HealthLimits {
            min: (-100).into(),
            max: 100.into(),
            still_range: 4.into(),
            max_held: 2.into(),
            flags: flags.into(),
        };
        let limits = [limits; 2];
        let mut check = HealthCheck::new(&limits);
        channels
            .iter()
            .for_each(|samples| _ = check.measure(samples));
        check.is_healthy()
    }

    #[test]
    fn every_long_run_is_found() {
        for bits in 0..1 << 10 {
            let samples: [i16; 10] = core::array::from_fn(|time| bits >> time & 1);
            let longest = samples.chunk_by(i16::eq).map(<[i16]>::len).max().unwrap();
            for limit in 0..12 {
                assert_eq!(has_long_run(&samples, limit), longest > limit);
            }
        }
    }

    #[test]
    fn a_flat_channel_is_stuck_unless_training_saw_the_like() {
        assert!(healthy([MOVING, STILL], 0));
        assert!(!healthy([FLAT, STILL], 0));
        assert!(healthy([FLAT, STILL], HealthLimits::MAY_REST));
        assert!(!healthy([FLAT, MOVING], HealthLimits::MAY_REST));
        assert!(healthy([FLAT, MOVING], HealthLimits::MAY_BE_FLAT));
    }

    #[test]
    fn clipping_freezing_and_wild_values_are_faults() {
        assert!(!healthy([MOVING, [50, 0, 50, -9, 50, 1]], 0));
        assert!(!healthy([MOVING, [-50, 0, -50, 9, -50, 1]], 0));
        assert!(!healthy([MOVING, [-50, 50, 0, 7, 7, 7]], 0));
        assert!(healthy([MOVING, [-100, 1, 2, 3, 4, 100]], 0));
        assert!(!healthy([MOVING, [0, 1, 2, 3, 4, 101]], 0));
        assert!(!healthy([MOVING, [-101, 1, 2, 3, 4, 5]], 0));
    }
}
