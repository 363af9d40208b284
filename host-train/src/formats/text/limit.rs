//! Limits on the length of a line, so that a file without line ends cannot exhaust the memory.

use std::io::{self, Read};

/// The most bytes in a record of a CSV file.
pub const LONGEST_RECORD: usize = 1 << 20;
/// The most bytes in a line of a `.ts` or JSON file, where one line holds a whole recording.
const LONGEST_LINE: usize = 64 << 20;

/// The error for a line of more than `limit` bytes.
pub fn too_long(limit: usize) -> io::Error {
    io::Error::other(format!(
        "a line may have up to {} MiB, and this file has a longer one; check its format and its \
         line ends",
        limit >> 20
    ))
}

/// A reader that fails within any line longer than [`LONGEST_LINE`].
pub struct ShortLines<R> {
    input: R,
    /// The number of bytes since the last line end.
    length: usize,
}

impl<R> ShortLines<R> {
    pub fn new(input: R) -> Self {
        Self { input, length: 0 }
    }
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        let last_end = buffer[..count].iter().rposition(|&byte| byte == b'\n');
        self.length = last_end.map_or(self.length + count, |end| count - end - 1);
        match self.length > LONGEST_LINE {
            true => Err(too_long(LONGEST_LINE)),
            false => Ok(count),
        }
    }
}
