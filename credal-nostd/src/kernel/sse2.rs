//! The kernels for an x86-64 PC, where training and evaluation run them on whole data sets.

#![allow(unsafe_code)]

use super::operands::{Matrix, Quad, Tile};
use crate::rows::rows;
use core::arch::x86_64::{
    __m128i, _mm_add_epi32, _mm_cvtsi128_si32, _mm_madd_epi16, _mm_set_epi32, _mm_setzero_si128,
    _mm_srai_epi16, _mm_srli_epi64, _mm_unpackhi_epi8, _mm_unpackhi_epi64, _mm_unpacklo_epi8,
};

pub use super::portable::*;

/// Writes the product of `matrix` and `input` to `sums`.
#[inline(never)]
pub fn products(matrix: &Matrix<'_>, input: &[Quad<i8>], sums: &mut [Quad<i32>]) {
    for (tiles, sums) in rows(matrix.tiles(), matrix.width()).zip(sums) {
        // SAFETY: this module is compiled only for targets that have SSE2.
        *sums = unsafe { strip_products(tiles, input) };
    }
}

/// The products of a strip's four rows and `input`.
#[inline]
#[target_feature(enable = "sse2")]
fn strip_products(tiles: &[Tile], input: &[Quad<i8>]) -> Quad<i32> {
    // Each vector holds two rows, with two partial sums for each.
    let mut upper = _mm_setzero_si128();
    let mut lower = _mm_setzero_si128();
    for (&tile, &x) in tiles.iter().zip(input) {
        let [upper_weights, lower_weights] = widened(tile);
        let [twice_x, _] = widened([x; 4]);
        upper = _mm_add_epi32(upper, _mm_madd_epi16(upper_weights, twice_x));
        lower = _mm_add_epi32(lower, _mm_madd_epi16(lower_weights, twice_x));
    }
    let first_row = |sums| _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_epi64::<32>(sums)));
    let second_row = |sums| first_row(_mm_unpackhi_epi64(sums, sums));
    [
        first_row(upper),
        second_row(upper),
        first_row(lower),
        second_row(lower),
    ]
}

/// A tile's first two rows and its last two, as 16-bit values.
#[inline]
#[target_feature(enable = "sse2")]
fn widened([a, b, c, d]: Tile) -> [__m128i; 2] {
    let word = |row: Quad<i8>| -> i32 { zerocopy::transmute!(row) };
    let bytes = _mm_set_epi32(word(d), word(c), word(b), word(a));
    // A byte beside its own copy, shifted down again, gains its sign.
    [
        _mm_srai_epi16::<8>(_mm_unpacklo_epi8(bytes, bytes)),
        _mm_srai_epi16::<8>(_mm_unpackhi_epi8(bytes, bytes)),
    ]
}
