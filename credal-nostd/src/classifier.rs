//! The whole pipeline: samples in, decisions out.

use crate::decide::{GuardInput, direction};
use crate::model::Activations;
use crate::rows::rows_mut;
use crate::signal::{Stream, Window, is_healthy};
use crate::{CredalSlice, Decision, Error, Model, Score};
use core::fmt;

/// Runs a [`Model`] on a stream of samples. See the [crate's front page](crate) for an example.
pub struct Classifier<'a> {
    stream: Stream<'a>,
    pipeline: Pipeline<'a>,
}

/// What happens to a full window.
struct Pipeline<'a> {
    model: &'a Model<'a>,
    fft: &'a mut [[i16; 2]],
    features: &'a mut [i8],
    activations: Activations<'a>,
    logits: &'a mut [i16],
    set: CredalSlice<'a>,
}

impl<'a> Classifier<'a> {
    /// `scratch` needs [`Model::scratch_bytes`] bytes, with any alignment and any contents.
    pub fn new(model: &'a Model<'a>, scratch: &'a mut [u8]) -> Result<Self, Error> {
        let plan = model.plan();
        let needed = plan.bytes();
        let buffers = plan
            .divide(scratch)
            .ok_or(Error::ScratchTooSmall { needed })?;
        let [latest, spare] = buffers.activations;
        Ok(Self {
            stream: Stream::new(buffers.window, model.window(), model.hop()),
            pipeline: Pipeline {
                model,
                fft: buffers.fft,
                features: buffers.features,
                activations: Activations {
                    latest,
                    spare,
                    patch: buffers.patch,
                },
                logits: buffers.logits,
                set: CredalSlice::new(model.classes(), buffers.set),
            },
        })
    }

    /// Takes one sample, a value for each channel, and decides if it completes a window.
    ///
    /// The first decision comes after [`Model::window`] samples, and then one every
    /// [`Model::hop`]. The only error is a sample of the wrong length.
    pub fn push(&mut self, sample: &[i16]) -> Result<Option<Decision>, Error> {
        let (expected, found) = (self.pipeline.model.channels(), sample.len());
        if found != expected {
            return Err(Error::WrongLength { expected, found });
        }
        match self.stream.push(sample) {
            Some(window) => self.pipeline.decide(window).map(Some),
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
        if self.has_decided() {
            self.pipeline.logits
        } else {
            &[]
        }
    }

    fn has_decided(&self) -> bool {
        !self.pipeline.set.is_empty()
    }
}

impl Pipeline<'_> {
    #[inline(never)] // Keeps this frame out of the pushes that only store a sample.
    fn decide(&mut self, window: Window<'_>) -> Result<Decision, Error> {
        let model = self.model;
        model.features.compute(window, self.fft, self.features);

        let mut novelty = Score::INFINITY;
        self.set.clear();
        for (member, logits) in model.networks().zip(rows_mut(self.logits, model.classes())) {
            member.run(
                model.operators,
                self.features,
                &mut self.activations,
                logits,
            );
            if self.set.is_empty() {
                // Now, while the first member's hidden layer is still there.
                let input: &[i8] = match model.guard.input {
                    GuardInput::Features => self.features,
                    GuardInput::Hidden => self.activations.latest,
                    GuardInput::Direction(zero_point) => {
                        let width = model.guard.whitening.weights.columns;
                        direction(
                            self.activations.latest.get_mut(..width).unwrap_or_default(),
                            zero_point,
                        );
                        self.activations.latest
                    }
                };
                novelty = model.guard.novelty(input, self.activations.spare);
            }
            self.set.push_i16_logits(logits, member.logit_scale)?;
        }

        let policy = model.policy();
        let mut scores = policy.scores(&self.set)?;
        scores.novelty = novelty;
        scores.healthy = is_healthy(window, model.input.health);
        Ok(policy.judge(scores))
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
