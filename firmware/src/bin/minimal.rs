//! The least that an application links: start-up, the library, and one decision.
//!
//! `host-train verify` builds it with the features that a model needs, for the flash figure.

#![no_std]
#![no_main]

use core::hint::black_box;
use credal_nostd::{Classifier, Error, Model, Operator, Verdict};
use firmware::board::{self, entry};

const OPERATORS: &[Operator] = &[
    #[cfg(feature = "average_pool")]
    Operator::AVERAGE_POOL,
    #[cfg(feature = "convolution")]
    Operator::CONVOLUTION,
    #[cfg(feature = "depthwise")]
    Operator::DEPTHWISE,
    #[cfg(feature = "lookup")]
    Operator::LOOKUP,
    #[cfg(feature = "losses")]
    Operator::LOSSES,
    #[cfg(feature = "max_pool")]
    Operator::MAX_POOL,
    #[cfg(feature = "mean")]
    Operator::MEAN,
    #[cfg(feature = "mel")]
    Operator::MEL,
    #[cfg(feature = "samples")]
    Operator::SAMPLES,
    #[cfg(feature = "spectrum")]
    Operator::SPECTRUM,
];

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
