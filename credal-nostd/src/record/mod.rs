//! The tagged records that a model file is made of. `docs/reference/model-format.md` specifies
//! them.

pub mod limits;
mod reader;
#[cfg(feature = "tooling")]
mod writer;

pub use reader::{Reader, size};
#[cfg(feature = "tooling")]
pub use writer::{Writer, to_u16, to_u32};

use zerocopy::little_endian::U32;

/// The four letters that say what a record holds.
pub type Tag = [u8; 4];

/// Records start at multiples of this many bytes.
const ALIGNMENT: usize = 4;

/// Declares structs that are read in place from a file, at any alignment.
macro_rules! file_layout {
    ($($layout:item)*) => {$(
        #[derive(
            Clone,
            Copy,
            zerocopy::FromBytes,
            zerocopy::IntoBytes,
            zerocopy::Immutable,
            zerocopy::KnownLayout,
            zerocopy::Unaligned
        )]
        #[repr(C)]
        $layout
    )*};
}
pub(crate) use file_layout;

file_layout! {
    pub struct RecordHeader {
        tag: Tag,
        /// The bytes that follow this header, without padding.
        length: U32,
    }
}

/// CRC-32 as in zlib. It does without a table, to save flash.
pub fn checksum(bytes: &[u8]) -> u32 {
    const CRC: crc::Crc<u32, crc::NoTable> =
        crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}
