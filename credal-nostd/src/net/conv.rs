//! Convolutions: the ordinary one, and the depthwise one that keeps channels apart.

use super::{Arena, Axis, Dense, Gatherer, Layer, Requantiser, Sizes, Sweep};
use crate::kernel::{self, LANES, padded};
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
    pool: [Axis; 2],
}

impl<'a> Convolution<'a> {
    #[inline]
    pub fn new(sweep: Sweep, fill: i8, filters: Dense<'a>) -> Self {
        let pool = [sweep.rows.outputs, sweep.columns.outputs];
        Self {
            sweep,
            fill,
            filters,
            pool: [Axis::identity(pool[0]), Axis::identity(pool[1])],
        }
    }

    /// Takes in the max pool that follows, unless that would compute some sums twice.
    pub fn absorb(&mut self, pool: &Sweep) -> bool {
        let fits = |pool: Axis, own: Axis| pool.inputs == own.outputs && pool.stride >= pool.size;
        let absorbed = pool.channels == self.filters.weights.rows()
            && fits(pool.rows, self.sweep.rows)
            && fits(pool.columns, self.sweep.columns);
        if absorbed {
            self.pool = [pool.rows, pool.columns];
        }
        absorbed
    }

    /// The words for the sums that wait to be compared.
    fn rival_words(&self) -> usize {
        let [rows, columns] = self.pool;
        usize::from(rows.size * columns.size > 1) * padded(self.filters.weights.rows())
    }
}

impl Layer for Convolution<'_> {
    fn sizes(&self) -> Sizes {
        let (filters, [rows, columns]) = (self.filters.weights.rows(), self.pool);
        let pixels = rows.outputs * columns.outputs;
        Sizes {
            inputs: self.sweep.inputs(),
            outputs: pixels * filters,
            room: Sizes::room(pixels, filters),
            work: padded(filters) + self.rival_words() + self.filters.weights.width(),
        }
    }

    fn run(&self, arena: &mut Arena<'_>) -> Option<()> {
        let (weights, [pool_rows, pool_columns]) = (&self.filters.weights, &self.pool);
        let step = arena.step(self.sizes().room)?;
        let (greatest, work) = step.work.split_at_mut_checked(padded(weights.rows()))?;
        let (rivals, work) = work.split_at_mut_checked(self.rival_words())?;
        let buffer: &mut [i8] = transmute_mut!(work.get_mut(..weights.width())?);
        let mut patches = Gatherer::new(&self.sweep, self.fill, step.input, buffer)?;
        let mut output = step.output;
        for (_, rows) in pool_rows.overlaps() {
            for (_, columns) in pool_columns.overlaps() {
                let mut is_first = true;
                for row in rows.clone() {
                    for column in columns.clone() {
                        let values = patches.at(row, column)?;
                        let sums = if is_first { &mut *greatest } else { &mut *rivals };
                        kernel::products(weights, values.as_chunks().0, sums.as_chunks_mut().0);
                        if !is_first {
                            keep_greatest(rivals, greatest);
                        }
                        is_first = false;
                    }
                }
                (self.filters.requantiser).write(greatest.as_chunks().0, output);
                output = output.get_mut(weights.rows()..)?;
            }
        }
        Some(())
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
                kernel::depthwise(self.weights, patches.at(row, column)?, sums.get_mut(..channels)?);
                self.requantiser.write(sums.as_chunks().0, output);
                output = output.get_mut(channels..)?;
            }
        }
        Some(())
    }
}
