//! The file's header, its version and its checksum, as `docs/reference/model-format.md`
//! specifies them.

use crate::ModelError;
use crate::record::{Reader, Tag, checksum, file_layout};
use zerocopy::little_endian::U32;

pub const MAGIC: Tag = *b"CRDL";
/// The newest format version that this library reads. A file gets the lowest that holds its model.
const VERSION: u32 = 2;

file_layout! {
    pub struct FileHeader {
        pub magic: Tag,
        pub version: U32,
        /// The length of the whole file.
        pub length: U32,
        /// The checksum of all that follows this header.
        pub checksum: U32,
    }
}

/// Whether a reader that does not know the record `tag` may skip it. Such tags start with a
/// lower-case letter.
pub fn is_skippable([first, ..]: Tag) -> bool {
    first.is_ascii_lowercase()
}

/// Checks the header and the checksum, and returns the header and the records.
pub fn open(bytes: &[u8]) -> Result<(&FileHeader, Reader<'_>), ModelError> {
    if bytes.iter().zip(MAGIC).any(|(&a, b)| a != b) {
        return Err(ModelError::NotAModel);
    }
    let mut file = Reader(bytes);
    let header: &FileHeader = file.value().ok_or(ModelError::Truncated)?;
    match header.version.get() {
        0 => return Err(ModelError::NotAModel),
        1..=VERSION => {}
        version => return Err(ModelError::Newer { version }),
    }
    let length = (header.length.get() as usize)
        .checked_sub(size_of::<FileHeader>())
        .ok_or(ModelError::Damaged)?;
    let records = file.slice(length).ok_or(ModelError::Truncated)?;
    if checksum(records) != header.checksum.get() {
        return Err(ModelError::Damaged);
    }
    Ok((header, Reader(records)))
}

/// Makes the header's length and checksum match the rest of `file`.
#[cfg(feature = "tooling")]
pub fn reseal(file: &mut [u8]) {
    use zerocopy::FromBytes;
    let length = crate::record::to_u32(file.len());
    if let Ok((header, records)) = FileHeader::mut_from_prefix(file) {
        header.length = length;
        header.checksum = checksum(records).into();
    }
}
