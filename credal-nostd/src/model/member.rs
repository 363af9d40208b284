//! One network of the ensemble: a chain of layers, of which the last is dense.

use super::format::{self, Tag};
use super::layers::{checked_dense, dense};
use super::operator::{Code, Operator, find};
use super::reader::Reader;
use crate::net::{Arena, Layer};
use crate::{LogitScale, ModelError};
use core::iter;

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub logit_scale: LogitScale,
    pub layers: Layers<'a>,
}

impl<'a> Member<'a> {
    #[inline]
    pub fn new(mut contents: Reader<'a>) -> Option<Self> {
        let header: &format::MemberHeader = contents.value()?;
        Some(Self {
            logit_scale: LogitScale::from_bits(header.logit_scale.get())?,
            layers: Layers(contents),
        })
    }
}

/// The records of some layers, each of which feeds the next.
#[derive(Clone, Copy)]
pub struct Layers<'a>(pub Reader<'a>);

/// What layers ask of an arena, and leave in it.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// The most words in use at once.
    pub words: usize,
    /// The last int8 outputs, in values.
    pub outputs: usize,
    /// The same in words.
    pub room: usize,
}

impl<'a> Layers<'a> {
    /// Each layer's tag and contents.
    pub fn records(self) -> impl Iterator<Item = (Tag, Reader<'a>)> {
        let mut rest = self.0;
        iter::from_fn(move || Some((rest.peek_tag()?, rest.any_record()?)))
    }

    /// Checks that the layers lead from `inputs` values to so many `logits`. With none, the last
    /// layer is like the others. A window has so many `samples` over all its channels.
    pub fn check(
        self,
        operators: &[Operator],
        mut inputs: usize,
        logits: usize,
        samples: usize,
    ) -> Result<Needs, ModelError> {
        // A pool that a convolution takes in counts too, so that fusing stays our own affair.
        for (tag, _) in self
            .records()
            .filter(|(tag, _)| format::LAYERS.contains(tag))
        {
            find(operators, tag)?;
        }
        let (mut rest, mut needs) = (self.0, Needs::default());
        let invalid = |record| ModelError::Invalid { record };
        while logits > 0 || !rest.is_empty() {
            let tag = rest.peek_tag().unwrap_or_default();
            let sizes = if let Ok(Code::Layer { check, .. }) = find(operators, tag) {
                let mut record = rest.record(tag)?;
                let sizes = check(&mut record, &mut rest).ok_or(invalid(tag))?;
                let fits = sizes.inputs == inputs && (tag != format::LOOKUP || inputs == samples);
                (fits && record.is_empty())
                    .then_some(sizes)
                    .ok_or(invalid(tag))?
            } else {
                let layer = checked_dense(&mut rest, inputs)?;
                let sizes = layer.sizes();
                if rest.is_empty() && sizes.outputs == logits {
                    needs.words = needs.words.max(needs.room + sizes.work);
                    break;
                }
                let is_hidden = logits == 0 || !rest.is_empty();
                (is_hidden && layer.requantiser.range.fits_i8())
                    .then_some(sizes)
                    .ok_or(invalid(format::MEMBER))?
            };
            needs.words = needs.words.max(needs.room + sizes.work + sizes.room);
            (inputs, needs.outputs, needs.room) = (sizes.outputs, sizes.outputs, sizes.room);
        }
        Ok(needs)
    }

    /// Runs layers that were checked for so many `logits`. The last int8 outputs stay in the arena.
    pub fn run(
        self,
        operators: &[Operator],
        arena: &mut Arena<'_>,
        logits: &mut [i16],
    ) -> Option<()> {
        let mut rest = self.0;
        while let Some(tag) = rest.peek_tag() {
            let mut record = rest.any_record()?;
            if tag == format::DENSE {
                let layer = dense(&mut record)?;
                match rest.is_empty() && !logits.is_empty() {
                    true => layer.run_wide(arena, logits)?,
                    false => layer.run(arena)?,
                }
            } else if let Code::Layer { run, .. } = find(operators, tag).ok()? {
                run(&mut record, &mut rest, arena)?;
            }
        }
        Some(())
    }
}
