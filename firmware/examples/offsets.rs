//! Runs the model from RAM at byte offsets 0 to 7. Aligned weights take the core's own kernels and
//! the others the portable ones, and all must give the same logits and decision.

#![no_std]
#![no_main]

use credal_nostd::{Classifier, Model};
use defmt_semihosting as _;
use firmware::board::{self, entry};

#[entry]
fn main() -> ! {
    board::exit((0..8).try_for_each(run_at).is_some())
}

fn run_at(offset: usize) -> Option<()> {
    let flash = board::model_file();
    let file = flash.get(..Model::parse(flash).ok()?.file_bytes())?;
    let mut ram = [0; 7 << 10];
    let mut scratch = [0xA5; 2 << 10];
    let copy = ram.get_mut(offset..offset + file.len())?;
    copy.copy_from_slice(file);

    let model = Model::parse(copy).ok()?;
    let mut classifier = Classifier::new(&model, scratch.get_mut(offset..)?).ok()?;
    let mut sample = [0_i16; 16];
    loop {
        for (value, step) in sample.iter_mut().zip(311..) {
            *value = (*value * 7 + step) % 1999;
        }
        if let Some(decision) = classifier.push(sample.get(..model.channels())?).ok()? {
            defmt::info!("{} {}", decision, classifier.logits());
            return Some(());
        }
    }
}
