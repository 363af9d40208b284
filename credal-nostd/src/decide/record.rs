//! A policy's records in a model file.

use super::{Limit, Policy, StrictLimits};
use crate::record::{Reader, Tag, file_layout};
use crate::{Loss, Score};
use zerocopy::little_endian::{U16, U32};

pub const POLICY_TAG: Tag = *b"PLCY";
pub const STRICT_TAG: Tag = *b"STRC";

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

    struct StrictRecord {
        novelty: U32,
        epistemic: U32,
        aleatoric: U32,
    }
}

impl Policy {
    /// Reads the policy's record, which lacks the strict limits.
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

    /// Writes the policy's record, and that of its strict limits if it has any.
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
        if self.strict != StrictLimits::NONE {
            file.record(STRICT_TAG, |out| {
                out.put(&StrictRecord {
                    novelty: self.strict.novelty.to_bits().into(),
                    epistemic: self.strict.epistemic.to_bits().into(),
                    aleatoric: self.strict.aleatoric.to_bits().into(),
                })
            });
        }
    }
}

impl StrictLimits {
    pub(crate) fn read(record: &mut Reader<'_>) -> Option<Self> {
        let fields: &StrictRecord = record.value()?;
        Some(Self {
            novelty: Score::from_bits(fields.novelty.get()),
            epistemic: Score::from_bits(fields.epistemic.get()),
            aleatoric: Score::from_bits(fields.aleatoric.get()),
        })
    }
}
