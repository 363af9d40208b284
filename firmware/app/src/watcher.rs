//! A model at work on the sensor's samples: it decides, counts, and keeps what it is unsure of.

use crate::history::History;
use crate::store::{Kept, Store};
use credal_nostd::link::Tally;
use credal_nostd::{Classifier, Model, Reason, Verdict};
use zerocopy::IntoBytes;

pub struct Watcher<'a> {
    model: &'a Model<'a>,
    pub classifier: Classifier<'a>,
    pub store: Store<'a>,
}

impl<'a> Watcher<'a> {
    /// The store gets what the classifier leaves of `memory`.
    pub fn new(model: &'a Model<'a>, memory: &'a mut [i16]) -> Option<Self> {
        let (scratch, rest) = memory.split_at_mut_checked(model.scratch_bytes().div_ceil(2))?;
        Some(Self {
            model,
            classifier: Classifier::new(model, scratch.as_mut_bytes()).ok()?,
            store: Store::new(rest, model.channels() * model.window()),
        })
    }

    /// Takes the sample that `history` ends with, and gives the verdict if it completes a window.
    pub fn push<const N: usize>(
        &mut self,
        number: u32,
        mut sample: [i16; N],
        history: &History<N>,
        tally: &mut Tally,
    ) -> Option<Verdict> {
        for (value, scaling) in sample.iter_mut().zip(self.model.scalings()) {
            *value = scaling.sample(f32::from(*value)).ok()?;
        }
        let decision = self.classifier.push(&sample).ok()??;
        log!(info, "sample {=u32}: {}", number, decision);
        self.store.offer(
            Kept { number, decision },
            history.latest(self.model.window()),
        );
        let count = match decision.verdict {
            Verdict::Abstain { reason, .. } => {
                let mut counts = Reason::ALL.iter().zip(&mut tally.abstained);
                counts
                    .find(|(known, _)| **known == reason)
                    .map(|(_, count)| count)
            }
            _ => Some(&mut tally.accepted),
        };
        if let Some(count) = count {
            *count = count.saturating_add(1);
        }
        Some(decision.verdict)
    }
}
