//! Opens files that may be gzipped.

use crate::support::files::{LARGEST_FILE, has_extension};
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

/// The refusal of any packed file that holds more than a file may.
pub const TOO_LARGE: &str = "it unpacks to more than 2 GiB; split it";

/// Opens the file `path`, and unpacks it while it is read if it is gzipped.
pub fn unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    unpacked_up_to(path, u64::MAX)
}

/// Opens a user's file as [`unpacked`] does. Reading fails if it unpacks to more than a file may have.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    unpacked_up_to(path, LARGEST_FILE + 1)
}

fn unpacked_up_to(path: &Path, bytes: u64) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::new(File::open(path)?);
    Ok(match file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        true => Box::new(UpToLargest(MultiGzDecoder::new(file).take(bytes))),
        false => Box::new(file),
    })
}

/// The path that the file has once it is unpacked, which tells its format.
pub fn unpacked_name(path: &Path) -> PathBuf {
    match has_extension(path, "gz") {
        true => path.with_extension(""),
        false => path.into(),
    }
}

/// Whether the file's name, apart from any `.gz`, ends in one of `extensions`.
pub fn has_format(path: &Path, extensions: &[&str]) -> bool {
    let name = unpacked_name(path);
    extensions.iter().any(|format| has_extension(&name, format))
}

/// A reader that fails, and does not just end, when its limit is used up.
struct UpToLargest<R>(io::Take<R>);

impl<R: Read> Read for UpToLargest<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::Error::other(TOO_LARGE)),
            _ => self.0.read(buffer),
        }
    }
}
