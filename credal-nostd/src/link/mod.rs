//! The messages between a host and firmware, as `docs/link.md` specifies them.

mod frame;
mod message;
#[cfg(test)]
mod stored_frames;
mod wire;

pub use frame::{BadFrame, Decoder, MAX_FRAME, encode};
pub use message::{
    CHUNK, Chunk, Cost, Details, Fault, Measures, Packet, Report, Request, Response, Tally, VERSION,
};
