//! `Pair` in Arm's DSP instructions. `portable.rs` defines each operation.

#![allow(unsafe_code)]

use crate::kernel::operands::Twiddle;
use core::arch::asm;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute};

/// Runs the instruction `$name` on two registers. `$rest` is an optional shift of the second.
macro_rules! op {
    ($name:literal, $a:expr, $b:expr $(, $rest:literal)?) => {{
        let a: u32 = $a;
        let b: u32 = $b;
        let result: u32;
        // SAFETY: the build script selects this file only for cores with these instructions, which
        // touch no memory.
        unsafe {
            asm!(
                concat!($name, " {}, {}, {}" $(, $rest)?),
                lateout(reg) result,
                in(reg) a,
                in(reg) b,
                options(pure, nomem, nostack),
            );
        }
        result
    }};
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Pair(u32);

impl Pair {
    #[inline(always)]
    pub fn new(re: i32, im: i32) -> Self {
        Self(op!("pkhbt", re as u32, im as u32, ", lsl #16"))
    }

    #[inline(always)]
    pub fn butterfly(self, other: Self) -> (Self, Self) {
        (
            Self(op!("shadd16", self.0, other.0)),
            Self(op!("shsub16", self.0, other.0)),
        )
    }

    #[inline(always)]
    pub fn quarter_butterfly(self, other: Self) -> (Self, Self) {
        (
            Self(op!("shsax", self.0, other.0)),
            Self(op!("shasx", self.0, other.0)),
        )
    }

    #[inline(always)]
    pub fn quarter_sums(self, other: Self) -> (Self, Self) {
        (
            Self(op!("ssax", self.0, other.0)),
            Self(op!("sasx", self.0, other.0)),
        )
    }

    #[inline(always)]
    pub fn with_im(self, other: Self) -> Self {
        Self(op!("pkhbt", self.0, other.0))
    }

    #[inline(always)]
    pub fn turned_back(self, twiddle: &Twiddle) -> Self {
        let twiddle: u32 = transmute!(*twiddle);
        let re = op!("smuad", twiddle, self.0);
        let im = op!("smusdx", twiddle, self.0);
        Self(op!("pkhtb", im << 1, re, ", asr #15"))
    }
}
