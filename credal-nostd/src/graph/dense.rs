//! The fully connected layer.

use super::{Arena, Layer, Sizes};
use crate::kernel::{self, Matrix, OutputRange, Quad, Scales, padded};
use crate::record::{Reader, Tag, file_layout, limits, size};
use zerocopy::little_endian::{U16, U32};

file_layout! {
    /// The start of the record. The weights' tiles follow, and then each output's scale.
    struct DenseHeader {
        inputs: U32,
        outputs: U32,
        range: OutputRange,
        reserved: U16,
    }
}

/// Turns a layer's 32-bit sums into its outputs.
#[derive(Clone, Copy)]
pub struct Requantiser<'a> {
    /// Each output's bias and scale. The input's zero point is folded into the biases.
    pub scales: &'a [Scales],
    pub range: &'a OutputRange,
}

impl Requantiser<'_> {
    pub fn is_valid(&self) -> bool {
        self.range.is_valid() && self.scales.iter().all(Scales::is_valid)
    }

    /// Writes whole lanes to the front of `output`, for a range that fits `i8`.
    #[inline(always)]
    pub fn write(&self, sums: &[Quad<i32>], output: &mut [i8]) {
        kernel::requantise(sums, self.scales, self.range, output.as_chunks_mut().0);
    }
}

/// A fully connected layer.
#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub weights: Matrix<'a>,
    pub requantiser: Requantiser<'a>,
}

impl Dense<'_> {
    /// Runs a member's last layer, whose logits may be wider than `i8`. The layer's input stays the
    /// arena's latest tensor.
    #[inline(always)]
    pub fn run_to_logits(&self, arena: &mut Arena<'_>, logits: &mut [i16]) -> Option<()> {
        let (input, scratch) = arena.latest_and_free()?;
        let (sums, _) = scratch.as_chunks_mut();
        let Requantiser { scales, range } = self.requantiser;
        kernel::products(&self.weights, input.as_chunks().0, sums);
        kernel::requantise_wide(sums, scales, range, logits);
        Some(())
    }
}

impl<'a> Layer<'a> for Dense<'a> {
    const TAG: Tag = *b"DENS";

    fn read(record: &mut Reader<'a>) -> Option<Self> {
        let header: &DenseHeader = record.value()?;
        let inputs = size(header.inputs, limits::WIDTH)?;
        let outputs = size(header.outputs, limits::WIDTH)?;
        let weights = record.matrix(outputs, inputs)?;
        let requantiser = Requantiser {
            scales: record.slice(weights.strips())?,
            range: &header.range,
        };
        (header.reserved == 0).then_some(Self {
            weights,
            requantiser,
        })
    }

    /// The range need not fit `i8`, since the outputs may be logits.
    fn is_valid(&self) -> bool {
        self.requantiser.is_valid() && self.weights.is_valid()
    }

    fn sizes(&self) -> Sizes {
        let outputs = self.weights.rows();
        Sizes::new(self.weights.columns(), outputs, padded(outputs))
    }

    #[inline(always)]
    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let buffers = arena.advance(self.weights.strips())?;
        let (sums, _) = buffers.scratch.as_chunks_mut();
        kernel::products(&self.weights, buffers.input.as_chunks().0, sums);
        self.requantiser.write(sums, buffers.output);
        Some(())
    }
}

#[cfg(feature = "tooling")]
pub use owned::OwnedDense;

#[cfg(feature = "tooling")]
mod owned {
    use super::*;
    use crate::fixed::Rescale;
    use crate::graph::WriteLayer;
    use crate::kernel::packing::{OwnedMatrix, pad};
    use crate::record::{Writer, to_u32};
    use alloc::{vec, vec::Vec};

    /// A fully connected layer that owns its weights.
    #[derive(Clone, Debug)]
    pub struct OwnedDense {
        pub(crate) weights: OwnedMatrix,
        pub(crate) scales: Vec<Scales>,
        /// The quantisation of the outputs.
        pub range: OutputRange,
    }

    impl OwnedDense {
        /// A layer with a row of weights and a scale for each output.
        pub fn new(rows: &[Vec<i8>], scales: &[Rescale], range: OutputRange) -> Self {
            Self {
                weights: OwnedMatrix::from_rows(rows),
                scales: Scales::pack(scales),
                range,
            }
        }

        /// The number of inputs.
        pub fn inputs(&self) -> usize {
            self.weights.columns
        }

        /// The weights, with a row for each output.
        pub fn rows(&self) -> Vec<Vec<i8>> {
            self.weights.to_rows()
        }

        /// Each output's scale.
        pub fn scales(&self) -> Vec<Rescale> {
            Scales::unpack(&self.scales, self.weights.rows)
        }

        /// Replaces each output's scale.
        pub fn set_scales(&mut self, scales: &[Rescale]) {
            self.scales = Scales::pack(scales);
        }

        /// The outputs that the device computes; `None` if no model could hold the layer.
        pub fn run(&self, input: &[i8]) -> Option<Vec<i16>> {
            let layer = Dense {
                weights: self.weights.view()?,
                requantiser: Requantiser {
                    scales: &self.scales,
                    range: &self.range,
                },
            };
            let mut output = vec![0; self.weights.rows];
            let mut words = vec![0; layer.sizes().scratch_words];
            layer.run_to_logits(&mut Arena::new(&pad(input), &mut words), &mut output)?;
            Some(output)
        }
    }

    impl From<Dense<'_>> for OwnedDense {
        fn from(layer: Dense<'_>) -> Self {
            Self {
                weights: layer.weights.into(),
                scales: layer.requantiser.scales.into(),
                range: *layer.requantiser.range,
            }
        }
    }

    impl WriteLayer for OwnedDense {
        const NAME: &str = "dense";

        fn write(&self, out: &mut Writer) {
            out.put(&DenseHeader {
                inputs: to_u32(self.weights.columns),
                outputs: to_u32(self.weights.rows),
                range: self.range,
                reserved: U16::ZERO,
            });
            out.put(self.weights.tiles.as_slice());
            out.put(self.scales.as_slice());
        }

        fn output_range(&self) -> Option<OutputRange> {
            Some(self.range)
        }
    }
}
