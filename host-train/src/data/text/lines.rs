//! The records of a CSV file, each with its true line number.

use super::head::{self, Head, Kind, Known};
use super::{Decimal, Numbers, decode, plain};
use anyhow::{Result, bail, ensure};
use csv::{ByteRecord, StringRecord};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// The head is about this much, in whole lines.
const HEAD_BYTES: u64 = 1 << 16;

/// Reads a CSV file one record at a time, in constant memory. Blank rows and comments are passed over.
pub struct Lines {
    reader: csv::Reader<Counted<Box<dyn BufRead>>>,
    record: StringRecord,
    head: Head,
}

impl Lines {
    /// A row that is `known` is the header, even if its names are numbers.
    pub fn open(path: &Path, decimal: Option<Decimal>, known: Known<'_>) -> Result<Self> {
        let (mut rest, mut start) = (BufReader::new(super::open(path)?), Vec::new());
        (&mut rest).take(HEAD_BYTES).read_to_end(&mut start)?;
        // A few rows, however long they are.
        for _ in 0..4 {
            (&mut rest)
                .take(16 * HEAD_BYTES)
                .read_until(b'\n', &mut start)?;
        }
        let head = Head::of(&start, decimal, known);
        let input: Box<dyn BufRead> = Box::new(Cursor::new(start).chain(rest));
        Ok(Self {
            reader: head::reader(head.delimiter).from_reader(Counted {
                input,
                line: 0,
                last: b'\n',
            }),
            record: StringRecord::new(),
            head,
        })
    }

    /// The line of the latest record, from 1.
    pub fn line(&self) -> usize {
        self.reader.get_ref().line.max(1)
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
        for _ in 0..self.passed_over() + usize::from(self.head.header.is_some()) {
            self.advance()?;
        }
        Ok(self.head.header.take())
    }

    /// The next record, which has a cell for each column.
    pub fn row(&mut self) -> Result<Option<&StringRecord>> {
        let width = self.head.kinds.len();
        while self.advance()? {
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

    /// Reads the next record that is not blank, if there is one.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let mut bytes: ByteRecord = std::mem::take(&mut self.record).into_byte_record();
            if !self.reader.read_byte_record(&mut bytes)? {
                return Ok(false);
            }
            self.record = StringRecord::from_byte_record(bytes)
                .unwrap_or_else(|error| error.into_byte_record().iter().map(decode).collect());
            let text = self.record.as_slice();
            match text.chars().find(|&c| c.is_control() && c != '\t') {
                Some('\n' | '\r') => {
                    let counted = self.reader.get_mut();
                    counted.line = counted
                        .line
                        .saturating_sub(text.trim_end().matches('\n').count());
                    bail!("a quote is not closed on its line");
                }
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
}

/// Hands over one line at a time and counts them. The parser's own count is off after blank lines
/// and CRLF.
struct Counted<R> {
    input: R,
    line: usize,
    last: u8,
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
        buffer[..count].copy_from_slice(&available[..count]);
        self.input.consume(count);
        Ok(count)
    }
}
