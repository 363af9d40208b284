//! The least that an application links: start-up, the library, and one decision.

use crate::board;
use core::hint::black_box;
use credal_nostd::{Classifier, Error, Model, Operator, Verdict};

/// Decides once, with dense layers and `operators`, and exits.
#[inline(always)]
pub fn minimal(operators: &[Operator]) -> ! {
    board::exit(black_box(classify(operators)).is_ok())
}

#[inline(always)]
fn classify(operators: &[Operator]) -> Result<Verdict, Error> {
    let model = Model::parse_with(board::model_file(), operators)?;
    let mut scratch = [0; 8192];
    let mut classifier = Classifier::new(&model, black_box(&mut scratch))?;
    loop {
        // In place of a sensor.
        let sample = black_box(&[0; 16]).get(..model.channels());
        if let Some(decision) = classifier.push(sample.unwrap_or_default())? {
            return Ok(decision.verdict);
        }
    }
}
