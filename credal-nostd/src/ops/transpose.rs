//! Reorders a tensor's axes. The output keeps the input's quantisation.

use crate::graph::{Arena, Layer, Sizes};
use crate::record::{Reader, Tag, file_layout, limits, size};
use zerocopy::little_endian::U32;

file_layout! {
    struct TransposeRecord {
        shape: [U32; 4],
        axes: [u8; 4],
    }
}

/// TensorFlow Lite's `TRANSPOSE`, for up to four axes.
#[derive(Clone, Copy, Debug)]
pub struct Transpose {
    /// The input's length along each axis, outermost first.
    pub shape: [usize; 4],
    /// For each of the output's axes, the input's axis that it is.
    pub axes: [u8; 4],
}

impl Transpose {
    /// The length of the input's `axis`, and the values from one of its indices to the next.
    fn length_and_stride(&self, axis: u8) -> Option<(usize, usize)> {
        let (&length, inner) = self.shape.get(axis.into()..)?.split_first()?;
        Some((length, inner.iter().product()))
    }
}

impl Layer<'_> for Transpose {
    const TAG: Tag = *b"TRNS";

    fn read(record: &mut Reader<'_>) -> Option<Self> {
        let fields: &TransposeRecord = record.value()?;
        let mut shape = [0; 4];
        let mut values = 1_usize;
        for (length, &field) in shape.iter_mut().zip(&fields.shape) {
            *length = size(field, limits::ACTIVATIONS)?;
            values = values.saturating_mul(*length);
        }
        let axes = fields.axes;
        (values <= limits::ACTIVATIONS).then_some(Self { shape, axes })
    }

    fn is_valid(&self) -> bool {
        let [a, b, c, d] = self.axes;
        (0..4).all(|axis| a == axis || b == axis || c == axis || d == axis)
    }

    fn sizes(&self) -> Sizes {
        let values = self.shape.iter().product();
        Sizes::new(values, values, 0)
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let buffers = arena.advance(self.sizes().output_words)?;
        let mut outputs = buffers.output.iter_mut();
        let [first, second, third, last] = self.axes;
        // The offsets in the input along one of the output's axes.
        let offsets = |axis| {
            let (length, stride) = self.length_and_stride(axis)?;
            Some((0..length).map(move |index| index * stride))
        };
        let [second, third, last] = [offsets(second)?, offsets(third)?, offsets(last)?];
        for a in offsets(first)? {
            for b in second.clone() {
                for c in third.clone() {
                    for d in last.clone() {
                        *outputs.next()? = *buffers.input.get(a + b + c + d)?;
                    }
                }
            }
        }
        Some(())
    }
}

#[cfg(feature = "tooling")]
impl crate::graph::WriteLayer for Transpose {
    const NAME: &str = "transpose";

    fn write(&self, out: &mut crate::record::Writer) {
        out.put(&TransposeRecord {
            shape: self.shape.map(crate::record::to_u32),
            axes: self.axes,
        });
    }

    fn output_range(&self) -> Option<crate::kernel::OutputRange> {
        None
    }
}
