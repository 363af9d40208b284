//! Convolutions: the ordinary one, and the depthwise one that keeps channels apart.

use super::{Arena, Axis, Dense, Gatherer, Layer, Requantiser, Sizes, Sweep};
use crate::kernel::{self, LANES, Quad, padded};
use zerocopy::transmute_mut;

/// A dense layer applied to each patch, with the max pool after it if it has taken one in.
///
/// Requantising keeps the order of values, so the pool can take the greatest sums instead. That
/// saves most of the requantising, and the memory for all that the pool drops.
#[derive(Clone, Copy)]
pub struct Convolution<'a> {
    pub sweep: Sweep,
    /// What the padding holds: the input's zero point.
    pub fill: i8,
    pub filters: Dense<'a>,
    /// Along the rows and the columns.
    pool: Option<[Axis; 2]>,
}

impl<'a> Convolution<'a> {
    #[inline]
    pub fn new(sweep: Sweep, fill: i8, filters: Dense<'a>) -> Self {
        Self {
            sweep,
            fill,
            filters,
            pool: None,
        }
    }

    /// Takes in the max pool that follows, unless that would compute some sums twice.
    pub fn absorb(&mut self, pool: &Sweep) -> bool {
        let fits = |pool: Axis, own: Axis| pool.inputs == own.outputs && pool.stride >= pool.size;
        let absorbed = pool.channels == self.filters.weights.rows()
            && fits(pool.rows, self.sweep.rows)
            && fits(pool.columns, self.sweep.columns);
        if absorbed {
            self.pool = Some([pool.rows, pool.columns]);
        }
        absorbed
    }

    #[inline(never)]
    fn run_alone(
        &self,
        patches: &mut Gatherer<'_>,
        sums: &mut [Quad<i32>],
        mut output: &mut [i8],
    ) -> Option<()> {
        let Dense {
            weights,
            requantiser,
        } = &self.filters;
        for row in 0..self.sweep.rows.outputs {
            for column in 0..self.sweep.columns.outputs {
                kernel::products(weights, patches.at(row, column)?.as_chunks().0, sums);
                requantiser.write(sums, output);
                output = output.get_mut(weights.rows()..)?;
            }
        }
        Some(())
    }

    /// `sums` has room for two pixels'.
    #[inline(never)]
    fn run_pooled(
        &self,
        patches: &mut Gatherer<'_>,
        sums: &mut [Quad<i32>],
        mut output: &mut [i8],
    ) -> Option<()> {
        let (
            Dense {
                weights,
                requantiser,
            },
            [pool_rows, pool_columns],
        ) = (&self.filters, self.pool.as_ref()?);
        let (greatest, rivals) = sums.split_at_mut_checked(weights.strips())?;
        for (_, rows) in pool_rows.overlaps() {
            for (_, columns) in pool_columns.overlaps() {
                let mut is_first = true;
                for row in rows.clone() {
                    for column in columns.clone() {
                        let sums = if is_first {
                            &mut *greatest
                        } else {
                            &mut *rivals
                        };
                        kernel::products(weights, patches.at(row, column)?.as_chunks().0, sums);
                        if !is_first {
                            keep_greatest(rivals.as_flattened(), greatest.as_flattened_mut());
                        }
                        is_first = false;
                    }
                }
                requantiser.write(greatest, output);
                output = output.get_mut(weights.rows()..)?;
            }
        }
        Some(())
    }
}

impl Layer for Convolution<'_> {
    fn sizes(&self) -> Sizes {
        let filters = self.filters.weights.rows();
        let (pixels, sums) = match self.pool {
            Some([rows, columns]) => (rows.outputs * columns.outputs, 2 * padded(filters)),
            None => (self.sweep.positions(), padded(filters)),
        };
        Sizes {
            inputs: self.sweep.inputs(),
            outputs: pixels * filters,
            room: Sizes::room(pixels, filters),
            work: sums + self.filters.weights.width(),
        }
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let Sizes { room, work, .. } = self.sizes();
        let step = arena.step(room)?;
        let (buffer, sums) =
            (step.work.get_mut(..work)?).split_at_mut_checked(self.filters.weights.width())?;
        let patches =
            &mut Gatherer::new(&self.sweep, self.fill, step.input, transmute_mut!(buffer))?;
        match self.pool {
            Some(_) => self.run_pooled(patches, sums.as_chunks_mut().0, step.output),
            None => self.run_alone(patches, sums.as_chunks_mut().0, step.output),
        }
    }
}

#[inline(always)]
fn keep_greatest(rivals: &[i32], greatest: &mut [i32]) {
    for (most, &rival) in greatest.iter_mut().zip(rivals) {
        *most = rival.max(*most);
    }
}

/// One filter for each channel.
#[derive(Clone, Copy)]
pub struct Depthwise<'a> {
    pub sweep: Sweep,
    /// What the padding holds: the input's zero point.
    pub fill: i8,
    /// Laid out as a patch is.
    pub weights: &'a [i8],
    pub requantiser: Requantiser<'a>,
}

impl Layer for Depthwise<'_> {
    fn sizes(&self) -> Sizes {
        let (pixels, channels) = (self.sweep.positions(), self.sweep.channels);
        Sizes {
            inputs: self.sweep.inputs(),
            outputs: pixels * channels,
            room: Sizes::room(pixels, channels),
            work: padded(channels) + self.weights.len().div_ceil(LANES),
        }
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let (step, channels) = (arena.step(self.sizes().room)?, self.sweep.channels);
        let (sums, work) = step.work.split_at_mut_checked(padded(channels))?;
        let buffer: &mut [i8] = transmute_mut!(work.get_mut(..self.weights.len().div_ceil(LANES))?);
        let mut patches = Gatherer::new(&self.sweep, self.fill, step.input, buffer)?;
        let mut output = step.output;
        for row in 0..self.sweep.rows.outputs {
            for column in 0..self.sweep.columns.outputs {
                kernel::depthwise(
                    self.weights,
                    patches.at(row, column)?,
                    sums.get_mut(..channels)?,
                );
                self.requantiser.write(sums.as_chunks().0, output);
                output = output.get_mut(channels..)?;
            }
        }
        Some(())
    }
}
