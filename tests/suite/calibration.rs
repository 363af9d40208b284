//! The choice of limits, on made-up scores.

use crate::support::logs;
use benches::simulation::{bound, case};
use credal_nostd::{CredalSet, Limit, Loss, Policy, Score, Verdict};
use host_train::fit::calibrate::estimate::upper_bound;
use host_train::fit::calibrate::target::{Bound, Promise, Target};
use host_train::fit::calibrate::{
    Evidence, GroupTally, MoreGroups, PolicyFamily, ScoredCase, Unmet, novelty_limit,
};
use host_train::report::{ReportNames, Summary};
use host_train::support::ui::Ui;
use rand::RngExt;
use rand::seq::SliceRandom;

fn summary(cases: &[ScoredCase], policy: &Policy) -> Summary {
    let numbers = |count: usize| (0..count).map(|number| number.to_string()).collect();
    let names = ReportNames {
        classes: numbers(2),
        groups: numbers(cases.len()),
    };
    Summary::new(cases, policy, &names)
}

fn for_coverage(cases: &[ScoredCase], novelty: Score, coverage: f64) -> Policy {
    let family = PolicyFamily::of(Policy::zero_one(Score::ZERO).with_novelty(novelty), 2);
    Target::Coverage(coverage).policy(cases, &family).unwrap()
}

#[test]
fn tied_scores_give_one_threshold_and_one_curve_in_any_order() {
    let doubt = |index| if index < 100 { 0.125 } else { 0.25 };
    let mut cases = Vec::from_iter((0..600).map(|index| case(doubt(index), index % 7 == 0, index)));
    let figures = |cases: &[ScoredCase]| {
        let policy = for_coverage(cases, Score::INFINITY, 0.5);
        (policy, summary(cases, &policy).aurc)
    };
    let first = figures(&cases);
    assert_eq!(first.0.aleatoric.max, Score::from_f32(0.25));
    for seed in 0..5 {
        cases.shuffle(&mut logs::random(seed));
        assert_eq!(figures(&cases), first);
    }
}

#[test]
fn coverage_counts_what_the_guard_turns_away() {
    let mut cases = Vec::from_iter((0..100).map(|index| case(index as f32 / 256.0, false, index)));
    cases[..10]
        .iter_mut()
        .for_each(|case| case.scores.novelty = Score::from_f32(5.0));
    let limit = Score::from_f32(1.0);
    let coverage = |wanted| summary(&cases, &for_coverage(&cases, limit, wanted)).coverage;
    assert_eq!([0.7, 0.95].map(coverage), [0.7, 0.9]);
}

#[test]
fn the_guards_limit_is_a_quantile_or_else_the_largest_score() {
    let limit = |count: u32, group_size: u32, rate| {
        let scores = (1..=count).map(|bits| (Score::from_bits(bits), (bits / group_size) as usize));
        let limit = novelty_limit(scores.collect(), rate, &Ui::default()).unwrap();
        (limit.score.to_bits(), limit.false_alarms)
    };
    assert_eq!(limit(999, 1, 0.01), (990, 0.01));
    assert_eq!(limit(19, 1, 0.01), (19, 0.05));
    assert_eq!(limit(19, 1, 0.0), (19, 0.05));
    // All the alarms are one group's, and the next group may bring as many.
    assert_eq!(limit(999, 100, 0.01), (995, 9.0 / 1004.0));
}

#[test]
fn the_estimate_is_clopper_pearsons_for_rows_and_wider_for_runs_of_errors() {
    let groups = |count: u32, size: usize, wrong: u32| {
        let tally = |wrong| GroupTally {
            inputs: size,
            accepted: size,
            wrong,
        };
        upper_bound(
            &Evidence(vec![
                (tally(0), (count - wrong).into()),
                (tally(size), wrong.into()),
            ]),
            0.95,
        )
    };
    assert!((groups(2_000_000, 1, 100_000) - 0.050_254).abs() < 1e-5);
    assert!((groups(59, 1, 0) - (1.0 - 0.05_f64.powf(1.0 / 59.0))).abs() < 1e-6);
    assert!((groups(1000, 1, 50) - 0.0629).abs() < 1e-4);
    assert!(groups(20, 50, 1) > 0.2);
    // Flawless groups count as no more than flawless rows, however long they are.
    assert!((groups(28, 1000, 0) - groups(28, 1, 0)).abs() < 1e-6);
}

#[test]
fn every_family_of_limits_is_nested_and_ends_by_passing_everything() {
    for (&loss, classes) in Loss::ALL
        .iter()
        .flat_map(|loss| [2, 10, 1000].map(|classes| (loss, classes)))
    {
        let limit = Limit {
            loss,
            max: Score::ZERO,
        };
        let family = PolicyFamily::of(Policy::new(limit, limit), classes);
        let policies = (0..=1 << 20)
            .step_by(16)
            .map(|bits| family.policy(Score::from_bits(bits)));
        let limits =
            Vec::from_iter(policies.map(|policy| [policy.epistemic.max, policy.aleatoric.max]));
        assert!(limits.is_sorted_by(|a, b| a[0] <= b[0] && a[1] <= b[1]));
        assert_eq!(
            [limits[0], limits[limits.len() - 1]],
            [[Score::ZERO; 2], [Score::INFINITY; 2]]
        );
    }
}

#[test]
fn the_advice_on_an_unmet_bound_holds_when_it_is_taken() {
    let cases =
        |count: usize| Vec::from_iter((0..count).map(|index| case(0.1, index % 50 == 0, index)));
    let family = PolicyFamily::of(Policy::zero_one(Score::ZERO), 2);
    for kind in [Promise::Estimated, Promise::Certified] {
        let policy = |count, max_error| bound(max_error, kind).policy(&cases(count), &family);
        let Err(Unmet::Error {
            errors,
            risk: Some(risk),
            needed: MoreGroups::About(more),
            ..
        }) = policy(100, 0.04)
        else {
            panic!("100 rows with 2 errors cannot show 4%");
        };
        assert!(policy(100, errors[0].value).is_ok());
        assert_eq!(risk.value, 0.04);
        assert!(
            Target::Risk(risk.value)
                .policy(&cases(100), &family)
                .is_ok()
        );
        assert!(policy((100 + more).next_multiple_of(50), 0.04).is_ok());
        assert!(policy(100 + more / 2, 0.04).is_err());
        assert!(matches!(
            policy(100, 0.01),
            Err(Unmet::Error {
                needed: MoreGroups::NoHelp,
                ..
            })
        ));
    }
}

#[test]
fn a_risk_counts_one_more_group_that_is_wholly_wrong() {
    let family = PolicyFamily::of(Policy::zero_one(Score::ZERO), 2);
    let policy = |groups: usize, wrong: usize| {
        let row = |index| match index < wrong {
            true => case(0.3, true, index % groups),
            false => case(0.1, false, index % groups),
        };
        Target::Risk(0.05).policy(&Vec::from_iter((0..10 * groups).map(row)), &family)
    };
    let limit = |groups, wrong| policy(groups, wrong).unwrap().aleatoric.max.to_f64();
    assert!(limit(19, 0) > 0.49);
    // Each error is a tenth of a group, and (4.5 / 10 + 1) / 29 is 5%.
    assert!(limit(28, 4) > 0.49 && limit(28, 5) < 0.3);
    let Err(Unmet::Risk {
        risk: Some(offer), ..
    }) = policy(18, 0)
    else {
        panic!("18 groups cannot show 5%");
    };
    assert_eq!(offer.value, 0.053);
}

#[test]
fn only_a_quota_accepts_members_that_disagree_or_doubt_more_than_a_half() {
    let random = &mut logs::random(0);
    let mut accepted = 0;
    for (&eu, &au) in Loss::ALL
        .iter()
        .flat_map(|eu| Loss::ALL.iter().map(move |au| (eu, au)))
    {
        let limit = |loss| Limit {
            loss,
            max: Score::ZERO,
        };
        let policy =
            PolicyFamily::of(Policy::new(limit(eu), limit(au)), 4).safe_policy(Score::INFINITY);
        for _ in 0..4000 {
            let mut set = CredalSet::<4, 2>::new();
            for _ in 0..2 {
                let logits =
                    [1.5, 1.5, 0.0, -3.0].map(|mean| mean + random.random_range(-2.0..2.0));
                set.push_logits(&logits).unwrap();
            }
            if matches!(policy.decide(&set).unwrap(), Verdict::Accept { .. }) {
                accepted += 1;
                assert_eq!(
                    set.epistemic(Loss::ZeroOne).unwrap(),
                    Score::ZERO,
                    "{eu:?} {au:?}"
                );
                assert!(set.aleatoric(Loss::ZeroOne).unwrap().upper.to_f64() < 0.5);
            }
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn the_default_limit_lies_where_answers_stop_being_right() {
    let family = PolicyFamily::of(Policy::zero_one(Score::ZERO), 2);
    // Both classes are as common, and every `one_in`th answer above `edge` is wrong.
    let limit = |edge: f32, one_in: usize| {
        let row = |index: usize| {
            let doubt = index as f32 / 4000.0;
            let mut case = case(doubt, false, index);
            case.scores.class = index / 60 % 2;
            let is_wrong = doubt > edge && index.is_multiple_of(one_in);
            case.truth = Some(case.scores.class ^ usize::from(is_wrong));
            case
        };
        let policy = Target::Default.policy(&Vec::from_iter((0..2000).map(row)), &family);
        policy.map(|policy| policy.aleatoric.max.to_f64())
    };
    for edge in [0.1, 0.25, 0.4] {
        assert!((limit(edge, 3).unwrap() - f64::from(edge)).abs() < 0.01);
    }
    assert!(limit(0.2, 20).unwrap() > 0.49);
    for (edge, one_in) in [(0.02, 3), (0.0, 8)] {
        assert!(matches!(limit(edge, one_in), Err(Unmet::Unreliable { .. })));
    }
}

#[test]
fn a_few_clear_errors_do_not_stop_a_small_set_from_certifying() {
    let cases =
        Vec::from_iter((0..130).map(|row| case(if row < 3 { 0.45 } else { 0.1 }, row < 3, row)));
    let family = PolicyFamily::of(Policy::zero_one(Score::ZERO), 2);
    let policy = |max_error| {
        Target::Error(Bound {
            max_error,
            confidence: 0.95,
            kind: Promise::Certified,
        })
        .policy(&cases, &family)
    };
    assert_eq!(
        Evidence::of(&cases, &policy(0.05).unwrap()).accepted(),
        127.0
    );
    assert!(matches!(
        policy(1e-7),
        Err(Unmet::Error {
            needed: MoreGroups::TooMany,
            ..
        })
    ));
}
