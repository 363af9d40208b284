//! The definition of each operation. Halving rounds down, and the rest wraps.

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
        let (re, im) = (re as i16, im as i16);
        Self { re, im }
    }

    /// (a + b) / 2 and (a − b) / 2.
    #[inline(always)]
    pub fn butterfly(self, other: Self) -> (Self, Self) {
        let ([a, b], [c, d]) = (self.wide(), other.wide());
        (Self::half(a + c, b + d), Self::half(a - c, b - d))
    }

    /// (a − ib) / 2 and (a + ib) / 2.
    #[inline(always)]
    pub fn quarter_butterfly(self, other: Self) -> (Self, Self) {
        let ([a, b], [c, d]) = (self.wide(), other.wide());
        (Self::half(a + d, b - c), Self::half(a - d, b + c))
    }

    /// a − ib and a + ib.
    #[inline(always)]
    pub fn quarter_sums(self, other: Self) -> (Self, Self) {
        let ([a, b], [c, d]) = (self.wide(), other.wide());
        (Self::new(a + d, b - c), Self::new(a - d, b + c))
    }

    /// The real part of this, and the imaginary part of `other`.
    #[inline(always)]
    pub fn with_im(self, other: Self) -> Self {
        Self {
            im: other.im,
            ..self
        }
    }

    /// The product with e^(−iθ).
    #[inline(always)]
    pub fn turned_back(self, [cos, sin]: &Twiddle) -> Self {
        let ([re, im], cos, sin) = (self.wide(), i32::from(cos.get()), i32::from(sin.get()));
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
