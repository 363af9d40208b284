//! Counts the instructions from int8 logits to a verdict, for five members and ten classes.
//!
//! `requests.bin` holds the logits of one input after another. The answer to each is three `u64`:
//! the instructions for one member's softmax, those for the verdict, and the class plus one if it
//! is accepted.

#![no_std]
#![no_main]

use core::hint::black_box;
use credal_app::Meter;
use credal_nostd::{CredalSet, Error, LogitScale, Policy, Score, Verdict};
use defmt_semihosting as _;
use embedded_io::{Read, Write};
use firmware::board::{self, Clock, FilePort, entry};
use zerocopy::IntoBytes;

const CLASSES: usize = 10;
const MEMBERS: usize = 5;
const SCALE: Option<LogitScale> = LogitScale::new(0.1);
const POLICY: Policy = Policy::zero_one(Score::from_f32(0.3));

#[entry]
fn main() -> ! {
    board::exit(run().is_some())
}

fn run() -> Option<()> {
    let mut clock = Clock::take()?;
    let mut port = FilePort::open();
    let mut logits = [[0; CLASSES]; MEMBERS];
    let mut set = CredalSet::new();
    // Hide the scale and the policy from the optimiser, as if they came from a model file.
    let (scale, policy) = black_box((SCALE?, POLICY));
    while port.read_exact(logits.as_mut_bytes()).is_ok() {
        set.clear();
        let softmax = clock.count(&mut || _ = set.push_i8_logits(&logits[0], scale));
        let mut verdict = Err(Error::Empty);
        let whole = clock.count(&mut || verdict = decide(&mut set, &logits, scale, &policy));
        let accepted = match verdict.ok()? {
            Verdict::Accept { class } => class as u64 + 1,
            Verdict::Abstain { .. } => 0,
            _ => return None,
        };
        port.write_all([softmax, whole, accepted].as_bytes()).ok()?;
    }
    Some(())
}

fn decide(
    set: &mut CredalSet<CLASSES, MEMBERS>,
    logits: &[[i8; CLASSES]; MEMBERS],
    scale: LogitScale,
    policy: &Policy,
) -> Result<Verdict, Error> {
    set.clear();
    for member in logits {
        set.push_i8_logits(member, scale)?;
    }
    policy.decide(set)
}
