//! Runs a model on the sensor's samples, counts its verdicts and stores its uncertain windows.

use crate::history::History;
use crate::store::{Store, StoredWindow};
use core::array;
use credal_nostd::link::Tally;
use credal_nostd::{Classifier, Model, Verdict};
use zerocopy::IntoBytes;

pub struct Watcher<'a, const N: usize> {
    pub model: &'a Model<'a>,
    /// The index of the sensor's channel for each of the model's channels.
    order: [usize; N],
    pub classifier: Classifier<'a>,
    pub store: Store<'a>,
}

impl<'a, const N: usize> Watcher<'a, N> {
    /// The store gets what the classifier leaves of `memory`. The sensor's `channels` are matched by
    /// name if the model has just those, and otherwise by their order.
    pub fn new(model: &'a Model<'a>, channels: [&str; N], memory: &'a mut [i16]) -> Option<Self> {
        let sensor_index = |index| {
            model
                .channel_names()
                .nth(index)
                .and_then(|name| channels.iter().position(|&channel| channel == name))
        };
        let by_name = (0..N).all(|index| sensor_index(index).is_some());
        let (scratch, rest) = memory.split_at_mut_checked(model.scratch_bytes().div_ceil(2))?;
        Some(Self {
            model,
            order: array::from_fn(|index| sensor_index(index).filter(|_| by_name).unwrap_or(index)),
            classifier: Classifier::new(model, scratch.as_mut_bytes()).ok()?,
            store: Store::new(rest, model.channels() * model.window()),
        })
    }

    /// Takes the sample that `history` ends with, and gives the verdict if it completes a window.
    pub fn push(
        &mut self,
        number: u32,
        sample: [i16; N],
        history: &History<N>,
        tally: &mut Tally,
    ) -> Option<Verdict> {
        let order = self.order;
        let arrange = |sample: [i16; N]| {
            order.map(|sensor_index| sample.get(sensor_index).copied().unwrap_or(0))
        };
        let mut sample = arrange(sample);
        for (channel, value) in sample.iter_mut().enumerate() {
            *value = self.model.sample(channel, f32::from(*value)).ok()?;
        }
        let decision = self.classifier.push(&sample).ok()??;
        log!(info, "sample {=u32}: {}", number, decision);
        self.store.offer(
            StoredWindow { number, decision },
            history.latest(self.model.window()).flat_map(arrange),
        );
        tally.count(decision.verdict);
        Some(decision.verdict)
    }
}
