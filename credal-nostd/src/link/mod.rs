//! The messages between a host and firmware, as `docs/reference/link.md` specifies them.

mod enrol;
mod frame;
mod message;
#[cfg(test)]
mod stored_frames;
mod wire;

pub use frame::{BadFrame, Decoder, MAX_FRAME, encode};
pub use message::{
    CAPACITY, CHUNK, Chunk, Cost, Details, Enrolled, EventReport, Fault, Measures, Packet, Report,
    Request, Response, Step, Tally, VERSION,
};
