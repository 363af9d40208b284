//! IDX, the format of MNIST, plain or gzipped.

use super::gzip::unpacked;
use crate::support::files::LARGEST_FILE;
use anyhow::{Context, Result, bail, ensure};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The type code of unsigned bytes.
const BYTES: u8 = 0x08;

/// An array from an IDX file.
pub struct Idx {
    pub shape: Vec<usize>,
    type_code: u8,
    data: Vec<u8>,
}

/// The size in bytes of a value with `type_code`; `None` for an unknown code.
fn width(type_code: u8) -> Option<usize> {
    match type_code {
        BYTES | 0x09 => Some(1),
        0x0b => Some(2),
        0x0c | 0x0d => Some(4),
        0x0e => Some(8),
        _ => None,
    }
}

/// Reads the magic number, and returns its type code and its number of axes.
fn magic(reader: &mut dyn Read) -> Option<(u8, u8)> {
    let mut magic = [0; 4];
    reader.read_exact(&mut magic).ok()?;
    let [0, 0, type_code, axes @ 1..=u8::MAX] = magic else {
        return None;
    };
    width(type_code).map(|_| (type_code, axes))
}

/// Whether `path` is to be read as IDX: by its name, or by its first bytes.
pub fn is_idx(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".gz");
    path.is_file()
        && (name.ends_with("-ubyte")
            || name.ends_with(".idx")
            || unpacked(path).is_ok_and(|mut file| magic(&mut file).is_some()))
}

/// The file of labels that goes with the images at `path`, by MNIST's way of naming them.
pub fn labels_beside(path: &Path) -> Option<PathBuf> {
    let (start, end) = path.file_name()?.to_str()?.rsplit_once("images")?;
    let name = format!(
        "{start}labels{}",
        end.replace("idx3", "idx1").replace("idx4", "idx1")
    );
    let plain = name.trim_end_matches(".gz");
    let names = [name.clone(), plain.into(), format!("{plain}.gz")];
    (names.into_iter().map(|name| path.with_file_name(name))).find(|path| path.is_file())
}

impl Idx {
    pub fn read(path: &Path) -> Result<Self> {
        const DAMAGED: &str = "the file is truncated or damaged; copy it again";
        let mut file = unpacked(path)?;
        let (type_code, axes) =
            magic(&mut file).context("it does not start as an IDX file does")?;
        let mut shape = Vec::new();
        for _ in 0..axes {
            let mut length = [0; 4];
            file.read_exact(&mut length).context(DAMAGED)?;
            shape.push(u32::from_be_bytes(length) as usize);
        }
        let bytes = width(type_code)
            .and_then(|one| shape.iter().try_fold(one, |all, &n| all.checked_mul(n)));
        let bytes = bytes.context(DAMAGED)?;
        ensure!(bytes > 0, "the array of shape {shape:?} is empty");
        ensure!(
            bytes as u64 <= LARGEST_FILE,
            "its header gives the shape {shape:?}; the file is damaged, or unpacks to more than 2 GiB"
        );
        // Memory grows with what the file holds, not with what its header claims.
        let mut data = Vec::new();
        (file
            .take((bytes as u64).saturating_add(1))
            .read_to_end(&mut data))
        .context(DAMAGED)?;
        ensure!(data.len() >= bytes, DAMAGED);
        ensure!(
            data.len() == bytes,
            "the file goes on past its array of shape {shape:?}"
        );
        Ok(Self {
            shape,
            type_code,
            data,
        })
    }

    /// Returns the array's values. Fails unless they are unsigned bytes.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        if self.type_code != BYTES {
            bail!("its values are not unsigned bytes");
        }
        Ok(self.data)
    }

    /// The array's values, converted from whatever type they have.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let values = self.data.chunks(width(self.type_code).unwrap_or(1));
        values.map(|bytes| {
            let word = (bytes.iter()).fold(0, |word: u64, &byte| word << 8 | u64::from(byte));
            match self.type_code {
                BYTES => word as f64,
                0x09 => (word as i8).into(),
                0x0b => (word as i16).into(),
                0x0c => (word as i32).into(),
                0x0d => f32::from_bits(word as u32).into(),
                _ => f64::from_bits(word),
            }
        })
    }
}
