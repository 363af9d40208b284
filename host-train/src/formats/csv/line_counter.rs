//! Counts lines for the CSV parser, whose own count is off after blank lines and CRLF.

use crate::formats::text::limit::{LONGEST_RECORD, too_long};
use std::io::{self, BufRead, Read};

pub const OPEN_QUOTE: &str = "a quote is not closed on its line";

/// A reader that hands over one line at a time, and fails within a record that is too long.
pub struct LineCounter<R> {
    input: R,
    line: usize,
    last_byte: u8,
    /// The line on which the latest record starts.
    record_line: usize,
    /// The bytes of the latest record so far.
    record_bytes: usize,
}

impl<R> LineCounter<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            line: 0,
            last_byte: b'\n',
            record_line: 0,
            record_bytes: 0,
        }
    }

    /// Tells the counter that the parser is about to read a new record.
    pub fn start_record(&mut self) {
        self.record_bytes = 0;
    }

    /// The line on which the latest record starts, from 1; 0 before the first record.
    pub fn record_line(&self) -> usize {
        self.record_line
    }
}

impl<R: BufRead> Read for LineCounter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.input.fill_buf()?;
        let end = available.iter().position(|byte| b"\r\n".contains(byte));
        let count = end.map_or(available.len(), |end| end + 1).min(buffer.len());
        let (Some(&first), Some(&last)) = (available.first(), available[..count].last()) else {
            return Ok(0);
        };
        self.line +=
            usize::from(self.last_byte == b'\n' || (self.last_byte == b'\r' && first != b'\n'));
        self.last_byte = last;
        let is_line_end = b"\r\n".contains(&first);
        if self.record_bytes == 0 && !is_line_end {
            self.record_line = self.line;
        }
        if self.record_bytes > 0 || !is_line_end {
            self.record_bytes += count;
        }
        // The count includes one byte of the line's end.
        if self.record_bytes > LONGEST_RECORD + 1 {
            return Err(match self.line > self.record_line {
                true => io::Error::other(OPEN_QUOTE),
                false => too_long(LONGEST_RECORD),
            });
        }
        buffer[..count].copy_from_slice(&available[..count]);
        self.input.consume(count);
        Ok(count)
    }
}
