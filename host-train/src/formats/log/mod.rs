//! Logs: the rows of a text file, a workbook, a sample or a sound, and how they become recordings.

mod breaks;
mod clock;
mod cut;
mod damage;
mod file;
mod resample;
mod sample_rate;
mod sessions;
mod stream;

pub use breaks::{block_starts, breaks};
pub use clock::LogClock;
pub use cut::{cut_rows, cut_streams};
pub use damage::{is_too_damaged, warn_of_damage};
pub use file::{LogFile, Segment};
pub use resample::resample;
pub use stream::{in_long_runs, shows_stream};
