//! The least that an application links: start-up, the library, and one decision.
//!
//! `host-train verify` builds it with the operators that a model needs, for the flash figure.

#![no_std]
#![no_main]

use core::hint::black_box;
use credal_nostd::{Classifier, Error, Model, Operator, Verdict};
use firmware::board::{self, entry};

/// Defines `OPERATORS`, which has each operator whose C symbol is set with `--cfg`.
macro_rules! chosen_operators {
    ($($constant:ident $symbol:ident)*) => {
        #[allow(unexpected_cfgs)]
        const OPERATORS: &[Operator] = &[$(#[cfg($symbol)] Operator::$constant),*];
    };
}
credal_nostd::for_each_operator!(chosen_operators);

#[entry]
fn main() -> ! {
    board::exit(black_box(classify()).is_ok())
}

fn classify() -> Result<Verdict, Error> {
    let model = Model::parse_with(board::model_file(), OPERATORS)?;
    let mut scratch = [0; 8192];
    let mut classifier = Classifier::new(&model, black_box(&mut scratch))?;
    loop {
        // A constant sample stands in for a sensor.
        let sample = black_box(&[0; 16]).get(..model.channels());
        if let Some(decision) = classifier.push(sample.unwrap_or_default())? {
            return Ok(decision.verdict);
        }
    }
}
