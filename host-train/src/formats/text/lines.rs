//! The records of a CSV file, each with its true line number.

use super::head::{self, Dialect, Head, Kind, Known};
use super::limit::{LONGEST_RECORD, too_long};
use super::{Encoding, Numbers, decode_checked, foreign, plain};
use anyhow::{Result, bail, ensure};
use csv::{ByteRecord, StringRecord};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// The head is about this much, in whole lines.
const HEAD_BYTES: u64 = 1 << 16;
const OPEN_QUOTE: &str = "a quote is not closed on its line";

/// Reads a CSV file one record at a time, in constant memory. Blank rows and comments are passed over.
pub struct Lines {
    reader: csv::Reader<Counted<Box<dyn BufRead>>>,
    record: StringRecord,
    head: Head,
    encoding: Option<Encoding>,
    /// Why the file is no CSV, if it has another known layout.
    foreign: Option<&'static str>,
    /// Whether a blank row came just before the latest record.
    follows_blank: bool,
}

impl Lines {
    /// A row that is `known` is the header, even if its names are numbers.
    pub fn open(path: &Path, dialect: Dialect, known: Known<'_>) -> Result<Self> {
        let (mut rest, mut start) = (BufReader::new(super::open(path)?), Vec::new());
        (&mut rest).take(HEAD_BYTES).read_to_end(&mut start)?;
        // A few rows, however long they are.
        for _ in 0..4 {
            (&mut rest)
                .take(LONGEST_RECORD as u64 + 1)
                .read_until(b'\n', &mut start)?;
        }
        let mut lines = start.split(|byte| b"\r\n".contains(byte));
        if lines.any(|line| line.len() > LONGEST_RECORD) {
            bail!(too_long(LONGEST_RECORD));
        }
        let (head, foreign) = (Head::of(&start, dialect, known), foreign::cause(&start));
        let input: Box<dyn BufRead> = Box::new(Cursor::new(start).chain(rest));
        Ok(Self {
            reader: head::reader(head.delimiter).from_reader(Counted {
                input,
                line: 0,
                last: b'\n',
                record_line: 0,
                record_bytes: 0,
            }),
            record: StringRecord::new(),
            head,
            encoding: dialect.encoding,
            foreign,
            follows_blank: false,
        })
    }

    /// Fails if the lines have a known layout other than CSV, such as values between spaces.
    pub fn check_layout(&self) -> Result<()> {
        self.foreign.map_or(Ok(()), |cause| bail!(cause))
    }

    /// Whether a blank row came just before the latest record.
    pub fn follows_blank(&self) -> bool {
        self.follows_blank
    }

    /// The line of the latest record, from 1.
    pub fn line(&self) -> usize {
        self.reader.get_ref().record_line.max(1)
    }

    /// What each column holds.
    pub fn kinds(&self) -> &[Kind] {
        &self.head.kinds
    }

    pub fn numbers(&self) -> Numbers {
        self.head.numbers
    }

    /// The rows that are neither the header nor data: a title, or units.
    pub fn passed_over(&self) -> usize {
        self.head.above + usize::from(self.head.has_units)
    }

    /// Moves to the data, once, and gives the columns' names if they have any.
    pub fn header(&mut self) -> Result<Option<Vec<String>>> {
        ensure!(!self.head.kinds.is_empty(), "the file is empty");
        ensure!(
            !(self.head.may_be_one_column && self.head.above > 0),
            "this may be one column with decimal commas, or two below a title; pass --decimal comma \
             or --decimal point"
        );
        let header_rows = usize::from(self.head.header.is_some());
        for row in 0..self.passed_over() + header_rows {
            self.advance(row == self.head.above)?;
        }
        Ok(self.head.header.take())
    }

    /// The next record, which has a cell for each column.
    pub fn row(&mut self) -> Result<Option<&StringRecord>> {
        let width = self.head.kinds.len();
        while self.advance(true)? {
            let found = self.record.len();
            if found >= width
                && !self.record[0].starts_with("# ")
                && self
                    .record
                    .iter()
                    .skip(width)
                    .all(|cell| cell.trim().is_empty())
            {
                return Ok(Some(&self.record));
            }
            ensure!(
                self.record[0].starts_with('#'),
                "the file has {width} columns but this row has {found}; correct or remove the row"
            );
        }
        Ok(None)
    }

    /// Reads the next record that is not blank, if there is one. Unless its text `matters`, a
    /// doubtful encoding is let pass.
    fn advance(&mut self, matters: bool) -> Result<bool> {
        let previous = self.reader.get_ref().record_line;
        loop {
            let mut bytes: ByteRecord = std::mem::take(&mut self.record).into_byte_record();
            self.reader.get_mut().record_bytes = 0;
            if !self.reader.read_byte_record(&mut bytes)? {
                return Ok(false);
            }
            self.follows_blank = self.line() > previous + 1;
            self.record = match StringRecord::from_byte_record(bytes) {
                Ok(record) => record,
                Err(error) => self.decode(&error.into_byte_record(), matters)?,
            };
            let text = self.record.as_slice();
            match text.chars().find(|&c| c.is_control() && c != '\t') {
                Some('\n' | '\r') => bail!(OPEN_QUOTE),
                Some('\0') => bail!(
                    "it holds the control character NUL; remove it, or if the file is UTF-16 or a \
                     workbook, save it as CSV in UTF-8"
                ),
                Some(c) => bail!("it holds the control character {c:?}; remove it"),
                None if plain(text).is_empty() => {}
                None => return Ok(true),
            }
        }
    }

    /// The text of a `record` that is not UTF-8.
    fn decode(&self, record: &ByteRecord, matters: bool) -> Result<StringRecord> {
        let is_comment = record.as_slice().starts_with(b"# ");
        let lenient = (!matters || is_comment).then(Encoding::default);
        let encoding = self.encoding.or(lenient);
        let cells = record.iter().map(|cell| decode_checked(cell, encoding));
        cells.collect()
    }
}

/// Hands over one line at a time and counts them. The parser's own count is off after blank lines
/// and CRLF. Fails within a record that is too long.
struct Counted<R> {
    input: R,
    line: usize,
    last: u8,
    /// The line on which the latest record starts.
    record_line: usize,
    /// The bytes of that record so far. [`Lines`] resets this before each record.
    record_bytes: usize,
}

impl<R: BufRead> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.input.fill_buf()?;
        let end = available.iter().position(|byte| b"\r\n".contains(byte));
        let count = end.map_or(available.len(), |end| end + 1).min(buffer.len());
        let (Some(&first), Some(&last)) = (available.first(), available[..count].last()) else {
            return Ok(0);
        };
        self.line += usize::from(self.last == b'\n' || (self.last == b'\r' && first != b'\n'));
        self.last = last;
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
