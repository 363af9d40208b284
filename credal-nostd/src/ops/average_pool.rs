//! Average pooling. Padding takes no part in it, and the output keeps the input's quantisation.

use super::geometry::ConvGeometry;
use crate::graph::{Arena, Layer, Sizes};
use crate::kernel;
use crate::record::{Reader, Tag};
use crate::rows::{rows, rows_mut};

/// Each channel's mean in each patch, rounded half away from zero.
#[derive(Clone, Copy, Debug)]
pub struct AveragePool(pub ConvGeometry);

impl Layer<'_> for AveragePool {
    const TAG: Tag = *b"AVGP";

    #[inline(always)]
    fn read(record: &mut Reader<'_>) -> Option<Self> {
        ConvGeometry::read_pool(record).map(Self)
    }

    fn sizes(&self) -> Sizes {
        let channels = self.0.channels;
        Sizes::new(self.0.inputs(), self.0.positions() * channels, channels)
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let buffers = arena.advance(self.sizes().output_words)?;
        let channels = self.0.channels;
        let sums = buffers.scratch.get_mut(..channels)?;
        let mut pixels = rows_mut(buffers.output, channels);
        self.0.each_patch(|patch| {
            let mut count = 0_u32;
            sums.fill(0);
            for row in patch.rows() {
                for pixel in rows(row.of(buffers.input), channels) {
                    kernel::accumulate(pixel, sums);
                    count += 1;
                }
            }
            for (mean, &sum) in pixels.next()?.iter_mut().zip(&*sums) {
                let magnitude = (sum.unsigned_abs() + count / 2).checked_div(count)? as i32;
                *mean = if sum < 0 { -magnitude } else { magnitude } as i8;
            }
            Some(())
        })
    }
}

#[cfg(feature = "tooling")]
impl crate::graph::WriteLayer for AveragePool {
    const NAME: &str = "avg";

    fn write(&self, out: &mut crate::record::Writer) {
        self.0.write(0, out);
    }

    fn output_range(&self) -> Option<kernel::OutputRange> {
        None
    }
}
