//! Logs: the rows of a CSV, JSON or WAV file, and how they become recordings.

mod clock;
mod cut;
mod file;
mod sample_rate;
mod sessions;
mod stream;

pub use clock::LogClock;
pub use cut::{cut_rows, cut_streams};
pub use file::{LogFile, Segment};
pub use stream::{in_long_runs, shows_stream};
