//! Reads a text line by line, whichever line ends it has.

use super::limit::{LONGEST_RECORD, too_long};
use std::io::{self, BufRead};

/// The byte that starts a terminal's code for a colour.
const ESCAPE: u8 = 0x1B;

/// The lines of a text, which end in LF, CRLF or CR. A terminal's colours are taken off.
pub struct Lines<R> {
    input: R,
    /// Whether the latest line ended in CR, so that an LF may still belong to it.
    follows_cr: bool,
    ends_within_line: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            follows_cr: false,
            ends_within_line: false,
        }
    }

    /// Whether the text has ended, and its last line had no line end.
    pub fn ends_within_line(&self) -> bool {
        self.ends_within_line
    }

    /// Replaces `line` by the next one, without its end. Returns whether there was one.
    pub fn read(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        if std::mem::take(&mut self.follows_cr) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        loop {
            let available = self.input.fill_buf()?;
            if available.is_empty() {
                self.ends_within_line |= !line.is_empty();
                return Ok(!line.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', available);
            let part = &available[..end.unwrap_or(available.len())];
            // A logger that reserves its file in advance leaves the rest of it full of NULs.
            if line.last() != Some(&0) || part.iter().any(|&byte| byte != 0) {
                line.extend_from_slice(part);
            }
            if line.len() > LONGEST_RECORD {
                return Err(too_long(LONGEST_RECORD));
            }
            self.follows_cr = end.is_some_and(|end| available[end] == b'\r');
            let used = part.len() + usize::from(end.is_some());
            self.input.consume(used);
            if end.is_some() {
                if memchr::memchr(ESCAPE, line).is_some() {
                    *line = anstream::adapter::strip_bytes(line).into_vec();
                }
                return Ok(true);
            }
        }
    }
}
