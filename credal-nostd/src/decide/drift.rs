//! The drift monitor, which notices when inputs stay less familiar than they should.

use super::Scores;
use crate::Score;
use crate::record::{Reader, Tag, file_layout};
use zerocopy::little_endian::U32;

pub const DRIFT_TAG: Tag = *b"DRFT";

file_layout! {
    struct DriftRecord {
        novelty: U32,
        aleatoric_of_mean: U32,
        inputs: U32,
    }
}

/// The settings of a [`DriftMonitor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DriftLimit {
    /// An input whose novelty is above this level counts towards drift, and any other against it.
    pub novelty: Score,
    /// An input whose [mean](Scores::aleatoric_of_mean) is less sure than this counts neither way.
    /// That keeps the silence between words from looking like drift.
    pub aleatoric_of_mean: Score,
    /// The count at which the flag is raised. It is at least 1.
    pub inputs: u32,
}

impl DriftLimit {
    /// The limit under which the flag is never raised.
    pub const NONE: Self = Self {
        novelty: Score::INFINITY,
        aleatoric_of_mean: Score::INFINITY,
        inputs: 1,
    };

    pub(crate) fn read(record: &mut Reader<'_>) -> Option<Self> {
        let fields: &DriftRecord = record.value()?;
        (fields.inputs != 0).then_some(Self {
            novelty: Score::from_bits(fields.novelty.get()),
            aleatoric_of_mean: Score::from_bits(fields.aleatoric_of_mean.get()),
            inputs: fields.inputs.get(),
        })
    }

    /// Writes the limit's record, unless it is [`NONE`](Self::NONE).
    #[cfg(feature = "tooling")]
    pub(crate) fn write(&self, file: &mut crate::record::Writer) {
        let record = DriftRecord {
            novelty: self.novelty.to_bits().into(),
            aleatoric_of_mean: self.aleatoric_of_mean.to_bits().into(),
            inputs: self.inputs.into(),
        };
        if *self != Self::NONE {
            file.record(DRIFT_TAG, |out| out.put(&record));
        }
    }
}

/// A count that goes up for each input above a level of novelty, and down for each other. It stops
/// at the limit, which raises the flag, and at 0, which clears it.
///
/// Counting, unlike averaging, keeps a few wild inputs from raising the flag.
#[derive(Clone, Copy, Debug, Default)]
pub struct DriftMonitor {
    count: u32,
    is_raised: bool,
}

impl DriftMonitor {
    /// Takes the next input's `scores`, and returns the flag. Bad input counts neither way.
    #[inline]
    pub fn update(&mut self, limit: DriftLimit, scores: &Scores) -> bool {
        if scores.healthy && scores.aleatoric_of_mean <= limit.aleatoric_of_mean {
            self.count = match scores.novelty > limit.novelty {
                true => self.count.saturating_add(1).min(limit.inputs),
                false => self.count.saturating_sub(1),
            };
            self.is_raised = self.count == limit.inputs || (self.is_raised && self.count > 0);
        }
        self.is_raised
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::String;

    /// The flag after each of `inputs`: `^` is above the level, `_` below it, `x` bad input
    /// and `?` too unsure.
    fn flags(inputs: &str) -> String {
        let limit = DriftLimit {
            novelty: Score::from_bits(5),
            aleatoric_of_mean: Score::ZERO,
            inputs: 3,
        };
        let mut monitor = DriftMonitor::default();
        let flag = |input| {
            let scores = Scores {
                healthy: input != 'x',
                novelty: Score::from_bits(if input == '_' { 5 } else { 6 }),
                aleatoric_of_mean: Score::from_bits((input == '?').into()),
                ..Scores::NONE
            };
            char::from(b'0' + u8::from(monitor.update(limit, &scores)))
        };
        inputs.chars().map(flag).collect()
    }

    #[test]
    fn the_flag_rises_and_falls_only_after_a_steady_run() {
        assert_eq!(flags("^^^^^^^___^"), "00111111100");
        assert_eq!(flags("^^__^_^_^^_"), "00000000000");
        assert_eq!(flags("^^_^^_^__^_"), "00001111111");
        assert_eq!(flags("x?x^^?^x??_"), "00000011111");
    }
}
