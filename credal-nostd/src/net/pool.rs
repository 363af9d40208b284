//! Pooling. Padding takes no part in it, and the output keeps the input's scale.

use super::{Arena, Layer, Sizes, Sweep};
use crate::kernel::{self, LANES, Strides};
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

impl MaxPool {
    /// The values in a row of the input with its padding, and those that the kernel starts in.
    #[inline(always)]
    fn widths(&self) -> (usize, usize) {
        let (columns, channels) = (&self.0.columns, self.0.channels);
        let last = (columns.outputs - 1) * columns.stride;
        let padded = (last + columns.size).max(columns.padding + columns.inputs);
        (padded * channels, (last + 1) * channels)
    }

    /// Whether the input's rows serve as they are.
    #[inline(always)]
    fn is_direct(&self) -> bool {
        self.0.rows.size == 1 && self.widths().0 == self.0.columns.inputs * self.0.channels
    }
}

impl Layer for MaxPool {
    #[inline]
    fn sizes(&self) -> Sizes {
        sizes(
            &self.0,
            usize::from(!self.is_direct()) * self.widths().0.div_ceil(LANES),
        )
    }

    /// Down the columns into a row whose padding is the least value, and then along that. Each
    /// kernel call thus serves a whole row of the output.
    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let (
            Sweep {
                columns, channels, ..
            },
            (padded, starts),
        ) = (self.0, self.widths());
        let (step, width) = (arena.step(self.sizes().room)?, columns.inputs * channels);
        let buffer: &mut [i8] = transmute_mut!(step.work);
        let buffer = buffer.get_mut(..usize::from(!self.is_direct()) * padded)?;
        kernel::fill(buffer, i8::MIN);
        let along = Strides {
            len: channels,
            steps: [
                (columns.stride * channels).try_into().ok()?,
                channels.try_into().ok()?,
            ],
        };
        let mut outputs = rows_mut(step.output, columns.outputs * channels);
        for (_, rows) in self.0.rows.overlaps() {
            let mut row = step.input.get(rows.start * width..rows.end * width)?;
            if let Some(inside) = buffer
                .get_mut(columns.padding * channels..)
                .and_then(|rest| rest.get_mut(..width))
            {
                greatest(row, width, width, inside, Strides::one(width))?;
                row = buffer;
            }
            let taps = row.get(..starts + (columns.size - 1) * channels)?;
            greatest(taps, starts, channels, outputs.next()?, along)?;
        }
        Some(())
    }
}

/// The greatest of the stretches of `len` values that start `step` apart in `values`.
#[inline(always)]
fn greatest(
    mut values: &[i8],
    len: usize,
    step: usize,
    output: &mut [i8],
    strides: Strides,
) -> Option<()> {
    kernel::copy_rows(values.get(..len)?, output, strides);
    while let Some(rest) = values.get(step..)
        && let Some(stretch) = rest.get(..len)
    {
        kernel::keep_greater(stretch, output, strides);
        values = rest;
    }
    Some(())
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
