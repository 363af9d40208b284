//! Runs layers on their own and counts them, for the kernels' tests and benchmarks.
//!
//! The cases lie in the model's place in flash. Each is three `u32`: bytes to skip, the length of
//! the records, and the number of inputs. The skipped bytes, the records and the padded inputs
//! follow. The answer is the instructions as a `u64`, the number of outputs as a `u32`, and those.

#![no_std]
#![no_main]

use credal_app::Meter;
use credal_nostd::probe::Probe;
use defmt_semihosting as _;
use embedded_io::Write;
use firmware::board::{self, Clock, FilePort, entry};
use static_cell::ConstStaticCell;
use zerocopy::{IntoBytes, transmute_ref};

static WORDS: ConstStaticCell<[i32; board::SCRATCH_BYTES / 4]> = ConstStaticCell::new([0; _]);
/// Shows a write past the planned memory.
const FENCE: [i32; 8] = [0x5A5A_5A5A; _];

#[entry]
fn main() -> ! {
    board::exit(run().is_some())
}

fn run() -> Option<()> {
    let mut clock = Clock::take()?;
    let mut port = FilePort::open();
    let words = WORDS.try_take()?;
    let cases = &mut board::model_file();
    while let (skip, records @ 1.., inputs) = (number(cases)?, number(cases)?, number(cases)?) {
        cases.split_off(..skip)?;
        let probe = Probe::new(cases.split_off(..records)?, inputs).ok()?;
        let input = transmute_ref!(cases.split_off(..inputs.next_multiple_of(4))?);
        let (words, beyond) = words.split_at_mut_checked(probe.words)?;
        *beyond.first_chunk_mut()? = FENCE;

        let instructions = clock.count(&mut || _ = probe.run(input, words, |_| ()));
        port.write_all(instructions.as_bytes()).ok()?;
        port.write_all(probe.outputs.as_bytes()).ok()?;
        probe.run(input, words, |outputs| {
            _ = port.write_all(outputs.as_bytes())
        })?;
        beyond.starts_with(&FENCE).then_some(())?;
    }
    Some(())
}

fn number(bytes: &mut &[u8]) -> Option<usize> {
    Some(usize::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?))
}
