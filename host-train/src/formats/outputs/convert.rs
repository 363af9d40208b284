//! Converts each input's outputs to a credal set, by the device's own rules.

use anyhow::{Result, anyhow, ensure};
use credal_nostd::{CredalSlice, Error, LogitScale};

/// A sum this near to 1 is that of rounded probabilities, not of logits.
const NEARLY_ONE: f64 = 0.1;

/// The meaning of the numbers in a file of outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Values {
    /// Each member's probabilities of the classes.
    Probabilities,
    /// The input of each member's softmax.
    Logits,
    /// Quantised logits, with one scale or one for each member.
    Integers(Vec<LogitScale>),
}

impl Values {
    /// Chooses integers if there are `scales`, and otherwise logits or probabilities as `logits`
    /// says.
    pub fn new(logits: bool, scales: &[LogitScale]) -> Self {
        match (logits, scales) {
            (false, []) => Self::Probabilities,
            (true, []) => Self::Logits,
            _ => Self::Integers(scales.into()),
        }
    }
}

/// Builds one input's credal set after another in the same memory.
pub struct SetBuilder {
    values: Values,
    classes: usize,
    words: Vec<u32>,
    floats: Vec<f32>,
    /// Whether every row so far has been non-negative and summed to 1.
    distributions: bool,
}

impl SetBuilder {
    pub fn new(values: Values, classes: usize) -> Self {
        Self {
            values,
            classes,
            words: Vec::new(),
            floats: Vec::new(),
            distributions: true,
        }
    }

    /// Whether probabilities seem to have been given as logits.
    pub fn logits_were_distributions(&self) -> bool {
        self.values == Values::Logits && self.distributions
    }

    /// Builds one input's set from the outputs of its `members`. `place` names a member's row, for
    /// an error.
    pub fn build<'a>(
        &mut self,
        members: impl ExactSizeIterator<Item = &'a [f64]>,
        place: impl Fn(usize) -> String,
    ) -> Result<CredalSlice<'_>> {
        self.words
            .resize(CredalSlice::words(self.classes, members.len()), 0);
        let mut set = CredalSlice::new(self.classes, &mut self.words);
        let count = members.len();
        for (index, member) in members.enumerate() {
            let sum = || member.iter().sum::<f64>();
            self.distributions = self.distributions
                && member.iter().all(|&x| x >= 0.0)
                && (sum() - 1.0).abs() < NEARLY_ONE;
            let pushed = match &self.values {
                Values::Integers(scales) => {
                    ensure!(
                        [1, count].contains(&scales.len()),
                        "{}: there are {count} members but {} scales",
                        place(index),
                        scales.len()
                    );
                    let whole = member.iter().all(|&x| f64::from(x as i16) == x);
                    ensure!(
                        whole,
                        "{}: with --scale, logits are whole numbers that fit 16 bits",
                        place(index)
                    );
                    let logits = Vec::from_iter(member.iter().map(|&x| x as i16));
                    set.push_i16_logits(&logits, scales[index % scales.len()])
                }
                values => push(
                    &mut set,
                    member,
                    *values == Values::Logits,
                    &mut self.floats,
                ),
            };
            pushed.map_err(|error| match error {
                Error::NotNormalised if (sum() - 1.0).abs() < NEARLY_ONE => {
                    anyhow!(
                        "{}: {error} but to {:.4}; save more decimals, or divide by the sum",
                        place(index),
                        sum()
                    )
                }
                Error::Negative | Error::NotNormalised => {
                    anyhow!(
                        "{}: {error}; if these are logits, pass --logits",
                        place(index)
                    )
                }
                _ => anyhow!("{}: {error}", place(index)),
            })?;
        }
        Ok(set)
    }
}

/// Adds one member to `set`. Values that are `f32` already go in just as they would on a device.
/// The cast of wider values must neither change the vote nor turn a tiny probability into 0.
fn push(
    set: &mut CredalSlice<'_>,
    member: &[f64],
    logits: bool,
    floats: &mut Vec<f32>,
) -> Result<(), Error> {
    floats.clear();
    floats.extend(member.iter().map(|&x| x as f32));
    let top = member.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if !logits && member.iter().any(|&p| p < 0.0) {
        return Err(Error::Negative);
    }
    let mut pairs = member.iter().zip(&*floats);
    let lossy = pairs.any(|(&wide, &narrow)| match logits {
        true => f64::from(narrow) != wide,
        false => {
            (f64::from(narrow) != wide && narrow < f32::MIN_POSITIVE)
                || (wide < top && narrow == top as f32)
        }
    });
    let relative = |floats: &mut Vec<f32>, below_top: fn(f64, f64) -> f64| {
        for (place, &x) in floats.iter_mut().zip(member) {
            let logit = below_top(x, top);
            *place = if logit.is_finite() {
                logit.max(f32::MIN.into())
            } else {
                logit
            } as f32;
        }
    };
    match (logits, lossy) {
        (false, false) => set.push_probabilities(floats),
        (true, false) => set.push_logits(floats),
        (true, true) => {
            relative(floats, |x, top| x - top);
            set.push_logits(floats)
        }
        (false, true) => {
            // The values are checked as probabilities, then pushed as logits. A tiny one that the
            // cast made 0 must not pass for part of an int8 softmax.
            for p in floats.iter_mut().filter(|p| **p == 0.0) {
                *p = f32::MIN_POSITIVE;
            }
            CredalSlice::new(
                member.len(),
                &mut vec![0; CredalSlice::words(member.len(), 1)],
            )
            .push_probabilities(floats)?;
            relative(floats, |p, top| (p / top).ln());
            set.push_logits(floats)
        }
    }
}
