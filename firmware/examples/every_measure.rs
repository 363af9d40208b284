//! Calls every measure and the seam, on values that the compiler cannot see.
//!
//! A test checks that this program links no panic routine.

#![no_std]
#![no_main]

use core::hint::black_box;
use credal_nostd::measure::{Dominance, Interval, Likelihoods, Pooling};
use credal_nostd::{CredalSlice, Error, LogitScale, Loss, Model, Policy, Score, Seam};
use firmware::board::{self, entry};

#[entry]
fn main() -> ! {
    black_box(measures().is_ok());
    black_box(seam().is_ok());
    board::exit(true)
}

/// A slice whose length and contents the compiler does not know.
fn unknown<T>(values: &mut [T]) -> &mut [T] {
    black_box(values)
}

fn measures() -> Result<(), Error> {
    let mut words = [0; 256];
    let mut set = CredalSlice::new(black_box(2), unknown(&mut words));
    let scale = LogitScale::new(black_box(0.1)).ok_or(Error::Empty)?;
    set.push_probabilities(unknown(&mut [0.5; 2]))?;
    set.push_logits(unknown(&mut [0.0; 2]))?;
    set.push_i8_logits(unknown(&mut [0; 2]), scale)?;
    set.push_i16_logits(unknown(&mut [0; 2]), scale)?;

    let loss = black_box(Loss::Log);
    black_box((set.epistemic(loss)?, set.aleatoric(loss)?, set.total(loss)?));
    black_box((set.best_class()?, set.bayesian()?, set.hartley()?));
    black_box((set.box_lower_entropy()?, set.box_upper_entropy()?));
    black_box(set.undominated(black_box(Dominance::Interval))?.count());
    black_box(black_box(Policy::zero_one(Score::ZERO)).decide(&set)?);

    let mut work = [0; 256];
    let mut hull = set.hull(unknown(&mut work))?.with_max_steps(black_box(9));
    black_box((hull.upper_aleatoric(loss)?, hull.entropy()?));
    black_box((hull.split_by_hartley()?, hull.split_by_lower_entropy()?));

    for interval in [
        set.interval(black_box(1))?,
        Interval::new(black_box(0.2), black_box(0.7))?,
        Interval::imprecise_dirichlet(black_box(1), black_box(2), black_box(2.0))?,
    ] {
        black_box(interval.measures());
    }

    let mut likelihoods = black_box(Likelihoods::<4>::new());
    likelihoods.observe(&set, black_box(0))?;
    let kept = likelihoods.cut(black_box(0.5), black_box(Pooling::PerSample))?;
    black_box(kept.filter(|&is_kept| is_kept).count());
    Ok(())
}

fn seam() -> Result<(), Error> {
    let model = Model::parse(board::model_file())?;
    let mut scratch = [0; 2048];
    let mut seam = Seam::new(&model, unknown(&mut scratch))?;
    black_box(seam.push(unknown(&mut [0; 3]))?);
    black_box(seam.decide(unknown(&mut [0; 4]), unknown(&mut [0; 4]))?);
    Ok(())
}
