//! How a line of text is cut into cells.

use super::pairs;
use crate::formats::text::datetime;
use csv::ByteRecord;
use csv_core::ReadFieldResult;
use std::borrow::Cow;

/// The delimiter that stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';
/// The brackets that a program may print around a row, as Python does around a tuple.
const BRACKETS: [[u8; 2]; 4] = [*b"()", *b"[]", *b"{}", *b"<>"];
/// A serial monitor's stamp ends within this many bytes.
const LONGEST_STAMP: usize = 40;

/// What surrounds the cells of each line, and what lies between them.
#[derive(Clone, Debug, Default)]
pub struct LineFormat {
    /// Whether lines start with a serial monitor's stamp.
    pub has_stamp: bool,
    /// A mark that ends each line, and is no delimiter.
    pub end_mark: Option<u8>,
    pub has_brackets: bool,
    pub delimiter: u8,
    /// The names in each line, if the cells are `name:value` pairs.
    pub names: Option<Vec<Vec<u8>>>,
    /// Whether the values of those pairs have decimal commas.
    pub has_decimal_commas: bool,
}

impl LineFormat {
    /// A `line` of pairs, with decimal points.
    pub fn with_points<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        match self.has_decimal_commas {
            true => pairs::with_points(line).into(),
            false => line.into(),
        }
    }

    /// Takes off what surrounds the cells of `line`. Returns the stamp, which may be empty, and the
    /// cells.
    pub fn unwrapped<'a>(&self, line: &'a [u8]) -> (Cow<'a, str>, &'a [u8]) {
        let stamped = self.has_stamp.then(|| split_stamp(line)).flatten();
        let (stamp, mut cells) = stamped.unwrap_or(("".into(), line));
        if let Some(mark) = self.end_mark {
            cells = (cells.trim_ascii_end().strip_suffix(&[mark])).unwrap_or(cells);
        }
        if self.has_brackets {
            cells = within_brackets(cells).unwrap_or(cells);
        }
        (stamp, cells)
    }
}

/// Splits a line into its stamp, as a time of day, and its text. A monitor writes `9:15:02.040 -> text`
/// or `[9:15:02.040] text`. Zephyr's logger writes `[00:00:01.234,567] <inf> tag: text`, and ESP-IDF's
/// `I (1234) tag: text`, in milliseconds.
pub fn split_stamp(line: &[u8]) -> Option<(Cow<'_, str>, &[u8])> {
    let (line, end) = match line.trim_ascii_start() {
        [b'[', rest @ ..] => (rest, b']'),
        [b'E' | b'W' | b'I' | b'D' | b'V', b' ', b'(', rest @ ..] => (rest, b')'),
        line => (line, b'>'),
    };
    let at = line.iter().take(LONGEST_STAMP).position(|&b| b == end)?;
    let stamp = str::from_utf8(&line[..at]).ok()?.trim_end_matches('-');
    let stamp = match (stamp.parse::<u32>(), stamp.split_once(',')) {
        (Ok(millis), _) if end == b')' => {
            format!("{}:{}", millis / 60_000, f64::from(millis % 60_000) / 1e3).into()
        }
        (_, Some((millis, micros))) if millis.contains('.') => format!("{millis}{micros}").into(),
        _ => Cow::from(stamp),
    };
    let mut text = match &line[at + 1..] {
        [b':' | b',' | b' ' | b'\t', text @ ..] | text => text,
    };
    if end == b')' || text.starts_with(b"<inf>") || text.starts_with(b"<dbg>") {
        let tag = text.windows(2).position(|pair| pair == b": ");
        text = tag.map_or(text, |end| &text[end + 2..]);
    }
    datetime::seconds(&stamp).map(|_| (stamp, text))
}

/// The text of a line that lies wholly in brackets.
pub fn within_brackets(line: &[u8]) -> Option<&[u8]> {
    match line.trim_ascii() {
        [open, text @ .., close] if BRACKETS.contains(&[*open, *close]) => Some(text),
        _ => None,
    }
}

/// Cuts lines of one format into cells. Each line stands alone, so damage never spreads to the next.
pub struct Splitter {
    pub format: LineFormat,
    /// The parser of lines with quotes, which takes a while to build.
    parser: Option<csv_core::Reader>,
    line: Vec<u8>,
    cell: Vec<u8>,
}

impl Splitter {
    pub fn new(format: LineFormat) -> Self {
        Self {
            parser: None,
            format,
            line: Vec::new(),
            cell: Vec::new(),
        }
    }

    /// Replaces `cells` by those of an [unwrapped](LineFormat::unwrapped) `line`. A line that cannot
    /// be cut becomes a single cell, and the error names the cause.
    pub fn split(&mut self, line: &[u8], cells: &mut ByteRecord) -> Result<(), &'static str> {
        cells.clear();
        let result = match &self.format.names {
            _ if line.trim_ascii().is_empty() => Ok(()),
            Some(names) => {
                let line = self.format.with_points(line);
                let (found, values) = pairs::parse(&line);
                cells.extend(values);
                (found == *names)
                    .then_some(())
                    .ok_or("its names differ from those of the other lines")
            }
            None => self.split_at_delimiters(line, cells),
        };
        result.inspect_err(|_| *cells = ByteRecord::from(vec![line]))
    }

    fn split_at_delimiters(
        &mut self,
        line: &[u8],
        cells: &mut ByteRecord,
    ) -> Result<(), &'static str> {
        let delimiter = self.format.delimiter;
        let is_spaced = delimiter == SPACES;
        // Files that were joined may each start with a byte-order mark.
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line);
        if !line.contains(&b'"') {
            let all = line.split(|&byte| byte == delimiter || (is_spaced && byte == b'\t'));
            cells.extend(all.filter(|cell| !is_spaced || !cell.is_empty()));
            return Ok(());
        }
        self.line.clear();
        self.line.extend_from_slice(line);
        self.line.push(b'\n');
        if is_spaced {
            let tabs = self.line.iter_mut().filter(|byte| **byte == b'\t');
            tabs.for_each(|tab| *tab = SPACES);
        }
        self.cell.resize(self.line.len(), 0);
        let parser = (self.parser)
            .get_or_insert_with(|| csv_core::ReaderBuilder::new().delimiter(delimiter).build());
        parser.reset();
        let mut rest = &self.line[..];
        loop {
            let (result, read, written) = parser.read_field(rest, &mut self.cell);
            rest = &rest[read..];
            let ReadFieldResult::Field { record_end } = result else {
                return Err("a quote is not closed on its line");
            };
            if written > 0 || !is_spaced {
                cells.push_field(&self.cell[..written]);
            }
            if record_end {
                return Ok(());
            }
        }
    }
}
