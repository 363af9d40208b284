//! Reads the records of a CSV file, each with its true line number.

use super::line_counter::{LineCounter, OPEN_QUOTE};
use super::other_layouts;
use super::sniff::{self, CsvLayout, HeaderTest};
use crate::formats::columns::ColumnKind;
use crate::formats::text::limit::{LONGEST_RECORD, too_long};
use crate::formats::text::{self, Dialect, Numbers, TextDecoder, plain};
use anyhow::{Result, bail, ensure};
use csv::StringRecord;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

/// The layout is found from about this many bytes, in whole lines.
const SNIFF_BYTES: u64 = 1 << 16;

/// Reads a CSV file one record at a time, in constant memory. Blank rows and comments are passed over.
pub struct CsvReader {
    reader: csv::Reader<LineCounter<Box<dyn BufRead>>>,
    /// The latest record, whose memory is reused for the next.
    record: Option<StringRecord>,
    layout: CsvLayout,
    decoder: TextDecoder,
    /// The decoder of titles, units and comments, whose text is not used.
    lenient_decoder: TextDecoder,
    /// The reason to refuse the file, if it has a known layout other than CSV.
    other_layout: Option<&'static str>,
    /// Whether a blank row came just before the latest record.
    follows_blank: bool,
}

impl CsvReader {
    /// Opens a file and finds its layout. A row that passes `is_header` is the header, even if its
    /// names are numbers.
    pub fn open(path: &Path, dialect: Dialect, is_header: HeaderTest<'_>) -> Result<Self> {
        let mut rest = BufReader::new(text::open(path)?);
        let mut start = Vec::new();
        (&mut rest).take(SNIFF_BYTES).read_to_end(&mut start)?;
        // The sample must hold a few whole rows, however long they are.
        for _ in 0..4 {
            (&mut rest)
                .take(LONGEST_RECORD as u64 + 1)
                .read_until(b'\n', &mut start)?;
        }
        let mut lines = start.split(|byte| b"\r\n".contains(byte));
        if lines.any(|line| line.len() > LONGEST_RECORD) {
            bail!(too_long(LONGEST_RECORD));
        }
        let layout = CsvLayout::sniff(&start, dialect, is_header);
        let other_layout = other_layouts::refusal(&start);
        let input: Box<dyn BufRead> = Box::new(Cursor::new(start).chain(rest));
        Ok(Self {
            reader: sniff::parser(layout.delimiter).from_reader(LineCounter::new(input)),
            record: None,
            layout,
            decoder: TextDecoder::new(dialect.encoding),
            lenient_decoder: TextDecoder::lenient(dialect.encoding),
            other_layout,
            follows_blank: false,
        })
    }

    /// Fails if the lines have a known layout other than CSV, such as values between spaces.
    pub fn check_layout(&self) -> Result<()> {
        self.other_layout.map_or(Ok(()), |cause| bail!(cause))
    }

    /// Whether a name or a value so far was taken as Windows-1252 without being named so.
    pub fn has_guessed_encoding(&self) -> bool {
        self.decoder.has_guessed()
    }

    /// Whether a blank row came just before the latest record.
    pub fn follows_blank(&self) -> bool {
        self.follows_blank
    }

    /// The line of the latest record, from 1.
    pub fn line(&self) -> usize {
        self.reader.get_ref().record_line().max(1)
    }

    /// What each column holds.
    pub fn kinds(&self) -> &[ColumnKind] {
        &self.layout.kinds
    }

    pub fn numbers(&self) -> Numbers {
        self.layout.numbers
    }

    /// The number of rows that are neither the header nor data: a title, or units.
    pub fn passed_over(&self) -> usize {
        self.layout.preamble.title_rows + usize::from(self.layout.preamble.has_units)
    }

    /// Moves to the first row of data, and returns the columns' names if the file has any. Call it
    /// once, before [`row`](Self::row).
    pub fn header(&mut self) -> Result<Option<Vec<String>>> {
        ensure!(!self.layout.kinds.is_empty(), "the file is empty");
        ensure!(
            !(self.layout.may_be_one_column && self.layout.preamble.title_rows > 0),
            "this may be one column with decimal commas, or two below a title; pass --decimal comma \
             or --decimal point"
        );
        for row in 0..self.layout.preamble.rows() {
            self.advance(row == self.layout.preamble.title_rows)?;
        }
        Ok(self.layout.header.take())
    }

    /// Reads the next record of data, which has a cell for each column.
    pub fn row(&mut self) -> Result<Option<&StringRecord>> {
        let width = self.layout.kinds.len();
        while self.advance(true)?
            && let Some(record) = &self.record
        {
            let found = record.len();
            let has_surplus = record
                .iter()
                .skip(width)
                .any(|cell| !cell.trim().is_empty());
            if found >= width && !has_surplus && !record[0].starts_with("# ") {
                return Ok(self.record.as_ref());
            }
            ensure!(
                record[0].starts_with('#'),
                "the file has {width} columns but this row has {found}; correct or remove the row"
            );
        }
        Ok(None)
    }

    /// Reads the next record that is not blank, and returns whether there was one. A doubtful
    /// encoding is refused only if the record `is_used`.
    fn advance(&mut self, is_used: bool) -> Result<bool> {
        let previous = self.reader.get_ref().record_line();
        loop {
            let mut bytes = self.record.take().unwrap_or_default().into_byte_record();
            self.reader.get_mut().start_record();
            if !self.reader.read_byte_record(&mut bytes)? {
                return Ok(false);
            }
            self.follows_blank = self.line() > previous + 1;
            let is_free_text = !is_used || bytes.as_slice().starts_with(b"# ");
            let record = match is_free_text {
                true => self.lenient_decoder.record(bytes)?,
                false => self.decoder.record(bytes)?,
            };
            let text = self.record.insert(record).as_slice();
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
}
