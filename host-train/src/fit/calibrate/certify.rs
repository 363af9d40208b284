//! The *certified* bound: a finite-sample, distribution-free test with one unit for each group.
//!
//! A policy meets the error E if the mean over groups of L = (share wrongly accepted − E × share
//! accepted) is at most 0. The only assumption is that groups are independent and alike.

use super::Evidence;
use super::search::Search;
use statrs::function::beta::checked_beta_reg;

/// The shares of the largest safe stake that are bet against L.
const STAKES: [f64; 8] = [1.0, 0.8, 0.6, 0.4, 0.25, 0.15, 0.08, 0.03];

/// The last step of `grid` that is certified to meet `max_error`.
pub fn loosest(grid: &[Evidence], max_error: f64, search: &Search) -> Option<usize> {
    if grid[0].0.iter().all(|(tally, _)| tally.inputs == 1) {
        return search.loosest(grid, |evidence| binomial(evidence, max_error));
    }
    // A stake that even a flawless result could not make pay would only dilute the others.
    let groups = grid[0].groups();
    let pays = |&stake: &f64| {
        groups * (stake * max_error / (1.0 - max_error)).ln_1p() >= -search.share.ln()
    };
    let stakes = Vec::from_iter(STAKES.into_iter().filter(pays));
    search.loosest(grid, |evidence| betting(evidence, max_error, &stakes))
}

/// The chance of so few errors among the accepted rows, were their rate `max_error`.
fn binomial(evidence: &Evidence, max_error: f64) -> f64 {
    let right = evidence.accepted() - evidence.wrong();
    let wrong = evidence.wrong();
    if wrong >= max_error * evidence.accepted() {
        return 1.0;
    }
    checked_beta_reg(right, wrong + 1.0, 1.0 - max_error).unwrap_or(1.0)
}

/// One over the mean wealth from betting each stake λ against every group: Π (1 − λL).
///
/// No factor is negative, as L ≤ 1 − E. If the mean of L is above 0, the wealth's mean is at most 1,
/// and Markov's inequality makes this a p-value.
fn betting(evidence: &Evidence, max_error: f64, stakes: &[f64]) -> f64 {
    let wealth = |stake: &f64| {
        let log_wealth = evidence.sum(|tally| {
            let loss =
                (tally.wrong as f64 - max_error * tally.accepted as f64) / tally.inputs as f64;
            (1.0 - stake * loss / (1.0 - max_error)).max(0.0).ln()
        });
        log_wealth.exp()
    };
    // `min` also turns the 0 / 0 of no stakes into 1.
    (stakes.len() as f64 / stakes.iter().map(wealth).sum::<f64>()).min(1.0)
}
