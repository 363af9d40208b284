//! The measures' error on the emulated boards, and what the `micromath` feature changes.
//!
//! Run it with `cargo run -p benches --bin micromath`.

use anyhow::Result;
use benches::reference::{self, MeasureValues};
use host_train::device::{Board, Firmware};

fn main() -> Result<()> {
    let cases = reference::cases()?;
    println!(
        "| Core | Logarithm | Largest error | Of hull entropy | Widest bracket | Hull \
         entropy, mean instructions |"
    );
    println!("|---|---|---|---|---|---|");
    for board in [Board::Mps2An386, Board::Microbit] {
        for (logarithm, features) in [("libm", ""), ("micromath", "micromath")] {
            let firmware = Firmware {
                features,
                ..Firmware::new(board)
            };
            let found = reference::on_device(&firmware, &cases)?;
            let errors = || {
                cases
                    .iter()
                    .zip(&found)
                    .flat_map(|(case, found)| case.errors(found))
            };
            let error = errors().map(|(_, error)| error).fold(0.0, f64::max);
            let of_hull = errors().filter(|(name, _)| *name == "log_au_upper_hull");
            let of_hull = of_hull.map(|(_, error)| error).fold(0.0, f64::max);
            let gap = values(&found, "hull_gap").fold(0.0, f64::max);
            let instructions = values(&found, "instructions").sum::<f64>() / cases.len() as f64;
            println!(
                "| {} | {logarithm} | {error:.1e} | {of_hull:.1e} | {gap:.1e} | \
                 {instructions:.0} |",
                board.core()
            );
        }
    }
    Ok(())
}

fn values<'a>(found: &'a [MeasureValues], ending: &'a str) -> impl Iterator<Item = f64> {
    found
        .iter()
        .flatten()
        .filter(move |(name, _)| name.ends_with(ending))
        .map(|(_, &value)| value)
}
