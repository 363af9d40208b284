//! Runs the sensor application under QEMU, with a sensor, a serial port and a live log.

use super::cleanup::Child;
use super::{Board, elf};
use anyhow::{Context, Result, bail};
use defmt_decoder::{DecodeError, Table};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{ChildStdout, Stdio};

/// An mps2-an386 that runs until this is dropped.
#[derive(Debug)]
pub struct Live {
    _qemu: Child,
    /// The pseudo-terminal of the board's UART.
    pub port: String,
    /// The pseudo-terminal of QEMU's monitor, where the magnetometer is named `sensor`.
    pub monitor: String,
}

/// The defmt log of a [`Live`] board, which stalls unless this is read.
pub struct DefmtLog {
    elf: Vec<u8>,
    output: BufReader<ChildStdout>,
}

impl Live {
    /// Boots `elf`, with further `flags` for QEMU.
    pub fn start(elf: &Path, flags: &[&str]) -> Result<(Self, DefmtLog)> {
        let board = Board::Mps2An386;
        let mut command = super::qemu::command(board, elf)?;
        elf::model_slot(elf, board)?;
        command
            .args(["-serial", "pty", "-monitor", "pty"])
            .args(["-device", "lsm303dlhc_mag,id=sensor,address=0x1e"])
            .args(flags)
            .stdout(Stdio::piped());
        let mut qemu = Child::spawn(command).context("cannot start QEMU")?;
        let mut output = BufReader::new(qemu.stdout.take().context("QEMU has no output")?);
        let mut live = Self {
            _qemu: qemu,
            port: String::new(),
            monitor: String::new(),
        };
        // Before the program starts, QEMU prints "char device redirected to PATH (label NAME)".
        for line in output.by_ref().lines().take(2) {
            let line = line?;
            let path = line.split(' ').find(|word| word.starts_with('/'));
            let place = if line.contains("serial") {
                &mut live.port
            } else {
                &mut live.monitor
            };
            *place = path.unwrap_or_default().into();
        }
        if live.port.is_empty() {
            bail!("QEMU opened no pseudo-terminal");
        }
        Ok((
            live,
            DefmtLog {
                elf: fs::read(elf)?,
                output,
            },
        ))
    }
}

impl DefmtLog {
    /// Gives `take` each message, until QEMU ends.
    pub fn follow(mut self, mut take: impl FnMut(String) -> Result<()>) -> Result<()> {
        let table = Table::parse(&self.elf)?.context("the program has no defmt log")?;
        let mut decoder = table.new_stream_decoder();
        while let bytes @ [_, ..] = self.output.fill_buf()? {
            decoder.received(bytes);
            let count = bytes.len();
            self.output.consume(count);
            loop {
                match decoder.decode() {
                    Ok(frame) => take(frame.display(false).to_string())?,
                    Err(DecodeError::Malformed) => {}
                    Err(DecodeError::UnexpectedEof) => break,
                }
            }
        }
        Ok(())
    }
}
