//! Health limits that every training window passes, with a margin.

use credal_nostd::tooling::HealthLimits;

/// A channel is still below this share of its range in lively windows.
const STILL_SHARE: u16 = 8;
/// A range of a few counts is noise, and holds its values by nature.
const NOISE_COUNTS: u16 = 4;

/// A sample this many times the training range outside it is a fault. The guard would see it
/// clipped, as a single odd feature.
const WILD: i32 = 16;

/// What one channel did in one window.
#[derive(Clone, Copy)]
struct Condition {
    min: i16,
    max: i16,
    /// The most samples at the maximum, at the minimum, or equal in a row.
    held: usize,
}

impl Condition {
    fn of(samples: &[i16]) -> Self {
        let min = samples.iter().copied().fold(i16::MAX, i16::min);
        let max = samples.iter().copied().fold(i16::MIN, i16::max);
        let at = |end| samples.iter().filter(|&&sample| sample == end).count();
        let runs = samples.chunk_by(i16::eq).map(<[i16]>::len);
        let held = runs.fold(at(min).max(at(max)), usize::max);
        Self { min, max, held }
    }

    fn range(&self) -> u16 {
        self.max.abs_diff(self.min)
    }
}

/// The limits of each channel. `windows` are all the training windows, channel after channel, of `length` samples each.
pub fn fit(windows: &[Vec<i16>], length: usize) -> Vec<HealthLimits> {
    let conditions: Vec<Vec<Condition>> = (windows.iter())
        .map(|window| window.chunks(length).map(Condition::of).collect())
        .collect();
    let of_channel = |channel: usize| conditions.iter().map(move |window| window[channel]);
    let still: Vec<u16> = (0..conditions[0].len())
        .map(|channel| {
            let mut ranges: Vec<u16> = of_channel(channel).map(|c| c.range()).collect();
            ranges.sort_unstable();
            (ranges[ranges.len() * 9 / 10] / STILL_SHARE).max(NOISE_COUNTS)
        })
        .collect();
    let some_move: Vec<bool> = (conditions.iter())
        .map(|window| {
            window
                .iter()
                .zip(&still)
                .any(|(c, &still)| c.range() > still)
        })
        .collect();

    let limits = still.iter().enumerate().map(|(channel, &still)| {
        let mut held = 0;
        let mut flags = 0;
        for (condition, &some_move) in of_channel(channel).zip(&some_move) {
            if condition.range() > still {
                held = held.max(condition.held);
            } else if condition.held * 10 >= length * 9 {
                // What was nearly flat in training will be quite flat some day.
                flags |= match some_move {
                    true => HealthLimits::MAY_BE_FLAT,
                    false => HealthLimits::MAY_REST,
                };
            }
        }
        let min = of_channel(channel).fold(i16::MAX, |min, c| min.min(c.min));
        let max = of_channel(channel).fold(i16::MIN, |max, c| max.max(c.max));
        let margin = WILD * i32::from(max.abs_diff(min).max(1));
        // An end of `i16` means saturation, unless training saw it.
        let lowest = (i32::from(min) - margin).max(i32::from(i16::MIN) + 1) as i16;
        let highest = (i32::from(max) + margin).min(i32::from(i16::MAX) - 1) as i16;
        HealthLimits {
            min: lowest.min(min).into(),
            max: highest.max(max).into(),
            still_range: still.into(),
            max_held: ((2 * held + 2).max(length / 8).min(length) as u16).into(),
            flags: flags.into(),
        }
    });
    limits.collect()
}

/// Lets any size pass short of saturation, for inputs whose size is no sign of a broken sensor.
pub fn allow_any_size(limits: &mut [HealthLimits]) {
    for limits in limits {
        limits.min = limits.min.get().min(i16::MIN + 1).into();
        limits.max = limits.max.get().max(i16::MAX - 1).into();
    }
}

/// Lets sound be of any loudness and have digital silence around it, in windows of `length` samples.
pub fn allow_sound(limits: &mut [HealthLimits], length: usize) {
    for limits in limits {
        limits.min = i16::MIN.into();
        limits.max = i16::MAX.into();
        limits.max_held = (length as u16).into();
    }
}
