//! What holds for every credal set: Theorem 4.1 of the 2024 paper, and more.

mod common;

use credal_nostd::measure::{Dominance, hull_words};
use credal_nostd::{CredalSlice, Limit, Loss, Policy, Score, Verdict};
use proptest::prelude::*;

/// Generates members' logits: near one another or far apart, with ties and impossible classes.
fn ensemble() -> impl Strategy<Value = Vec<Vec<f32>>> {
    let spread = prop::sample::select(vec![0.0, 1e-4, 0.1, 1.0, 5.0, 60.0]);
    (2..9_usize, spread).prop_flat_map(|(classes, spread)| {
        let logit =
            || prop_oneof![12 => -3.0..3.0_f32, 3 => Just(0.0), 1 => Just(f32::NEG_INFINITY)];
        let row = move || prop::collection::vec(logit(), classes);
        (row(), prop::collection::vec(row(), 1..8)).prop_map(move |(centre, offsets)| {
            let member = |offset: &Vec<f32>| {
                let mut logits = Vec::from_iter(
                    centre
                        .iter()
                        .zip(offset)
                        .map(|(c, o)| c + (spread * o).min(1e3)),
                );
                // One class stays possible, and 0 × ∞ is no offset.
                logits[0] = logits[0].max(-9.0);
                logits
                    .iter()
                    .map(|&x| if x > 900.0 { 0.0 } else { x })
                    .collect()
            };
            offsets.iter().map(member).collect()
        })
    })
}

fn set(members: &[Vec<f32>]) -> CredalSlice<'static> {
    let classes = members[0].len();
    let mut set = CredalSlice::new(
        classes,
        vec![0; CredalSlice::words(classes, members.len())].leak(),
    );
    members
        .iter()
        .for_each(|logits| set.push_logits(logits).unwrap());
    set
}

fn loss() -> impl Strategy<Value = Loss> {
    prop::sample::select(Loss::ALL)
}

/// Whether `a` ≤ `b`, apart from rounding.
fn at_most(a: Score, b: Score) -> bool {
    a.to_f64() <= b.to_f64() + 1e-5
}

proptest! {
    #![proptest_config(common::seeded(3000))]

    #[test]
    fn a_larger_set_is_at_least_as_uncertain(members in ensemble(), loss in loss()) {
        for count in 1..members.len() {
            let small = set(&members[..count]);
            let large = set(&members[..=count]);
            prop_assert!(small.epistemic(loss)? <= large.epistemic(loss)?);
            prop_assert!(small.aleatoric(loss)?.upper <= large.aleatoric(loss)?.upper);
            prop_assert!(small.aleatoric(loss)?.lower >= large.aleatoric(loss)?.lower);
            prop_assert!(small.total(loss)?.upper <= large.total(loss)?.upper);
            prop_assert!(at_most(small.hartley()?, large.hartley()?));
        }
    }

    #[test]
    fn a_precise_set_has_no_epistemic_uncertainty(members in ensemble(), loss in loss()) {
        let set = set(&vec![members[0].clone(); members.len()]);
        prop_assert_eq!([set.epistemic(loss)?, set.hartley()?], [Score::ZERO; 2]);
        prop_assert!(at_most(set.bayesian()?.epistemic, Score::ZERO));
        let aleatoric = set.aleatoric(loss)?;
        prop_assert_eq!(aleatoric.lower, aleatoric.upper);
        prop_assert_eq!(set.total(loss)?, aleatoric);
    }

    /// Scores are unsigned, so a negative one would show as a huge one, or as an overflow.
    #[test]
    fn measures_lie_between_zero_and_their_maxima(members in ensemble()) {
        let set = set(&members);
        let classes = members[0].len() as f32;
        for (loss, most_au, most_eu) in [
            (Loss::Log, classes.log2(), f32::INFINITY),
            (Loss::Brier, 1.0 - 1.0 / classes, 2.0),
            (Loss::Spherical, 1.0 - classes.sqrt().recip(), 1.0),
            (Loss::ZeroOne, 1.0 - 1.0 / classes, 1.0),
        ] {
            let aleatoric = set.aleatoric(loss)?;
            let total = set.total(loss)?;
            prop_assert!(aleatoric.lower <= aleatoric.upper && aleatoric.lower <= total.lower);
            prop_assert!(at_most(aleatoric.upper, Score::from_f32(most_au)));
            prop_assert!(at_most(set.epistemic(loss)?, Score::from_f32(most_eu)));
        }
        prop_assert!(at_most(set.hartley()?, Score::from_f32(classes.log2())));
    }

    #[test]
    fn the_hull_lies_between_the_members_and_their_box(
        members in ensemble(),
        loss in loss(),
        steps in 0..4_usize,
    ) {
        let set = set(&members);
        let mut scratch = vec![u32::MAX; hull_words(members[0].len(), members.len())];
        let tight = set.hull(&mut scratch)?.upper_aleatoric(loss)?;
        prop_assert!(set.aleatoric(loss)?.upper <= tight.lower && tight.lower <= tight.upper);
        prop_assert!(
            tight.upper.to_f64() - tight.lower.to_f64() < 1e-3,
            "{:?}",
            tight
        );
        // A search that is cut short still brackets the value.
        let loose = set
            .hull(&mut scratch)?
            .with_max_steps(steps)
            .upper_aleatoric(loss)?;
        prop_assert!(at_most(loose.lower, tight.upper) && at_most(tight.lower, loose.upper));

        let mut hull = set.hull(&mut scratch)?;
        let entropy = hull.entropy()?;
        let bracket = hull.upper_aleatoric(Loss::Log)?;
        prop_assert!(
            set.box_lower_entropy()? <= entropy.lower
                && at_most(entropy.upper, set.box_upper_entropy()?)
        );
        prop_assert!(
            at_most(set.bayesian()?.total, bracket.upper) && at_most(set.hartley()?, bracket.upper)
        );
    }

    #[test]
    fn the_order_of_the_members_changes_nothing(
        (members, shuffled) in ensemble().prop_flat_map(|m| (Just(m.clone()), Just(m).prop_shuffle())),
        loss in loss(),
    ) {
        let measures = |set: &CredalSlice<'_>| {
            let answers = [Dominance::Interval, Dominance::Maximality]
                .map(|rule| set.undominated(rule).map(Vec::from_iter));
            let entropies = [
                set.hartley(),
                set.box_lower_entropy(),
                set.box_upper_entropy(),
            ];
            (
                set.best_class(),
                set.total(loss),
                set.epistemic(loss),
                set.bayesian(),
                set.interval(1),
                entropies,
                answers,
            )
        };
        let a = set(&members);
        let b = set(&shuffled);
        prop_assert_eq!(measures(&a), measures(&b));
        let mut scratch = vec![0; hull_words(a.classes(), a.len())];
        let a = a.hull(&mut scratch)?.upper_aleatoric(loss)?;
        let b = b.hull(&mut scratch)?.upper_aleatoric(loss)?;
        prop_assert!(at_most(a.lower, b.upper) && at_most(b.lower, a.upper));
    }

    #[test]
    fn early_abstention_changes_no_verdict(
        members in ensemble(),
        losses in (loss(), loss()),
        limits in (0.0..1.0_f32, 0.0..1.5_f32),
    ) {
        let limit = |loss, max| Limit {
            loss,
            max: Score::from_f32(max),
        };
        let policy = Policy::new(limit(losses.0, limits.0), limit(losses.1, limits.1));
        let stops = (1..=members.len())
            .any(|count| policy.abstains_early(&set(&members[..count])).is_some());
        prop_assert_eq!(
            stops,
            matches!(policy.decide(&set(&members))?, Verdict::Abstain { .. })
        );
    }

    #[test]
    fn set_valued_answers_nest_around_the_best_class(members in ensemble()) {
        let set = set(&members);
        let maximal = Vec::from_iter(set.undominated(Dominance::Maximality)?);
        let cautious = Vec::from_iter(set.undominated(Dominance::Interval)?);
        prop_assert!(maximal.contains(&set.best_class()?));
        prop_assert!(maximal.iter().all(|class| cautious.contains(class)));
    }
}
