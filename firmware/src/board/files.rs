//! The link over two of the host's files, by semihosting, which is far faster than QEMU's UART.

use embedded_io::{ErrorKind, ErrorType, Read, Write};
use semihosting::fs::File;
use semihosting::io::{Read as _, Write as _};

/// Reads `requests.bin` and writes `responses.bin`, in QEMU's working folder.
pub struct FilePort {
    files: Option<(File, File)>,
}

impl FilePort {
    /// Opens both files. Without a `requests.bin`, every read gives the end of the file.
    pub fn open() -> Self {
        let requests = File::open(c"requests.bin");
        let files = requests.and_then(|requests| Ok((requests, File::create(c"responses.bin")?)));
        Self { files: files.ok() }
    }
}

impl ErrorType for FilePort {
    type Error = ErrorKind;
}

impl Read for FilePort {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        match &mut self.files {
            Some((requests, _)) => requests.read(buffer).map_err(|_| ErrorKind::Other),
            None => Ok(0),
        }
    }
}

impl Write for FilePort {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let (_, responses) = self.files.as_mut().ok_or(ErrorKind::NotConnected)?;
        match responses.write_all(bytes) {
            Ok(()) => Ok(bytes.len()),
            Err(_) => Err(ErrorKind::Other),
        }
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}
