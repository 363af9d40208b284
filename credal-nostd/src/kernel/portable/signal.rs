//! The feature extraction's portable kernels. A channel has at most 2¹⁴ samples, which bounds every
//! sum here.

use crate::kernel::operands::{Levels, Twiddle};
use crate::kernel::pair::Pair;

/// The sum, the extremes and the total variation of `samples`.
#[inline(never)]
pub fn levels(samples: &[i16]) -> Levels {
    let Some((&(mut previous), rest)) = samples.split_first() else {
        return Levels::default();
    };
    let mut levels = Levels::of(previous);
    for &sample in rest {
        levels = levels.then(previous, sample);
        previous = sample;
    }
    levels
}

/// Counts the `samples` that equal their minimum `min` and their maximum `max`, which must differ.
#[inline(never)]
pub fn count_ends(samples: &[i16], min: i16, max: i16) -> [usize; 2] {
    let [mut at_min, mut at_max] = [0; 2];
    for &sample in samples {
        at_min += usize::from(sample == min);
        at_max += usize::from(sample == max);
    }
    [at_min, at_max]
}

/// The dot product of `a` and `b`.
#[inline(never)]
pub fn dot(a: &[i16], b: &[i16]) -> i64 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.map(i64::from).sum()
}

/// Pairs `samples` as complex numbers, each half as `(x << 14 >> bits) - offset`, and puts them in
/// `data` in bit-reversed order. The length of `data` is a power of two, and `bits` at most 16.
#[inline(never)]
pub fn load_reversed(samples: &[[i16; 2]], bits: u32, offset: i32, data: &mut [Pair]) {
    let scaled = |x: i16| (i32::from(x) << 14 >> (bits % 32)) - offset;
    let top = data.len() / 2;
    let mut index = 0;
    for &[re, im] in samples {
        if let Some(place) = data.get_mut(index) {
            *place = Pair::new(scaled(re), scaled(im));
        }
        // Adds 1 with the carry running downwards. Few cores can reverse a word's bits.
        let mut bit = top;
        while index & bit != 0 {
            index ^= bit;
            bit /= 2;
        }
        index |= bit;
    }
}

/// A stage of the FFT: (a ± b·e^(−iθ)) / 2 for the values `span` apart, with every `stride`th angle.
/// `span` is a multiple of four, and twice it divides the length of `data`.
#[inline(never)]
pub fn butterflies(data: &mut [Pair], span: usize, twiddles: &[Twiddle], stride: usize) {
    let mut angle = 0;
    for mut low in 0..span {
        let Some(&twiddle) = twiddles.get(angle) else {
            return;
        };
        angle += stride;
        while let Some([a, .., b]) = data.get_mut(low..=low + span) {
            (*a, *b) = a.butterfly(b.turned_back(&twiddle));
            low += 2 * span;
        }
    }
}
