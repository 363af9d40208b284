//! A `.npy` array of numbers, read in blocks along its first axis.

use crate::support::files::has_extension;
use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// Blocks hold about this many values, whatever the size of the file.
const BLOCK_VALUES: usize = 1 << 18;
/// NumPy's own limit, in bytes.
const LONGEST_HEADER: u64 = 10_000;
const RECORDS: &str = "it holds records; save a plain array";

/// Whether `path` is to be read as `.npy`: by its name, or by its first bytes.
pub fn is_npy(path: &Path) -> bool {
    let mut magic = [0; 6];
    has_extension(path, "npy")
        || (path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut magic))
                .is_ok()
            && magic == *MAGIC)
}

/// The header, and the offset of the data.
fn header(file: &mut File) -> Result<(NpyHeader, u64)> {
    let mut bytes = Vec::new();
    file.take(LONGEST_HEADER).read_to_end(&mut bytes)?;
    // A version, and the length of the text in two bytes or in four.
    let text = match bytes.strip_prefix(MAGIC) {
        Some([1, _, a, b, rest @ ..] | [2 | 3, _, a, b, 0, 0, rest @ ..]) => {
            rest.get(..u16::from_le_bytes([*a, *b]).into())
        }
        _ => None,
    };
    let text = text.context("it is not a .npy file, or is truncated")?;
    // The parser's time doubles with each level of brackets. A plain array has two in all.
    let brackets = text.iter().filter(|byte| b"{[(".contains(byte));
    ensure!(brackets.count() <= 2, RECORDS);
    let mut rest = &bytes[..];
    let header = NpyHeader::from_reader(&mut rest).context("it is not a .npy file")?;
    Ok((header, (bytes.len() - rest.len()) as u64))
}

pub struct Array {
    file: File,
    pub shape: Vec<usize>,
    pub kind: TypeChar,
    size: usize,
    big_endian: bool,
    fortran: bool,
    /// The offset of the data in the file.
    start: u64,
    /// The next index on the first axis.
    next: usize,
}

impl Array {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let (header, start) = header(&mut file)?;
        let DType::Plain(dtype) = header.dtype() else {
            bail!(RECORDS);
        };
        let (kind, size) = (dtype.type_char(), dtype.size_field() as usize);
        ensure!(
            matches!(
                (kind, size),
                (TypeChar::Float, 4 | 8)
                    | (
                        TypeChar::Int | TypeChar::Uint | TypeChar::Bool,
                        1 | 2 | 4 | 8
                    )
            ),
            "its type is {dtype}; save values as float32, and labels or groups as integers or as \
             lines of text"
        );
        let bytes = header
            .shape()
            .iter()
            .try_fold(size as u64, |bytes, &length| bytes.checked_mul(length));
        let held = file.metadata()?.len().saturating_sub(start);
        ensure!(
            bytes.is_some_and(|bytes| bytes <= held),
            "the file is truncated; copy or save it again"
        );
        ensure!(
            bytes != Some(0),
            "the array of shape {:?} is empty",
            header.shape()
        );
        Ok(Self {
            shape: header
                .shape()
                .iter()
                .map(|&length| length as usize)
                .collect(),
            kind,
            size,
            big_endian: dtype.endianness() == Endianness::Big,
            fortran: header.order() == Order::Fortran,
            file,
            start,
            next: 0,
        })
    }

    /// The values of the next few items of the first axis, in C order; none at the end. The array
    /// has at least one axis.
    pub fn block(&mut self) -> Result<Vec<f64>> {
        let (bytes, items) = self.raw_block()?;
        let mut values = Vec::from_iter(bytes.chunks(self.size).map(|bytes| self.value(bytes)));
        if self.fortran {
            // Where each value of the first item lies, in C order.
            let (mut offsets, mut stride) = (vec![0], items);
            for &length in &self.shape[1..] {
                let along = |offset| (0..length).map(move |index| offset + index * stride);
                offsets = offsets.into_iter().flat_map(along).collect();
                stride *= length;
            }
            let places =
                (0..items).flat_map(|item| offsets.iter().map(move |offset| item + offset));
            values = places.map(|place| values[place]).collect();
        }
        Ok(values)
    }

    /// The next block as it lies in the file, and its number of items.
    fn raw_block(&mut self) -> Result<(Vec<u8>, usize)> {
        let (length, width) = (self.shape[0], self.shape[1..].iter().product::<usize>());
        let items = BLOCK_VALUES.div_ceil(width).min(length - self.next);
        let mut bytes = vec![0; items * width * self.size];
        // In Fortran order the first axis runs fastest, so a block is one piece of every run.
        let (piece, first) = if self.fortran {
            (items, self.next)
        } else {
            (items * width, self.next * width)
        };
        for (run, piece) in bytes.chunks_mut(piece.max(1) * self.size).enumerate() {
            self.file.seek(SeekFrom::Start(
                self.start + ((run * length + first) * self.size) as u64,
            ))?;
            self.file.read_exact(piece)?;
        }
        self.next += items;
        Ok((bytes, items))
    }

    fn value(&self, bytes: &[u8]) -> f64 {
        let shift = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let word = if self.big_endian {
            bytes.iter().fold(0, shift)
        } else {
            bytes.iter().rfold(0, shift)
        };
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (TypeChar::Float, 4) => f32::from_bits(word as u32).into(),
            (TypeChar::Float, _) => f64::from_bits(word),
            (TypeChar::Int, _) => ((word << unused) as i64 >> unused) as f64,
            _ => word as f64,
        }
    }
}
