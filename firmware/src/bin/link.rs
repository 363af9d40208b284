//! The firmware that `host-train verify --board` drives.

#![no_std]
#![no_main]

use credal_app::{Meter, Server};
use credal_nostd::{Model, ModelError};
use defmt_semihosting as _;
use embedded_io::{Read, Write};
use firmware::board::{self, Clock, FilePort, entry};
use static_cell::ConstStaticCell;

/// The scratch memory is most of the board's RAM, since the model is not known until start-up.
static SCRATCH: ConstStaticCell<[i16; board::SCRATCH_BYTES / 2]> = ConstStaticCell::new([0; _]);

#[entry]
fn main() -> ! {
    board::exit(run().is_some())
}

fn run() -> Option<()> {
    let clock = Clock::take()?;
    let memory = SCRATCH.try_take()?;
    let mut parsed = Err(ModelError::NotAModel);
    let stack_bytes = Clock::stack(&mut || parsed = Model::parse(board::model_file()));
    match &parsed {
        Ok(model) => defmt::info!(
            "model {=u32:08x} needs {=usize} of {=usize} bytes of scratch",
            model.checksum(),
            model.scratch_bytes(),
            board::SCRATCH_BYTES,
        ),
        Err(error) => defmt::error!("no model: {}", error),
    }
    let mut server = Server::new(parsed.as_ref().ok(), clock, memory, stack_bytes);

    let mut port = FilePort::open();
    let mut bytes = [0; 256];
    let mut written = Ok(());
    while let count @ 1.. = written.and_then(|()| port.read(&mut bytes)).ok()? {
        for &byte in bytes.iter().take(count) {
            server.push(byte, None, &mut |frame| {
                written = written.and(port.write_all(frame))
            });
        }
    }
    Some(())
}
