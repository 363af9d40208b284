//! `Pair` in plain Rust, which defines each operation. Halving rounds down, and overflow wraps.

use crate::kernel::operands::Twiddle;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, align(4))]
pub struct Pair {
    re: i16,
    im: i16,
}

impl Pair {
    #[inline(always)]
    pub fn new(re: i32, im: i32) -> Self {
        Self {
            re: re as i16,
            im: im as i16,
        }
    }

    /// Returns (self + other) / 2 and (self − other) / 2.
    #[inline(always)]
    pub fn butterfly(self, other: Self) -> (Self, Self) {
        let [a, b] = self.wide();
        let [c, d] = other.wide();
        (Self::half(a + c, b + d), Self::half(a - c, b - d))
    }

    /// Returns (self − i·other) / 2 and (self + i·other) / 2.
    #[inline(always)]
    pub fn quarter_butterfly(self, other: Self) -> (Self, Self) {
        let [a, b] = self.wide();
        let [c, d] = other.wide();
        (Self::half(a + d, b - c), Self::half(a - d, b + c))
    }

    /// Returns self − i·other and self + i·other.
    #[inline(always)]
    pub fn quarter_sums(self, other: Self) -> (Self, Self) {
        let [a, b] = self.wide();
        let [c, d] = other.wide();
        (Self::new(a + d, b - c), Self::new(a - d, b + c))
    }

    /// Combines the real part of `self` with the imaginary part of `other`.
    #[inline(always)]
    pub fn with_im(self, other: Self) -> Self {
        Self {
            im: other.im,
            ..self
        }
    }

    /// Multiplies by e^(−iθ), where θ is the twiddle's angle.
    #[inline(always)]
    pub fn turned_back(self, [cos, sin]: &Twiddle) -> Self {
        let [re, im] = self.wide();
        let cos = i32::from(cos.get());
        let sin = i32::from(sin.get());
        Self::new(
            (re * cos).wrapping_add(im * sin) >> 15,
            (im * cos).wrapping_sub(re * sin) >> 15,
        )
    }

    #[inline(always)]
    fn half(re: i32, im: i32) -> Self {
        Self::new(re >> 1, im >> 1)
    }

    #[inline(always)]
    fn wide(self) -> [i32; 2] {
        [self.re.into(), self.im.into()]
    }
}
