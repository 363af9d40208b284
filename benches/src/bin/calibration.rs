//! Measures how often each kind of bound is granted, and how often it then fails.
//!
//! Run it with `cargo run -p benches --bin calibration`.

use anyhow::Result;
use benches::ensembles;
use benches::simulation::{self, Grouping, TRIALS, TrialSummary, World};
use host_train::fit::calibrate::target::{Promise, Target};
use host_train::fit::calibrate::{Evidence, ScoredCase, estimate};
use host_train::support::ui::percent;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const KINDS: [Promise; 2] = [Promise::Certified, Promise::Estimated];
const WORLDS: [(&str, Grouping, usize); 5] = [
    ("independent rows", Grouping::Rows, 1000),
    ("clustered", Grouping::Clusters, 70),
    ("clustered", Grouping::Clusters, 400),
    ("clustered", Grouping::Clusters, 1000),
    ("uneven clusters", Grouping::UnevenClusters, 400),
];

fn main() -> Result<()> {
    header("| Simulated data | Groups");
    for (hopeless, suffix) in [(false, ""), (true, ", hopeless")] {
        for (name, grouping, groups) in WORLDS {
            let world = World {
                groups,
                grouping,
                hopeless,
            };
            let outcomes = KINDS.map(|kind| world.calibrate(kind));
            row(&format!("{name}{suffix} | {groups}"), outcomes);
        }
    }

    header("\n| Smartwatch, error asked | Recordings");
    let watch = ensembles::smartwatch()?;
    for max_error in [0.05, 0.1, 0.2] {
        for recordings in [28, 140, 560] {
            let outcomes = KINDS.map(|kind| resampled(&watch, recordings, max_error, kind));
            row(&format!("{} | {recordings}", percent(max_error)), outcomes);
        }
    }

    println!("\n| Smartwatch, risk asked | Recordings | Granted | Mean risk | Coverage |");
    println!("|---|---|---|---|---|");
    for (max_risk, recordings) in [(0.05, 20), (0.05, 28), (0.05, 140), (0.02, 140)] {
        let sample = |random: &mut _| simulation::resample(&watch, recordings, random);
        let policies = simulation::policies(Target::Risk(max_risk), sample);
        let truths = Vec::from_iter(policies.iter().map(|policy| Evidence::of(&watch, policy)));
        let mean = |figure: fn(&Evidence) -> f64| {
            percent(truths.iter().map(figure).sum::<f64>() / truths.len() as f64)
        };
        println!(
            "| {} | {recordings} | {} | {} | {} |",
            percent(max_risk),
            percent(policies.len() as f64 / TRIALS as f64),
            mean(Evidence::risk),
            mean(Evidence::coverage),
        );
    }

    println!(
        "\n| Smartwatch, default limit | Granted | Printed bound failed | Coverage |\n|---|---|---|---|"
    );
    let windows = Vec::from_iter(
        watch
            .iter()
            .zip(0..)
            .map(|(case, group)| ScoredCase { group, ..*case }),
    );
    for (cases, count, noun) in [
        (&watch, 28, "recordings"),
        (&watch, 140, "recordings"),
        (&windows, 150, "windows"),
        (&windows, 1000, "windows"),
    ] {
        let TrialSummary {
            granted,
            failed,
            coverage,
        } = default_limit(cases, count);
        let cells = [granted, failed, coverage].map(percent).join(" | ");
        println!("| {count} {noun} | {cells} |");
    }

    let fashion = ensembles::fashion()?;
    let (seen, unseen) = fashion.split_at(5000);
    let target = simulation::bound(0.02, Promise::Certified);
    let policy = target.policy(seen, &ensembles::zero_one(10))?;
    println!("\n| Fashion-MNIST, 2% certified | Coverage | Error among accepted |\n|---|---|---|");
    for (name, cases) in [
        ("the 5,000 that certify", seen),
        ("the other 5,000", unseen),
    ] {
        let evidence = Evidence::of(cases, &policy);
        let error = 100.0 * evidence.error();
        println!(
            "| {name} | {} | {error:.2}% |",
            percent(evidence.coverage())
        );
    }
    Ok(())
}

/// Draws recordings with replacement, so that all of them together are the truth. Each kind of
/// bound is held to its own claim: the estimate's is over windows, the certificate's over groups.
fn resampled(
    cases: &[ScoredCase],
    recordings: usize,
    max_error: f64,
    kind: Promise,
) -> TrialSummary {
    let sample = |random: &mut _| simulation::resample(cases, recordings, random);
    simulation::experiment(simulation::bound(max_error, kind), sample, |policy| {
        let truth = Evidence::of(cases, policy);
        let error = match kind {
            Promise::Certified => truth.error_by_group(),
            Promise::Estimated => truth.error(),
        };
        (error > max_error, truth.coverage())
    })
}

/// Sets the default limit from `count` groups. A trial fails if the bound printed beside the limit
/// is too low.
fn default_limit(cases: &[ScoredCase], count: usize) -> TrialSummary {
    let trial = |seed| {
        let drawn = simulation::resample(cases, count, &mut ChaCha8Rng::seed_from_u64(seed));
        let policy = Target::Default.granted(&drawn, &ensembles::zero_one(7))?;
        let bound = estimate::upper_bound_after_search(&Evidence::of(&drawn, &policy), 0.95);
        let truth = Evidence::of(cases, &policy);
        Some((truth.error() > bound, truth.coverage()))
    };
    TrialSummary::of(&Vec::from_iter((0..TRIALS).filter_map(trial)))
}

fn header(start: &str) {
    println!(
        "{start} | Certified: granted | failed | coverage | Estimated: granted | failed | \
         coverage |"
    );
    println!("|---|---|---|---|---|---|---|---|");
}

fn row(name: &str, outcomes: [TrialSummary; 2]) {
    let cells = outcomes.map(
        |TrialSummary {
             granted,
             failed,
             coverage,
         }| {
            let coverage = if granted > 0.0 {
                percent(coverage)
            } else {
                "-".into()
            };
            format!("{} | {} | {coverage}", percent(granted), percent(failed))
        },
    );
    println!("| {name} | {} |", cells.join(" | "));
}
