//! One network of the ensemble: a chain of layers, of which the last is dense.

use super::format::{self, Tag};
use super::layers::{checked_dense, dense};
use super::operator::Operator;
use super::reader::Reader;
use crate::{LogitScale, ModelError};
use core::{iter, mem};

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub logit_scale: LogitScale,
    layers: Reader<'a>,
}

/// The memory that a member needs, in values.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// The widest hidden layer.
    pub widest: usize,
    /// The last one.
    pub last: usize,
    /// The longest patch.
    pub patch: usize,
}

/// That memory, padded. The layers write the first two buffers in turn.
pub struct Activations<'a> {
    pub latest: &'a mut [i8],
    pub spare: &'a mut [i8],
    pub patch: &'a mut [i8],
}

impl<'a> Member<'a> {
    pub fn new(mut contents: Reader<'a>) -> Option<Self> {
        let header: &format::MemberHeader = contents.value()?;
        Some(Self {
            logit_scale: LogitScale::from_bits(header.logit_scale.get())?,
            layers: contents,
        })
    }

    /// Each layer's tag and contents.
    pub fn layers(&self) -> impl Iterator<Item = (Tag, Reader<'a>)> + use<'a> {
        let mut layers = self.layers;
        iter::from_fn(move || Some((layers.peek_tag()?, layers.any_record()?)))
    }

    /// Checks that the layers lead from `inputs` values to `classes` logits.
    pub fn check(
        &self,
        operators: &[Operator],
        mut inputs: usize,
        classes: usize,
    ) -> Result<Needs, ModelError> {
        let (mut layers, mut needs) = (self.layers, Needs::default());
        loop {
            let optional = layers
                .peek_tag()
                .filter(|tag| format::OPERATORS.contains(tag));
            if let Some(record) = optional {
                let operator = find(operators, record).ok_or(ModelError::NotLinked { record })?;
                let sizes = layers.parse(record, |reader| {
                    (operator.check)(reader).filter(|sizes| sizes.inputs == inputs)
                })?;
                inputs = sizes.outputs;
                needs.patch = needs.patch.max(sizes.patch);
            } else {
                let layer = checked_dense(&mut layers, inputs)?;
                inputs = layer.weights.rows;
                match layers.is_empty() {
                    true if inputs == classes => return Ok(needs),
                    false if layer.range.fits_i8() => {}
                    _ => {
                        let record = format::MEMBER;
                        return Err(ModelError::Invalid { record });
                    }
                }
            }
            needs.widest = needs.widest.max(inputs);
            needs.last = inputs;
        }
    }

    /// Runs a checked member on `input`. The last hidden layer's output stays in `buffers.latest`.
    pub fn run(
        &self,
        operators: &[Operator],
        input: &[i8],
        buffers: &mut Activations<'_>,
        logits: &mut [i16],
    ) {
        let mut layers = self.layers().peekable();
        let mut first_input = Some(input);
        while let Some((tag, mut record)) = layers.next() {
            let input = first_input.take().unwrap_or(buffers.latest);
            if let Some(operator) = find(operators, tag) {
                (operator.run)(record, input, buffers.spare, buffers.patch);
            } else if let Some(layer) = dense(&mut record) {
                if layers.peek().is_none() {
                    return layer.run_i16(input, logits);
                }
                layer.run_i8(input, buffers.spare);
            }
            mem::swap(&mut buffers.latest, &mut buffers.spare);
        }
    }
}

fn find(operators: &[Operator], tag: Tag) -> Option<&Operator> {
    operators.iter().find(|operator| operator.tag == tag)
}
