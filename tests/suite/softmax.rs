//! Probabilities from an int8 softmax, whose sum rounding has moved.

use crate::support::{folder, logs, run};
use credal_nostd::{CredalSlice, Error, Loss};
use rand::RngExt;
use std::fs;

/// The greatest probability of `member`, as a credal set holds it.
fn top(member: &[f32]) -> Result<f64, Error> {
    let mut words = vec![0; CredalSlice::words(member.len(), 1)];
    let mut set = CredalSlice::new(member.len(), &mut words);
    set.push_probabilities(member)?;
    Ok(1.0 - set.aleatoric(Loss::ZeroOne)?.upper.to_f64())
}

/// Multiples of 1/256: each count of steps, for so many classes.
fn steps(runs: &[(u16, usize)]) -> Vec<f32> {
    let run = |&(steps, classes): &(u16, usize)| vec![f32::from(steps) / 256.0; classes];
    runs.iter().flat_map(run).collect()
}

#[test]
fn every_rounded_softmax_is_taken_and_never_looks_surer_than_it_was() {
    let random = &mut logs::random(0);
    for classes in [2, 3, 4, 5, 10, 35, 100, 1000, 4096] {
        for trial in 0..300 {
            let spread = f64::from(trial % 15) + 0.01;
            let mut weights =
                Vec::from_iter((0..classes).map(|_| random.random_range(0.0..spread).exp()));
            weights[0] *= f64::from(trial / 15).exp();
            let sum: f64 = weights.iter().sum();
            let round = |weight: &f64| ((256.0 * weight / sum).round().min(255.0) / 256.0) as f32;
            let found = top(&Vec::from_iter(weights.iter().map(round))).unwrap();
            let real = weights.iter().copied().fold(0.0, f64::max) / sum;
            assert!(found < real + 2.0 / 256.0, "{classes}: {found} for {real}");
        }
    }
}

#[test]
fn what_the_sum_lacks_is_shared_and_an_excess_is_divided_out() {
    for (runs, expected) in [
        (&[(200, 1), (6, 9)][..], 200.2 / 256.0),
        (&[(64, 1), (0, 999)], 0.25 + 0.75 / 1000.0),
        (&[(0, 1000)], 0.001),
        (&[(26, 10)], 0.1),
        (&[(255, 1), (0, 9)], 1.0),
    ] {
        assert!(
            (top(&steps(runs)).unwrap() - expected).abs() < 1e-5,
            "{runs:?}"
        );
    }
}

#[test]
fn what_no_rounding_explains_is_refused() {
    assert!(top(&steps(&[(250, 1), (0, 9)])).is_ok());
    assert!(top(&steps(&[(129, 2), (0, 998)])).is_ok());
    for member in [
        steps(&[(249, 1), (0, 9)]),
        steps(&[(129, 1), (130, 1), (0, 998)]),
        steps(&[(0, 100)]),
        // Sigmoids, in int8 and as floats.
        steps(&[(255, 2), (0, 998)]),
        steps(&[(128, 1000)]),
        [&[0.5][..], &[1e-5; 999]].concat(),
        // Percentages, logits, and floats that sum to 0.992.
        [&[100.0][..], &[0.0; 999]].concat(),
        vec![2.0, 1.0, 0.0],
        vec![0.0992; 10],
    ] {
        assert_eq!(
            top(&member),
            Err(Error::NotNormalised),
            "{:?}",
            &member[..3]
        );
    }
}

#[test]
fn score_takes_an_int8_softmax_in_three_decimals_but_no_sigmoids() {
    let folder = folder("int8-softmax");
    let score = |values: &[&str]| {
        let names = String::from_iter((0..values.len()).map(|class| format!(",p{class}")));
        let text = format!("input,member{names}\n0,0,{}\n", values.join(","));
        fs::write(folder.join("p.csv"), text).unwrap();
        run(&folder, "score p.csv --measures intervals")
    };
    let rows = score(&["0.5", "0.25", "0.121", "0.121"]).rows();
    assert_eq!(rows[0]["p0_upper"], "0.502000");
    score(&[&["0.5"][..], &["1e-60"; 299]].concat()).fails(&["line 2", "sum to 1"]);
}
