//! A `.npy` array of text, or of numbers that are read in blocks along its first axis.

use super::npz;
use crate::support::files::has_extension;
use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Deserialize, NpyFile, NpyHeader, Order, TypeChar};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// Blocks hold about this many values, whatever the size of the file.
const BLOCK_VALUES: usize = 1 << 18;
/// The most bytes in a header, which is NumPy's own limit.
const LONGEST_HEADER: u64 = 10_000;
const RECORDS: &str = "it holds records; save a plain array";

/// Whether `path` is to be read as `.npy`: by its name, or by its first bytes.
pub fn is_npy(path: &Path) -> bool {
    let mut magic = [0; 6];
    has_extension(path, "npy")
        || npz::archive_of(path).is_some()
        || (path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut magic))
                .is_ok()
            && magic == *MAGIC)
}

/// The shape of the array that `input` starts with.
pub fn shape(input: &mut dyn Read) -> Result<Vec<u64>> {
    Ok(header(input)?.0.shape().into())
}

/// Opens a `.npy` file, or an array of an archive. Returns its header, and the file at its data.
fn open(path: &Path) -> Result<(NpyHeader, File)> {
    let mut file = match npz::archive_of(path) {
        Some(archive) => npz::unpack(archive, path)?,
        None => File::open(path)?,
    };
    let (header, start) = header(&mut file)?;
    let held = file.metadata()?.len().saturating_sub(start);
    file.seek(SeekFrom::Start(start))?;
    let shape = header.shape();
    let bytes = header.dtype().num_bytes().and_then(|size| {
        shape
            .iter()
            .try_fold(size as u64, |bytes, &length| bytes.checked_mul(length))
    });
    ensure!(
        bytes.is_some_and(|bytes| bytes <= held),
        "the file is truncated; copy or save it again"
    );
    ensure!(bytes != Some(0), "the array of shape {shape:?} is empty");
    Ok((header, file))
}

/// The shape and the entries of the array at `path`, if it holds text.
pub fn texts(path: &Path) -> Result<Option<(Vec<usize>, Vec<String>)>> {
    let (header, file) = open(path)?;
    let is_text = matches!(header.dtype(), DType::Plain(plain) if matches!(plain.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr));
    let shape = header
        .shape()
        .iter()
        .map(|&length| length as usize)
        .collect();
    let read = || {
        Ok((
            shape,
            NpyFile::with_header(header, BufReader::new(file)).into_vec()?,
        ))
    };
    is_text.then(read).transpose()
}

/// Reads the header, and returns it with the offset of the data.
fn header(file: &mut dyn Read) -> Result<(NpyHeader, u64)> {
    let mut bytes = Vec::new();
    file.take(LONGEST_HEADER).read_to_end(&mut bytes)?;
    // The magic is followed by a version, and by the length of the text in two bytes or in four.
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
    ensure!(
        !text.windows(4).any(|bytes| bytes == b"'|O'"),
        "it holds Python objects; save text as y.astype(str), and inputs as one array of equal windows"
    );
    let mut rest = &bytes[..];
    let header = NpyHeader::from_reader(&mut rest).context("it is not a .npy file")?;
    Ok((header, (bytes.len() - rest.len()) as u64))
}

/// Appends the elements at a range of positions in the file to a list.
type ElementReader = Box<dyn FnMut(Range<usize>, &mut Vec<f64>) -> io::Result<()>>;

/// Makes a reader of the elements of `file`, whatever type of number they have.
fn element_reader(file: NpyFile<BufReader<File>>) -> Result<ElementReader> {
    let DType::Plain(dtype) = file.dtype() else {
        bail!(RECORDS);
    };
    match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Float, 4) => widening::<f32>(file, f64::from),
        (TypeChar::Float, 8) => widening::<f64>(file, f64::from),
        (TypeChar::Int, 1) => widening::<i8>(file, f64::from),
        (TypeChar::Int, 2) => widening::<i16>(file, f64::from),
        (TypeChar::Int, 4) => widening::<i32>(file, f64::from),
        (TypeChar::Int, 8) => widening::<i64>(file, |value| value as f64),
        (TypeChar::Uint, 1) => widening::<u8>(file, f64::from),
        (TypeChar::Uint, 2) => widening::<u16>(file, f64::from),
        (TypeChar::Uint, 4) => widening::<u32>(file, f64::from),
        (TypeChar::Uint, 8) => widening::<u64>(file, |value| value as f64),
        (TypeChar::Bool, 1) => widening::<bool>(file, f64::from),
        _ => bail!("its type is {dtype}; save its values as float32"),
    }
}

fn widening<T: Deserialize + 'static>(
    file: NpyFile<BufReader<File>>,
    widen: impl Fn(T) -> f64 + 'static,
) -> Result<ElementReader> {
    let mut elements = file.data::<T>()?;
    Ok(Box::new(move |range, values| {
        elements.seek_to(range.start as u64)?;
        for element in elements.by_ref().take(range.len()) {
            values.push(widen(element?));
        }
        Ok(())
    }))
}

/// An open `.npy` file that holds at least one number.
pub struct NpyArray {
    pub shape: Vec<usize>,
    pub is_float: bool,
    order: Order,
    read_elements: ElementReader,
    /// The next index on the first axis.
    next: usize,
}

impl NpyArray {
    pub fn open(path: &Path) -> Result<Self> {
        let (header, file) = open(path)?;
        // Fortran order needs a seek for each column, and every seek empties the buffer.
        let input = match header.order() {
            Order::C => BufReader::with_capacity(BLOCK_VALUES, file),
            Order::Fortran => BufReader::new(file),
        };
        let read_elements = element_reader(NpyFile::with_header(header.clone(), input))?;

        let dtype = header.dtype();
        let shape = header.shape();
        Ok(Self {
            shape: shape.iter().map(|&length| length as usize).collect(),
            is_float: matches!(dtype, DType::Plain(plain) if plain.type_char() == TypeChar::Float),
            order: header.order(),
            read_elements,
            next: 0,
        })
    }

    /// Reads the next few items of the first axis, in C order. The block is empty at the end of the
    /// file. The array must have at least one axis.
    pub fn block(&mut self) -> Result<Vec<f64>> {
        let length = self.shape[0];
        let width: usize = self.shape[1..].iter().product();
        let first = self.next;
        let items = BLOCK_VALUES.div_ceil(width).min(length - first);
        self.next += items;

        let mut values = Vec::with_capacity(items * width);
        if self.order == Order::C || items == 0 {
            (self.read_elements)(first * width..self.next * width, &mut values)?;
            return Ok(values);
        }
        // In Fortran order the first axis runs fastest, so a block is one piece of every column.
        for column in 0..width {
            let start = column * length + first;
            (self.read_elements)(start..start + items, &mut values)?;
        }
        Ok(to_c_order(&values, items, &self.shape[1..]))
    }
}

/// Reorders the `values` of `items` items, each of `item_shape`, from Fortran order to C order.
fn to_c_order(values: &[f64], items: usize, item_shape: &[usize]) -> Vec<f64> {
    // `offsets` lists where each value of the first item lies.
    let mut offsets = vec![0];
    let mut stride = items;
    for &length in item_shape {
        let along = |offset| (0..length).map(move |index| offset + index * stride);
        offsets = offsets.into_iter().flat_map(along).collect();
        stride *= length;
    }
    let places = (0..items).flat_map(|item| offsets.iter().map(move |offset| item + offset));
    places.map(|place| values[place]).collect()
}
