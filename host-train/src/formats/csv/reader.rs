//! Reads the rows of a text file, each with its line number.

use super::line_format::{LineFormat, Splitter};
use super::sniff::{Cells, CsvLayout, HeaderTest, used_cells};
use crate::formats::columns::ColumnKind;
use crate::formats::text::{self, Dialect, Lines, Numbers, TextDecoder, plain};
use anyhow::{Error, Result, anyhow, bail, ensure};
use csv::{ByteRecord, StringRecord};
use std::collections::{HashSet, VecDeque};
use std::io::{BufReader, Read};
use std::path::Path;

/// The layout is found from about this many bytes, and from a few whole rows however long they are.
const SNIFF_BYTES: usize = 1 << 16;
const SNIFF_LINES: usize = 4;
/// The name of the column that a serial monitor's stamps become. It is the last.
pub const STAMP: &str = "monitor stamp";

type Input = Lines<BufReader<Box<dyn Read>>>;

/// Reads a file one row at a time, in constant memory. Blank rows and comments are passed over.
pub struct CsvReader {
    input: Input,
    /// The lines that showed the layout, and have not been handed on yet.
    first_lines: VecDeque<Vec<u8>>,
    line: Vec<u8>,
    line_number: usize,
    splitter: Splitter,
    record: StringRecord,
    /// The bytes of the latest row, if they are not UTF-8.
    undecoded: Option<ByteRecord>,
    layout: CsvLayout,
    preamble: HashSet<Cells>,
    decoder: TextDecoder,
    /// The decoder of rows that may yet turn out to be damaged.
    lenient_decoder: TextDecoder,
    /// The number of blank rows just before the latest row.
    blanks: usize,
}

impl CsvReader {
    /// Opens a plain CSV file and finds its layout. A row that passes `is_header` is the header, even
    /// if its names are numbers.
    pub fn open(path: &Path, dialect: Dialect, is_header: HeaderTest<'_>) -> Result<Self> {
        Self::new(Box::new(text::open(path)?), dialect, |lines| {
            Ok(CsvLayout::with_format(
                LineFormat::default(),
                lines,
                dialect,
                is_header,
            ))
        })
    }

    /// Starts on the `text` of a log, whose lines may have any [`LineFormat`].
    pub fn of_log(
        text: Box<dyn Read>,
        dialect: Dialect,
        is_header: HeaderTest<'_>,
    ) -> Result<Self> {
        Self::new(text, dialect, |lines| {
            CsvLayout::of_log(lines, dialect, is_header)
        })
    }

    fn new(
        text: Box<dyn Read>,
        dialect: Dialect,
        sniff: impl Fn(&[&[u8]]) -> Result<CsvLayout>,
    ) -> Result<Self> {
        let mut input = Lines::new(BufReader::with_capacity(SNIFF_BYTES, text));
        let mut first_lines = VecDeque::new();
        let mut line = Vec::new();
        let (mut bytes, mut later_lines) = (0, 0);
        while later_lines < SNIFF_LINES && input.read(&mut line)? {
            later_lines += usize::from(bytes > SNIFF_BYTES);
            bytes += line.len() + 1;
            first_lines.push_back(line.clone());
        }
        let layout = sniff(&Vec::from_iter(first_lines.iter().map(Vec::as_slice)))?;
        Ok(Self {
            input,
            first_lines,
            line,
            line_number: 0,
            splitter: Splitter::new(layout.format.clone()),
            record: StringRecord::new(),
            undecoded: None,
            preamble: (layout.preamble.iter())
                .map(|row| row[..used_cells(row)].into())
                .collect(),
            layout,
            decoder: TextDecoder::new(dialect.encoding),
            lenient_decoder: TextDecoder::lenient(dialect.encoding),
            blanks: 0,
        })
    }

    /// Whether a name or a value so far was taken as Windows-1252 without being named so.
    pub fn has_guessed_encoding(&self) -> bool {
        self.decoder.has_guessed()
    }

    /// The number of blank rows just before the latest row.
    pub fn blanks(&self) -> usize {
        self.blanks
    }

    /// The line of the latest row, from 1.
    pub fn line(&self) -> usize {
        self.line_number.max(1)
    }

    /// Whether the latest row is the last, and has no line end.
    pub fn lacks_line_end(&self) -> bool {
        self.first_lines.is_empty() && self.input.ends_within_line()
    }

    /// What each column holds.
    pub fn kinds(&self) -> Vec<ColumnKind> {
        let stamp = self
            .layout
            .format
            .has_stamp
            .then_some(ColumnKind::TimeOfDay);
        self.layout.kinds.iter().copied().chain(stamp).collect()
    }

    pub fn numbers(&self) -> Numbers {
        self.layout.numbers
    }

    /// The number of rows that are neither the header nor data: a title, or units.
    pub fn passed_over(&self) -> usize {
        self.layout.preamble.len() - usize::from(self.layout.header_line.is_some())
    }

    /// Whether the last column holds a serial monitor's stamps.
    pub fn has_stamp(&self) -> bool {
        self.layout.format.has_stamp
    }

    /// The number of rows of data among the first lines.
    pub fn first_rows(&self) -> usize {
        self.layout.data_rows
    }

    /// Whether the header ran into the first row of data, which is therefore lost.
    pub fn is_header_cut(&self) -> bool {
        self.layout.is_header_cut
    }

    /// Moves to the first row of data, and returns the columns' names if the file has any. Call it
    /// once, before reading rows.
    pub fn header(&mut self) -> Result<Option<Vec<String>>> {
        ensure!(!self.layout.kinds.is_empty(), "the file is empty");
        ensure!(
            !self.layout.may_be_one_column,
            "this may be one column with decimal commas, or two below a title; pass --decimal comma \
             or --decimal point"
        );
        for index in 0..self.layout.data_line {
            self.next_line()?;
            if Some(index) == self.layout.header_line {
                self.split()?;
                self.check_encoding()?;
            }
        }
        let stamp = self.layout.format.has_stamp.then(|| STAMP.into());
        Ok((self.layout.header.clone()).map(|header| header.into_iter().chain(stamp).collect()))
    }

    /// Reads the next row of data, which has a cell for each column. Fails at any damage.
    pub fn row(&mut self) -> Result<Option<&StringRecord>> {
        let Some(row) = self.advance()? else {
            return Ok(None);
        };
        row.and_then(|()| self.check_encoding())?;
        Ok(Some(&self.record))
    }

    /// Moves to the next row, if there is one. The inner error says how that row is damaged.
    pub fn advance(&mut self) -> Result<Option<Result<()>>> {
        self.blanks = 0;
        while self.next_line()? {
            let split = self.split();
            let (found, width) = (self.record.len(), self.layout.kinds.len());
            let is_blank = |cell: &str| plain(cell).is_empty();
            if self.record.iter().all(is_blank) {
                self.blanks += 1;
                continue;
            }
            let fits = found >= width && self.record.iter().skip(width).all(is_blank);
            let text = || self.layout.format.unwrapped(&self.line).1;
            if self.record[0].starts_with('#') && (text().starts_with(b"# ") || !fits) {
                continue;
            }
            if split.is_ok() && !fits {
                let cause = anyhow!("the file has {width} columns but this row has {found}");
                return Ok(Some(Err(cause)));
            }
            if self.layout.format.has_stamp && split.is_ok() {
                self.record.truncate(width);
                let (stamp, _) = self.layout.format.unwrapped(&self.line);
                self.record.push_field(&stamp);
            }
            return Ok(Some(split));
        }
        Ok(None)
    }

    /// The cells of the latest row.
    pub fn record(&self) -> &StringRecord {
        &self.record
    }

    /// Whether the latest row repeats the title, the header or the units.
    pub fn repeats_preamble(&mut self) -> bool {
        _ = self.split();
        let cells = Cells::from_iter(self.record.iter().map(|cell| plain(cell).into()));
        self.preamble.contains(&cells[..used_cells(&cells)])
    }

    /// Fails if the latest row is in an encoding that must be named.
    pub fn check_encoding(&mut self) -> Result<()> {
        let mut cells = self.undecoded.iter().flatten();
        cells.try_for_each(|cell| self.decoder.text(cell).map(drop))
    }

    fn next_line(&mut self) -> Result<bool> {
        self.line_number += 1;
        let is_read = match self.first_lines.pop_front() {
            Some(line) => {
                self.line = line;
                true
            }
            None => self.input.read(&mut self.line)?,
        };
        self.line_number -= usize::from(!is_read);
        Ok(is_read)
    }

    /// Makes the record of the latest line. Fails if the line is damaged.
    fn split(&mut self) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.record).into_byte_record();
        let (_, text) = self.layout.format.unwrapped(&self.line);
        let split = self.splitter.split(text, &mut bytes);
        self.undecoded = None;
        self.record = StringRecord::from_byte_record(bytes).or_else(|error| {
            let cells = self.undecoded.insert(error.into_byte_record()).iter();
            cells.map(|cell| self.lenient_decoder.text(cell)).collect()
        })?;
        let text = self.record.as_slice();
        // A fold has no early exit, so the compiler can check many bytes at once.
        let is_printable = text
            .bytes()
            .fold(true, |all, byte| all & (b' '..=b'~').contains(&byte));
        match (text.chars().take_while(|_| !is_printable)).find(|&c| c.is_control() && c != '\t') {
            Some(c) => bail!("it holds the control character {c:?}"),
            None => split.map_err(Error::msg),
        }
    }
}
