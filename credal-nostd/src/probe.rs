//! Layers on their own, for the kernels' tests and benchmarks on a device.
//!
//! This module is outside the compatibility promise.

use crate::model::Layers;
use crate::model::reader::Reader;
use crate::net::Arena;
use crate::{ModelError, Operator};

/// Layers with int8 outputs, as a member's records hold them.
pub struct Probe<'a> {
    layers: Layers<'a>,
    /// The words that they work in.
    pub words: usize,
    /// The values that they give.
    pub outputs: usize,
}

impl<'a> Probe<'a> {
    /// Checks that `records` take `inputs` values.
    pub fn new(records: &'a [u8], inputs: usize) -> Result<Self, ModelError> {
        let layers = Layers(Reader(records));
        let needs = layers.check(Operator::ALL, inputs, 0, 0)?;
        Ok(Self {
            layers,
            words: needs.words,
            outputs: needs.outputs,
        })
    }

    /// Runs them as a classifier does. `input` is padded to whole words.
    #[inline]
    pub fn run(&self, input: &[i8], words: &mut [i32], take: impl FnOnce(&[i8])) -> Option<()> {
        let mut arena = Arena::new(input, words);
        self.layers.run(Operator::ALL, &mut arena, &mut [])?;
        take(arena.outputs()?.get(..self.outputs)?);
        Some(())
    }
}
