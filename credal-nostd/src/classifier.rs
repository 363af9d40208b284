//! The whole pipeline: samples in, decisions out.

use crate::net::Arena;
use crate::rows::rows_mut;
use crate::signal::{Stream, Window};
use crate::{CredalSlice, Decision, Error, Model, Verdict};
use core::fmt;

/// Runs a [`Model`] on a stream of samples. See the [crate's front page](crate) for an example.
pub struct Classifier<'a> {
    stream: Stream<'a>,
    pipeline: Pipeline<'a>,
}

/// What happens to a full window.
struct Pipeline<'a> {
    model: &'a Model<'a>,
    abstains_early: bool,
    features: &'a mut [i8],
    arena: &'a mut [i32],
    logits: &'a mut [i16],
    set: CredalSlice<'a>,
}

impl<'a> Classifier<'a> {
    /// `scratch` needs [`Model::scratch_bytes`] bytes, with any alignment and any contents.
    pub fn new(model: &'a Model<'a>, scratch: &'a mut [u8]) -> Result<Self, Error> {
        if !model.has_networks() {
            return Err(Error::WrongKindOfModel);
        }
        let buffers = model.plan().divide(scratch)?;
        Ok(Self {
            stream: Stream::new(buffers.window, model.window(), model.hop()),
            pipeline: Pipeline {
                model,
                abstains_early: false,
                features: buffers.features,
                arena: buffers.arena,
                logits: buffers.logits,
                set: CredalSlice::new(model.classes(), buffers.set),
            },
        })
    }

    /// Lets a window end at the first member after which it must be abstained on. Off at first.
    ///
    /// The same windows are accepted, with the same decisions. For the rest, the scores, the best
    /// guess, the [`set`](Self::set) and the [`logits`](Self::logits) are those of the members that
    /// ran, and the reason may be `ambiguous` where all of them would have shown `disagreement`.
    pub fn abstain_early(&mut self, enabled: bool) {
        self.pipeline.abstains_early = enabled;
    }

    /// Takes one sample, a value for each channel, and decides if it completes a window.
    ///
    /// The first decision comes after [`Model::window`] samples, and then one every
    /// [`Model::hop`]. The only error is a sample of the wrong length.
    #[inline]
    pub fn push(&mut self, sample: &[i16]) -> Result<Option<Decision>, Error> {
        Error::check_length(self.pipeline.model.channels(), sample.len())?;
        match self.stream.push(sample) {
            Some(window) => Ok(self.pipeline.decide(window)),
            None => Ok(None),
        }
    }

    /// Forgets the samples so far. Call it after a gap, so that no window spans it.
    pub fn reset(&mut self) {
        self.stream.reset();
    }

    /// How many more samples bring the next decision. At 1, the next push does the heavy work.
    pub fn remaining(&self) -> usize {
        self.stream.remaining()
    }

    /// The latest decision's credal set, for further measures. Empty before the first.
    pub fn set(&self) -> &CredalSlice<'a> {
        &self.pipeline.set
    }

    /// The latest decision's features. Empty before the first.
    pub fn features(&self) -> &[i8] {
        let features = self
            .pipeline
            .features
            .get(..self.pipeline.model.feature_count());
        features.filter(|_| self.has_decided()).unwrap_or_default()
    }

    /// The latest decision's logits, member after member. Empty before the first.
    pub fn logits(&self) -> &[i16] {
        let Pipeline { logits, set, .. } = &self.pipeline;
        logits.get(..set.len() * set.classes()).unwrap_or_default()
    }

    fn has_decided(&self) -> bool {
        !self.pipeline.set.is_empty()
    }
}

impl Pipeline<'_> {
    /// Never `None`, since parsing has checked the model and planned the memory.
    #[inline(never)] // Keeps this frame out of the pushes that only store a sample.
    fn decide(&mut self, window: Window<'_>) -> Option<Decision> {
        let model = self.model;
        let healthy = model.extract(window, self.arena, self.features)?;

        let (policy, mut novelty, mut waiting) = (&model.policy, None, model.members());
        self.set.clear();
        for (member, logits) in model.networks().zip(rows_mut(self.logits, model.classes())) {
            let mut arena = Arena::new(self.features, self.arena);
            arena.window = Some(&window);
            member.layers.run(model.operators, &mut arena, logits)?;
            // After the first member, while its hidden layer is still there.
            let novelty = match novelty {
                Some(known) => known,
                None => *novelty.insert(model.guard.measure(&mut arena)?),
            };
            self.set.push_i16_logits(logits, member.logit_scale).ok()?;

            waiting -= 1;
            if waiting == 0 || self.abstains_early {
                let mut scores = (model.scorer)(policy, &self.set).ok()?;
                (scores.novelty, scores.healthy) = (novelty, healthy);
                let decision = policy.judge(scores);
                if waiting == 0 || !matches!(decision.verdict, Verdict::Accept { .. }) {
                    return Some(decision);
                }
            }
        }
        None
    }
}

impl fmt::Debug for Classifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Classifier")
            .field("model", self.pipeline.model)
            .field("remaining", &self.remaining())
            .finish_non_exhaustive()
    }
}
