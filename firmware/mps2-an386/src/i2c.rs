//! Bit-banged I2C, since the board's controller is only its two lines. QEMU needs no delays.

use crate::peripherals::Line::{Clock, Data};
use embedded_hal::i2c::{ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};

pub struct Bus;

impl ErrorType for Bus {
    type Error = ErrorKind;
}

impl I2c for Bus {
    fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), ErrorKind> {
        let result = transfer(address, operations);
        edge(true);
        result
    }
}

fn transfer(address: u8, operations: &mut [Operation<'_>]) -> Result<(), ErrorKind> {
    let reads = |operation: &Operation<'_>| matches!(operation, Operation::Read(_));
    // Consecutive reads, or consecutive writes, share a start condition.
    for run in operations.chunk_by_mut(|a, b| reads(a) == reads(b)) {
        edge(false);
        Clock.set(false);
        write(address << 1 | u8::from(run.iter().any(reads)))?;
        let length = |operation: &Operation<'_>| {
            if let Operation::Read(bytes) = operation {
                bytes.len()
            } else {
                0
            }
        };
        let mut unread: usize = run.iter().map(length).sum();
        for operation in run {
            match operation {
                Operation::Write(bytes) => bytes.iter().copied().try_for_each(write)?,
                Operation::Read(bytes) => bytes.fill_with(|| {
                    unread -= 1;
                    read(unread > 0)
                }),
            }
        }
    }
    Ok(())
}

/// Moves the data line while the clock is high: up for a stop condition, and down for a start.
fn edge(up: bool) {
    Data.set(!up);
    Clock.set(true);
    Data.set(up);
}

/// Sends a bit, and returns what was on the line.
fn bit(high: bool) -> bool {
    Data.set(high);
    Clock.set(true);
    let seen = Data.is_high();
    Clock.set(false);
    seen
}

fn write(byte: u8) -> Result<(), ErrorKind> {
    (0..8)
        .rev()
        .for_each(|place| _ = bit(byte >> place & 1 != 0));
    match bit(true) {
        false => Ok(()),
        true => Err(ErrorKind::NoAcknowledge(NoAcknowledgeSource::Unknown)),
    }
}

fn read(wants_more: bool) -> u8 {
    let byte = (0..8).fold(0, |byte, _| byte << 1 | u8::from(bit(true)));
    bit(!wants_more);
    byte
}
