//! Each channel's mean over a whole image, with a quantisation of its own.

use crate::fixed::Rescale;
use crate::graph::{Arena, Layer, Sizes};
use crate::kernel::{self, OutputRange};
use crate::record::{Reader, Tag, file_layout, limits, size};
use crate::rows::rows;
use zerocopy::little_endian::{I32, U32};

file_layout! {
    struct MeanRecord {
        pixels: U32,
        channels: U32,
        range: OutputRange,
        shift: i8,
        reserved: u8,
        bias: I32,
        multiplier: I32,
    }
}

/// TensorFlow Lite's `MEAN`, which unlike a pool rescales the sum and does not divide it.
#[derive(Clone, Copy, Debug)]
pub struct Mean {
    /// The pixels in the input.
    pub pixels: usize,
    /// The values in a pixel, which is also the number of outputs.
    pub channels: usize,
    /// The scale of every channel's sum. Its multiplier may be below 2³⁰, so no kernel can apply it.
    pub scale: Rescale,
    /// The quantisation of the outputs.
    pub range: OutputRange,
}

impl Layer<'_> for Mean {
    const TAG: Tag = *b"MEAN";

    fn read(record: &mut Reader<'_>) -> Option<Self> {
        let fields: &MeanRecord = record.value()?;
        let layer = Self {
            pixels: size(fields.pixels, limits::ACTIVATIONS)?,
            channels: size(fields.channels, limits::WIDTH)?,
            scale: Rescale {
                bias: fields.bias.get(),
                multiplier: fields.multiplier.get(),
                shift: fields.shift,
            },
            range: fields.range,
        };
        let fits = layer.pixels.saturating_mul(layer.channels) <= limits::ACTIVATIONS;
        (fits && fields.reserved == 0).then_some(layer)
    }

    fn is_valid(&self) -> bool {
        self.scale.multiplier > 0
            && (-31..=30).contains(&self.scale.shift)
            && self.range.is_valid()
            && self.range.fits_i8()
    }

    fn sizes(&self) -> Sizes {
        Sizes::new(self.pixels * self.channels, self.channels, self.channels)
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let buffers = arena.advance(self.sizes().output_words)?;
        let sums = buffers.scratch.get_mut(..self.channels)?;
        sums.fill(0);
        for pixel in rows(buffers.input, self.channels).take(self.pixels) {
            kernel::accumulate(pixel, sums);
        }
        let [zero_point, min, max] = self.range.get();
        for (output, &sum) in buffers.output.iter_mut().zip(&*sums) {
            let mean = self.scale.apply(sum).saturating_add(zero_point);
            *output = mean.max(min).min(max) as i8;
        }
        Some(())
    }
}

#[cfg(feature = "tooling")]
impl crate::graph::WriteLayer for Mean {
    const NAME: &str = "mean";

    fn write(&self, out: &mut crate::record::Writer) {
        out.put(&MeanRecord {
            pixels: crate::record::to_u32(self.pixels),
            channels: crate::record::to_u32(self.channels),
            range: self.range,
            shift: self.scale.shift,
            reserved: 0,
            bias: self.scale.bias.into(),
            multiplier: self.scale.multiplier.into(),
        });
    }

    fn output_range(&self) -> Option<OutputRange> {
        Some(self.range)
    }
}
