//! Pooling. Padding takes no part in it, and the output keeps the input's scale.

use super::{Arena, Layer, Sizes, Sweep};
use crate::kernel::{self, LANES};
use crate::rows::{rows, rows_mut};
use zerocopy::transmute_mut;

/// Each channel's greatest value in each patch.
pub struct MaxPool(pub Sweep);

/// Each channel's mean in each patch, rounded half away from zero.
pub struct AveragePool(pub Sweep);

fn sizes(sweep: &Sweep, work: usize) -> Sizes {
    let outputs = sweep.positions() * sweep.channels;
    Sizes {
        inputs: sweep.inputs(),
        outputs,
        room: outputs.div_ceil(LANES),
        work,
    }
}

impl Layer for MaxPool {
    fn sizes(&self) -> Sizes {
        let row = self.0.columns.inputs * self.0.channels;
        sizes(&self.0, usize::from(self.0.rows.size > 1) * row.div_ceil(LANES))
    }

    /// Down the columns first, since whole rows make long runs for the kernel.
    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let (step, channels) = (arena.step(self.sizes().room)?, self.0.channels);
        let (buffer, width): (&mut [i8], _) = (transmute_mut!(step.work), self.0.columns.inputs * channels);
        let mut pixels = rows_mut(step.output, channels);
        for (_, rows) in self.0.rows.overlaps() {
            let mut row = step.input.get(rows.start * width..rows.end * width)?;
            if row.len() > width {
                kernel::greatest(row, buffer.get_mut(..width)?);
                row = buffer;
            }
            for (_, columns) in self.0.columns.overlaps() {
                kernel::greatest(row.get(columns.start * channels..columns.end * channels)?, pixels.next()?);
            }
        }
        Some(())
    }
}

impl Layer for AveragePool {
    fn sizes(&self) -> Sizes {
        sizes(&self.0, self.0.channels)
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let (step, channels) = (arena.step(self.sizes().room)?, self.0.channels);
        let sums = step.work.get_mut(..channels)?;
        let mut pixels = rows_mut(step.output, channels);
        self.0.each_patch(|patch| {
            let mut count = 0_u32;
            sums.fill(0);
            for run in patch.runs() {
                for pixel in rows(run.of(step.input), channels) {
                    kernel::accumulate(pixel, sums);
                    count += 1;
                }
            }
            for (mean, &sum) in pixels.next()?.iter_mut().zip(&*sums) {
                let size = (sum.unsigned_abs() + count / 2).checked_div(count)? as i32;
                *mean = if sum < 0 { -size } else { size } as i8;
            }
            Some(())
        })
    }
}
