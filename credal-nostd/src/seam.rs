//! The pipeline around an outside runtime, such as an NPU's.

use crate::decide::DriftMonitor;
use crate::graph::Arena;
use crate::rows::rows;
use crate::signal::Stream;
use crate::{CredalSlice, Decision, Error, Model, Score, pipeline};
use core::fmt;

/// Prepares the int8 input of a graph that something else runs, and decides from its outputs.
///
/// `host-train export --format tflite` writes the graph, and the model without networks for this.
///
/// ```no_run
/// # use credal_nostd::{Model, Seam};
/// # fn run_on_npu(_: &[i8]) -> ([i8; 35], [i8; 0]) { ([0; 35], []) }
/// # let (bytes, sample) = (&[], [0; 6]);
/// let model = Model::parse(bytes)?;
/// let mut scratch = [0; 4096]; // at least `model.scratch_bytes()`
/// let mut seam = Seam::new(&model, &mut scratch)?;
/// if let Some(input) = seam.push(&sample)? {
///     let (logits, hidden) = run_on_npu(input);
///     let decision = seam.decide(&logits, &hidden)?;
/// }
/// # Ok::<(), credal_nostd::Error>(())
/// ```
pub struct Seam<'a> {
    model: &'a Model<'a>,
    stream: Stream<'a>,
    features: &'a mut [i8],
    arena: &'a mut [i32],
    set: CredalSlice<'a>,
    /// Whether the sensor was healthy in the window that waits for its outputs, if one does.
    waiting: Option<bool>,
    drift: DriftMonitor,
}

impl<'a> Seam<'a> {
    /// `scratch` needs [`Model::scratch_bytes`] bytes, with any alignment and any contents.
    pub fn new(model: &'a Model<'a>, scratch: &'a mut [u8]) -> Result<Self, Error> {
        if !model.members.are_outside() {
            return Err(Error::WrongKindOfModel);
        }
        let buffers = model.scratch_plan().divide(scratch)?;
        Ok(Self {
            model,
            stream: Stream::new(buffers.window, model.window(), model.hop()),
            features: buffers.features,
            arena: buffers.arena,
            set: CredalSlice::new(model.classes(), buffers.set),
            waiting: None,
            drift: DriftMonitor::default(),
        })
    }

    /// Takes one sample, and gives the graph's input if it completes a window.
    ///
    /// Samples may go on coming while the graph runs. But the one that would complete the next window
    /// is refused with [`Error::Overrun`] until [`decide`](Self::decide) or [`reset`](Self::reset)
    /// is called, so that no outputs meet another window. The only other error that a caller can
    /// cause is a sample of the wrong length.
    pub fn push(&mut self, sample: &[i16]) -> Result<Option<&[i8]>, Error> {
        let model = self.model;
        Error::check_length(model.channels(), sample.len())?;
        if self.remaining() == 1 && self.waiting.is_some() {
            return Err(Error::Overrun);
        }
        let Some(window) = self.stream.push(sample) else {
            return Ok(None);
        };
        let healthy = pipeline::extract(model, window, self.arena, self.features);
        self.waiting = Some(healthy.ok_or(Error::Internal)?);
        Ok(self.features.get(..model.features.count))
    }

    /// Decides on the latest input, once, from the graph's two outputs. `hidden` is empty for a
    /// graph that has only `logits`.
    pub fn decide(&mut self, logits: &[i8], hidden: &[i8]) -> Result<Decision, Error> {
        let model = self.model;
        let outside = model.members.outside().ok_or(Error::WrongKindOfModel)?;
        Error::check_length(model.members() * model.classes(), logits.len())?;
        Error::check_length(outside.hidden, hidden.len())?;
        let healthy = self.waiting.take().ok_or(Error::NoInput)?;
        self.set.clear();
        for member in rows(logits, model.classes()) {
            self.set.push_i8_logits(member, outside.logit_scale)?;
        }
        let novelty = self.novelty(hidden).ok_or(Error::Internal)?;
        let scores = pipeline::scores(model, &self.set, novelty, healthy).ok_or(Error::Internal)?;
        Ok(pipeline::decide(model, scores, &mut self.drift))
    }

    /// Forgets the samples so far, and any input that waits. Call it after a gap, so that no window
    /// spans it, or if the graph fails.
    pub fn reset(&mut self) {
        self.stream.reset();
        self.waiting = None;
    }

    /// Clears the [drift flag](Decision::drift) and its count, which [`reset`](Self::reset) keeps.
    pub fn reset_drift(&mut self) {
        self.drift = DriftMonitor::default();
    }

    /// How many more samples bring the next input.
    pub fn remaining(&self) -> usize {
        self.stream.remaining()
    }

    /// The latest decision's credal set, for further measures. Empty before the first.
    pub fn set(&self) -> &CredalSlice<'a> {
        &self.set
    }

    fn novelty(&mut self, hidden: &[i8]) -> Option<Score> {
        let mut arena = Arena::new(self.features, self.arena);
        arena.load(hidden.get(..self.model.guard.hidden_values())?)?;
        self.model.guard.measure(&mut arena)
    }
}

impl fmt::Debug for Seam<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seam")
            .field("model", self.model)
            .finish_non_exhaustive()
    }
}
