//! A policy's records in a model file.

use super::{Limit, Policy, StrictLimits};
use crate::record::{Reader, Tag, file_layout};
use crate::{Loss, Score};
use zerocopy::little_endian::{U16, U32};

pub const POLICY_TAG: Tag = *b"PLCY";
/// The record of the limits that version 2 added.
pub const LIMITS_TAG: Tag = *b"LMTS";

/// A loss's code in the file is its index here.
const LOSSES: [Loss; 4] = [Loss::Log, Loss::Brier, Loss::Spherical, Loss::ZeroOne];

file_layout! {
    struct PolicyRecord {
        novelty: U32,
        epistemic: U32,
        aleatoric: U32,
        epistemic_loss: U16,
        aleatoric_loss: U16,
    }

    struct LimitsRecord {
        aleatoric_of_mean: U32,
        strict_novelty: U32,
        strict_epistemic: U32,
        strict_aleatoric: U32,
        strict_aleatoric_of_mean: U32,
    }
}

impl Policy {
    /// Reads the policy's record, which has only the limits of version 1.
    pub(crate) fn read(record: &mut Reader<'_>) -> Option<Self> {
        let fields: &PolicyRecord = record.value()?;
        let limit = |loss: U16, max: U32| {
            Some(Limit {
                loss: *LOSSES.get(usize::from(loss.get()))?,
                max: Score::from_bits(max.get()),
            })
        };
        let policy = Self::new(
            limit(fields.epistemic_loss, fields.epistemic)?,
            limit(fields.aleatoric_loss, fields.aleatoric)?,
        );
        Some(policy.with_novelty(Score::from_bits(fields.novelty.get())))
    }

    /// Adds the limits in the record that may follow the policy's.
    pub(crate) fn read_limits(&mut self, record: &mut Reader<'_>) -> Option<()> {
        let fields: &LimitsRecord = record.value()?;
        self.aleatoric_of_mean = Score::from_bits(fields.aleatoric_of_mean.get());
        self.strict = StrictLimits {
            novelty: Score::from_bits(fields.strict_novelty.get()),
            epistemic: Score::from_bits(fields.strict_epistemic.get()),
            aleatoric: Score::from_bits(fields.strict_aleatoric.get()),
            aleatoric_of_mean: Score::from_bits(fields.strict_aleatoric_of_mean.get()),
        };
        Some(())
    }

    /// Whether the policy's own record holds all its limits.
    #[cfg(feature = "tooling")]
    pub(crate) fn fits_version_1(&self) -> bool {
        self.strict == StrictLimits::NONE && self.aleatoric_of_mean == Score::INFINITY
    }

    /// Writes the policy's record, and that of its further limits if it has any.
    #[cfg(feature = "tooling")]
    pub(crate) fn write(&self, file: &mut crate::record::Writer) {
        let code = |loss| LOSSES.iter().take_while(|&&other| other != loss).count() as u16;
        file.record(POLICY_TAG, |out| {
            out.put(&PolicyRecord {
                novelty: self.novelty.to_bits().into(),
                epistemic: self.epistemic.max.to_bits().into(),
                aleatoric: self.aleatoric.max.to_bits().into(),
                epistemic_loss: code(self.epistemic.loss).into(),
                aleatoric_loss: code(self.aleatoric.loss).into(),
            })
        });
        if !self.fits_version_1() {
            file.record(LIMITS_TAG, |out| {
                out.put(&LimitsRecord {
                    aleatoric_of_mean: self.aleatoric_of_mean.to_bits().into(),
                    strict_novelty: self.strict.novelty.to_bits().into(),
                    strict_epistemic: self.strict.epistemic.to_bits().into(),
                    strict_aleatoric: self.strict.aleatoric.to_bits().into(),
                    strict_aleatoric_of_mean: self.strict.aleatoric_of_mean.to_bits().into(),
                })
            });
        }
    }
}
