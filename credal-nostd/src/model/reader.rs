//! A cursor over a model file's bytes.

use super::format::{self, RecordHeader, Tag};
use crate::ModelError;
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

    /// Bytes behind a 16-bit length.
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let len = self.value::<U16>()?.get();
        self.slice(len.into())
    }

    /// The tag of the record that comes next.
    pub fn peek_tag(&self) -> Option<Tag> {
        self.0.first_chunk().copied()
    }

    /// The next record's contents, whatever its tag.
    pub fn any_record(&mut self) -> Option<Self> {
        let len = self.value::<RecordHeader>()?.length.get() as usize;
        let contents = self.slice(len)?;
        self.slice::<u8>(len.wrapping_neg() % format::ALIGNMENT)?;
        Some(Self(contents))
    }

    /// The contents of the next record, which must have this tag.
    pub fn record(&mut self, tag: Tag) -> Result<Self, ModelError> {
        let found = self.known_tag()?;
        self.any_record()
            .filter(|_| found == Some(tag))
            .ok_or(ModelError::Invalid { record: tag })
    }

    /// Reads all of the next record with `read`.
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

    /// The next tag, unless it comes from a later release.
    pub fn known_tag(&self) -> Result<Option<Tag>, ModelError> {
        match self.peek_tag() {
            Some(record)
                if !format::CORE.contains(&record) && !format::LAYERS.contains(&record) =>
            {
                Err(ModelError::Unsupported { record })
            }
            tag => Ok(tag),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A size from 1 to `limit`.
pub fn size(value: impl Into<u32>, limit: usize) -> Option<usize> {
    let value = usize::try_from(value.into()).ok()?;
    (1..=limit).contains(&value).then_some(value)
}
