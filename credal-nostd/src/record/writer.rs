//! Appends values and records to a model file's bytes.

use super::{ALIGNMENT, RecordHeader, Tag};
use crate::fixed::Rescale;
use crate::kernel::Scales;
use alloc::vec::Vec;
use zerocopy::little_endian::{U16, U32};
use zerocopy::{Immutable, IntoBytes};

/// The bytes written so far.
#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    /// The bytes that `write` produces.
    pub fn collect(write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut writer = Self::default();
        write(&mut writer);
        writer.0
    }

    pub fn put<T: IntoBytes + Immutable + ?Sized>(&mut self, value: &T) {
        self.0.extend_from_slice(value.as_bytes());
    }

    /// Writes `scales` in groups of four, as the kernels load them.
    pub fn scales(&mut self, scales: &[Rescale]) {
        self.put(Scales::pack(scales).as_slice());
    }

    /// Writes a record whose contents come from `write`.
    pub fn record(&mut self, tag: Tag, write: impl FnOnce(&mut Self)) {
        let contents = Self::collect(write);
        let length = to_u32(contents.len());
        self.put(&RecordHeader { tag, length });
        self.put(contents.as_slice());
        self.0.resize(self.0.len().next_multiple_of(ALIGNMENT), 0);
    }
}

/// Converts a size for the file. It saturates, so that parsing refuses a size that does not fit.
pub fn to_u32(value: usize) -> U32 {
    u32::try_from(value).unwrap_or(u32::MAX).into()
}

/// Converts a size for the file, and saturates as [`to_u32`] does.
pub fn to_u16(value: usize) -> U16 {
    u16::try_from(value).unwrap_or(u16::MAX).into()
}
