//! Computes every measure of the ensembles in `requests.bin`, for the tests and the benchmarks.
//!
//! An ensemble is its classes and members as `u32`, then the probabilities as `f32`. The answer is
//! a line of JSON, with scores in steps of 2⁻²⁰.

#![no_std]
#![no_main]

use credal_app::Meter;
use credal_nostd::measure::hull_words;
use credal_nostd::{CredalSlice, Error, Loss, Score};
use defmt_semihosting as _;
use embedded_io::{Read, Write};
use firmware::board::{self, Clock, FilePort, entry};

const CLASSES: usize = 16;
const MEMBERS: usize = 10;

#[entry]
fn main() -> ! {
    board::exit(run().is_some())
}

fn run() -> Option<()> {
    let mut clock = Clock::take()?;
    let mut port = FilePort::open();
    let mut words = [0; CredalSlice::words(CLASSES, MEMBERS)];
    while let Some(classes) = read_u32(&mut port) {
        let mut set = CredalSlice::new(classes as usize, &mut words);
        for _ in 0..read_u32(&mut port)? {
            let mut member = [0.0; CLASSES];
            let member = member.get_mut(..set.classes())?;
            for p in member.iter_mut() {
                *p = f32::from_bits(read_u32(&mut port)?);
            }
            set.push_probabilities(member).ok()?;
        }

        let mut scratch = [0; hull_words(CLASSES, MEMBERS)];
        let mut written = Ok(());
        let instructions = clock.count(&mut || {
            _ = core::hint::black_box(set.hull(&mut scratch).and_then(|mut hull| hull.entropy()));
        });
        write!(port, "{{\"hull_entropy_instructions\":{instructions}").ok()?;
        measures(&set, &mut scratch, &mut |group, name, score| {
            written =
                written.and(write!(port, ",\"{group}_{name}\":{}", score.to_bits()).map_err(drop));
        })
        .ok()?;
        written.ok().and(writeln!(port, "}}").ok())?;
    }
    Some(())
}

fn read_u32(port: &mut FilePort) -> Option<u32> {
    let mut bytes = [0; 4];
    port.read_exact(&mut bytes).ok()?;
    Some(u32::from_le_bytes(bytes))
}

fn measures(
    set: &CredalSlice<'_>,
    scratch: &mut [u32],
    emit: &mut dyn FnMut(&str, &str, Score),
) -> Result<(), Error> {
    for &loss in Loss::ALL {
        let aleatoric = set.aleatoric(loss)?;
        let hull = set.hull(scratch)?.upper_aleatoric(loss)?;
        emit(loss.name(), "eu", set.epistemic(loss)?);
        emit(loss.name(), "au_lower", aleatoric.lower);
        emit(loss.name(), "au_upper", aleatoric.upper);
        emit(loss.name(), "au_upper_hull", hull.lower);
        emit(
            loss.name(),
            "hull_gap",
            Score::from_bits(hull.upper.to_bits() - hull.lower.to_bits()),
        );
    }
    let bayes = set.bayesian()?;
    let m = set.interval(1)?.measures();
    emit("bayes", "total", bayes.total);
    emit("bayes", "aleatoric", bayes.aleatoric);
    emit("bayes", "epistemic", bayes.epistemic);
    emit("", "hartley", set.hartley()?);
    emit("box", "upper_entropy", set.box_upper_entropy()?);
    emit("box", "lower_entropy", set.box_lower_entropy()?);
    let names = ["al", "au", "ad", "ap", "eh", "es", "ta", "tp"];
    for (name, score) in names
        .into_iter()
        .zip([m.al, m.au, m.ad, m.ap, m.eh, m.es, m.ta, m.tp])
    {
        emit("binary", name, score);
    }
    Ok(())
}
