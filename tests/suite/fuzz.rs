//! The fuzzer's targets on seeded changes to their good inputs, and on all that it has found.

#[path = "../fuzz/targets.rs"]
mod targets;

use crate::support::{archives, logs};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, panic};
use targets::TARGETS;

const ROUNDS: usize = 3000;

fn files(folder: &str, target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fuzz")
        .join(folder)
        .join(target);
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    BTreeSet::from_iter(paths)
        .iter()
        .map(|path| fs::read(path).unwrap())
        .collect()
}

fn change(bytes: &mut Vec<u8>, random: &mut ChaCha8Rng) {
    const ODD: &[u8] = b"\0\0\x01\x02\x7F\x80\xFF\xFF\n\",;:.-e9#";
    let at = random.random_range(0..bytes.len());
    let span = at..(at + random.random_range(1..9)).min(bytes.len());
    match random.random_range(0..12) {
        0 => bytes.truncate(at + 1),
        1 if span.len() < bytes.len() => drop(bytes.drain(span)),
        2 => drop(bytes.splice(at..at, bytes[span].to_vec())),
        3 => bytes[span].fill(ODD[random.random_range(0..ODD.len())]),
        4..8 => bytes[at] = ODD[random.random_range(0..ODD.len())],
        _ => bytes[at] ^= 1 << random.random_range(0..8),
    }
}

#[test]
fn no_parser_panics_on_changed_input() {
    for target in &TARGETS {
        let name = target.name;
        let seeds = files("seeds", target.name);
        assert!(
            seeds.iter().all(|seed| (target.run)(seed).is_some()),
            "{name}"
        );
        files("found", name)
            .iter()
            .for_each(|bytes| _ = (target.run)(bytes));
        let random = &mut logs::random(0);
        let mut taken = 0;
        for (round, seed) in seeds.iter().cycle().take(ROUNDS).enumerate() {
            let mut bytes = seed.clone();
            (0..random.random_range(1..4)).for_each(|_| change(&mut bytes, random));
            let result = panic::catch_unwind(|| (target.run)(&bytes));
            taken += usize::from(
                result
                    .unwrap_or_else(|_| panic!("{name}, round {round}"))
                    .is_some(),
            );
        }
        // Changes that were all refused would never have reached what follows the parser.
        assert!(taken > ROUNDS / 100, "{name}: {taken}");
    }
}
