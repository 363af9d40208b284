//! Areas under the risk-coverage and ROC curves. No result depends on the order of tied scores.

/// A rejection curve has this many points.
const REJECTION_STEPS: usize = 50;

/// The error among the 1, 2, 3 and so on most certain inputs. Each input is its uncertainty and
/// whether it is wrong. Tied inputs share their errors evenly, which gives the mean over all their
/// orders.
fn risks<T: Ord>(mut inputs: Vec<(T, bool)>) -> Vec<f64> {
    inputs.sort_unstable();
    let mut errors = 0.0;
    let mut risks = Vec::new();
    for tie in inputs.chunk_by(|a, b| a.0 == b.0) {
        let share = tie.iter().filter(|(_, wrong)| *wrong).count() as f64 / tie.len() as f64;
        for _ in tie {
            errors += share;
            risks.push(errors / (risks.len() + 1) as f64);
        }
    }
    risks
}

/// The area under the risk-coverage curve: the error among the most certain inputs, averaged over
/// every count of them. Each input is its uncertainty and whether it is wrong.
pub fn aurc<T: Ord>(inputs: Vec<(T, bool)>) -> f64 {
    let risks = risks(inputs);
    risks.iter().sum::<f64>() / risks.len() as f64
}

/// The accuracy on the remaining inputs, for rejected shares from 0 to 0.98. Each of `inputs`,
/// which may not be empty, is its uncertainty and whether it is wrong.
pub fn rejection_curve<T: Ord>(inputs: Vec<(T, bool)>) -> Vec<(f64, f64)> {
    let risks = risks(inputs);
    let point = |step| {
        let kept = risks.len() - risks.len() * step / REJECTION_STEPS;
        (step as f64 / REJECTION_STEPS as f64, 1.0 - risks[kept - 1])
    };
    (0..REJECTION_STEPS).map(point).collect()
}

/// The area under the ROC curve: the chance that one of `high` scores above one of `low`, with a
/// tie counting half.
pub fn auroc<T: Ord>(mut low: Vec<T>, high: &[T]) -> f64 {
    low.sort_unstable();
    let half_wins = |score: &T| {
        low.partition_point(|other| other < score) + low.partition_point(|other| other <= score)
    };
    high.iter().map(half_wins).sum::<usize>() as f64 / (2 * low.len() * high.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn areas_match_sums_by_hand() {
        let area = aurc(vec![(3, true), (1, false), (2, true), (2, false)]);
        assert!((area - (0.0 + 0.5 / 2.0 + 1.0 / 3.0 + 2.0 / 4.0) / 4.0).abs() < 1e-12);
        let curve = rejection_curve(vec![(3, true), (1, false), (2, true), (2, false)]);
        assert_eq!(
            [curve[0], curve[25], curve[49]],
            [(0.0, 0.5), (0.5, 0.75), (0.98, 1.0)]
        );
        assert_eq!(auroc(vec![1, 2, 3], &[2, 4]), (1.5 + 3.0) / 6.0);
    }
}
