//! Framing: a message is encoded with postcard, given a CRC-32, COBS-encoded and ended by a zero.

use crate::record::checksum;
use core::{fmt, mem};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The longest frame, with its closing zero.
pub const MAX_FRAME: usize = 256;
const CHECKSUM_BYTES: usize = 4;
/// COBS adds one byte to a payload of fewer than 254 bytes, and the closing zero adds another.
const MAX_PAYLOAD: usize = MAX_FRAME - 3;

/// A frame was damaged, too long, or not a known message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct BadFrame;

impl fmt::Display for BadFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a frame is damaged, too long or unknown")
    }
}

impl core::error::Error for BadFrame {}

/// Frames `message` in `buffer`. Every request and response fits.
pub fn encode<'a>(
    message: &impl Serialize,
    buffer: &'a mut [u8; MAX_FRAME],
) -> Result<&'a [u8], BadFrame> {
    let mut payload = [0; MAX_PAYLOAD - CHECKSUM_BYTES];
    let payload = postcard::to_slice(message, &mut payload).map_err(|_| BadFrame)?;
    let mut encoder = cobs::CobsEncoder::new(buffer);
    for part in [&*payload, &checksum(payload).to_le_bytes()] {
        encoder.push(part).map_err(|_| BadFrame)?;
    }
    let end = encoder.finalize();
    *buffer.get_mut(end).ok_or(BadFrame)? = 0;
    buffer.get(..=end).ok_or(BadFrame)
}

/// Finds messages in a stream of bytes. After a bad frame, decoding resumes at the next frame.
#[derive(Debug, Default)]
pub struct Decoder {
    frame: heapless::Vec<u8, MAX_FRAME>,
    overflowed: bool,
}

impl Decoder {
    /// Creates a decoder that expects the start of a frame.
    pub const fn new() -> Self {
        Self {
            frame: heapless::Vec::new(),
            overflowed: false,
        }
    }

    /// Takes one byte. If the byte ends a frame, returns the frame's message or [`BadFrame`].
    #[inline]
    pub fn push<T: DeserializeOwned>(&mut self, byte: u8) -> Option<Result<T, BadFrame>> {
        if byte != 0 {
            self.overflowed |= self.frame.push(byte).is_err();
            return None;
        }
        if self.frame.is_empty() {
            return None;
        }
        let overflowed = mem::take(&mut self.overflowed);
        let message = decode(&mut self.frame).filter(|_| !overflowed);
        self.frame.clear();
        Some(message.ok_or(BadFrame))
    }
}

fn decode<T: DeserializeOwned>(frame: &mut [u8]) -> Option<T> {
    let len = cobs::decode_in_place(frame).ok()?;
    let (payload, sum) = frame.get(..len)?.split_last_chunk::<CHECKSUM_BYTES>()?;
    if checksum(payload).to_le_bytes() != *sum {
        return None;
    }
    postcard::from_bytes(payload).ok()
}
