//! A cursor over a model file's bytes.

use super::{ALIGNMENT, RecordHeader, Tag};
use crate::ModelError;
use crate::kernel::Matrix;
use core::iter;
use zerocopy::little_endian::U16;
use zerocopy::{FromBytes, Immutable, KnownLayout, Unaligned};

/// Borrows values from the front of some bytes, at any alignment. `None` means too few bytes.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn value<T: FromBytes + Immutable + KnownLayout + Unaligned>(&mut self) -> Option<&'a T> {
        let (value, rest) = T::ref_from_prefix(self.0).ok()?;
        self.0 = rest;
        Some(value)
    }

    pub fn slice<T: FromBytes + Immutable + Unaligned>(&mut self, len: usize) -> Option<&'a [T]> {
        let (values, rest) = <[T]>::ref_from_prefix_with_elems(self.0, len).ok()?;
        self.0 = rest;
        Some(values)
    }

    /// Reads a matrix of so many `rows` and `columns`.
    #[inline(always)]
    pub fn matrix(&mut self, rows: usize, columns: usize) -> Option<Matrix<'a>> {
        let matrix;
        (matrix, self.0) = Matrix::from_prefix(self.0, rows, columns)?;
        Some(matrix)
    }

    /// Reads a 16-bit length, and then that many bytes.
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let len = self.value::<U16>()?.get();
        self.slice(len.into())
    }

    /// The tag of the record that comes next.
    pub fn peek_tag(&self) -> Option<Tag> {
        self.0.first_chunk().copied()
    }

    /// The next record's contents, whatever its tag.
    #[inline(never)]
    pub fn any_record(&mut self) -> Option<Self> {
        self.any_record_inlined()
    }

    /// [`any_record`](Self::any_record) without the call, for the loop over the layers.
    #[inline(always)]
    pub fn any_record_inlined(&mut self) -> Option<Self> {
        let len = self.value::<RecordHeader>()?.length.get() as usize;
        let contents = self.slice(len)?;
        self.slice::<u8>(len.wrapping_neg() % ALIGNMENT)?;
        Some(Self(contents))
    }

    /// The contents of the next record, which must have this tag.
    pub fn record(&mut self, tag: Tag) -> Result<Self, ModelError> {
        let found = self.peek_tag();
        self.any_record()
            .filter(|_| found == Some(tag))
            .ok_or(ModelError::Invalid { record: tag })
    }

    /// Reads all of the next record with `read`.
    #[inline(always)]
    pub fn parse<T>(
        &mut self,
        tag: Tag,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, ModelError> {
        let mut contents = self.record(tag)?;
        read(&mut contents)
            .filter(|_| contents.is_empty())
            .ok_or(ModelError::Invalid { record: tag })
    }

    /// The tag and the contents of each record, up to the first that is cut short.
    #[inline]
    pub fn records(mut self) -> impl Iterator<Item = (Tag, Self)> {
        iter::from_fn(move || Some((self.peek_tag()?, self.any_record()?)))
    }

    /// The bytes that this reader has passed since it stood at `earlier`.
    #[inline]
    pub fn since(&self, earlier: Self) -> Self {
        let passed = earlier.0.len().saturating_sub(self.0.len());
        Self(earlier.0.get(..passed).unwrap_or_default())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Converts `value` to a size, provided that it is from 1 to `limit`.
pub fn size(value: impl Into<u32>, limit: usize) -> Option<usize> {
    let value = usize::try_from(value.into()).ok()?;
    (1..=limit).contains(&value).then_some(value)
}
