//! The novelty guard. Members can agree, confidently, on a kind of input that none has seen.

use super::Whitening;
use crate::Score;
use crate::fixed::sqrt;
use crate::kernel::{self, Matrix, padded};
use crate::net::{Arena, Layer};
use zerocopy::little_endian::I32;

/// What the guard looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardInput {
    /// The features.
    Features,
    /// The first member's last hidden layer, for inputs too wide to whiten.
    Hidden,
    /// The [`direction`] of that layer, with its zero point. Unfamiliar images stir the layer only
    /// faintly, which puts them amid the classes unless its length is left out.
    Direction(i8),
}

/// Scales the vector `values` to a length of 127 about `zero_point`, which becomes 0.
pub fn direction(values: &mut [i8], zero_point: i8) {
    let centred = |value: i8| i32::from(value) - i32::from(zero_point);
    let squares: u32 = values
        .iter()
        .map(|&value| centred(value).pow(2) as u32)
        .sum();
    // With 8 fractional bits, so that the factor has 16.
    let factor = (127_u32 << 24)
        .checked_div(sqrt(u64::from(squares) << 16))
        .unwrap_or(0);
    for value in values {
        *value = ((centred(*value) * factor as i32 + (1 << 15)) >> 16) as i8;
    }
}

/// The squared distance, after whitening, to the nearest centre of the training data.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub input: GuardInput,
    pub whitening: Whitening<'a>,
    /// One centre in each row.
    pub centres: Matrix<'a>,
    /// Each centre's squared length.
    pub lengths: &'a [I32],
    /// The novelty of a squared distance of 1, in Q32.
    pub unit: u32,
}

impl Guard<'_> {
    /// The words of arena that it needs, given those that the first member's hidden layer takes.
    pub fn words(&self, hidden: usize) -> usize {
        let (whitening, search) = (self.whitening.sizes(), padded(self.centres.rows()));
        let input = usize::from(self.input != GuardInput::Features) * hidden;
        whitening.room + (input + whitening.work).max(search)
    }

    /// The novelty of a window. `arena` holds its features and the first member's last hidden layer.
    #[inline]
    pub fn measure(&self, arena: &mut Arena<'_>) -> Option<Score> {
        match self.input {
            GuardInput::Features => arena.restart(),
            GuardInput::Hidden => {}
            GuardInput::Direction(zero_point) => {
                direction(
                    arena.outputs()?.get_mut(..self.whitening.width)?,
                    zero_point,
                );
            }
        }
        self.novelty(arena)
    }

    /// The novelty of the arena's latest values, which are what the guard looks at.
    pub fn novelty(&self, arena: &mut Arena<'_>) -> Option<Score> {
        self.whitening.run(arena)?;
        let (point, products) = arena.view()?;
        // ‖x − c‖² = ‖x‖² − 2 x·c + ‖c‖², so that the dense kernel does the search.
        kernel::products(
            &self.centres,
            point.as_chunks().0,
            products.as_chunks_mut().0,
        );
        let point = point.get(..self.centres.columns())?;
        let length: i32 = point.iter().map(|&x| i32::from(x) * i32::from(x)).sum();
        let nearest = (products.iter().zip(self.lengths))
            .map(|(product, centre)| (length - 2 * product).saturating_add(centre.get()))
            .fold(i32::MAX, i32::min);
        let novelty = nearest.max(0) as u64 * u64::from(self.unit);
        Some(Score::from_fixed(novelty, 32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_has_the_same_length_whatever_the_vectors() {
        for (mut values, zero_point, expected) in [
            ([-125, -124, -128], -128, [76, 102, 0]),
            ([22, 72, -128], -128, [76, 102, 0]),
            ([-128, 127, 127], 127, [-127, 0, 0]),
            ([5, 5, 6], 5, [0, 0, 127]),
            ([5, 5, 5], 5, [0, 0, 0]),
        ] {
            direction(&mut values, zero_point);
            assert_eq!(values, expected);
        }
    }
}
