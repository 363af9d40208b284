//! The credal set against reference values, and its refusals.

use credal_nostd::measure::{
    Credal, Dominance, Interval, Likelihoods, MAX_EXPONENTIAL_CLASSES, Pooling, Storage, hull_words,
};
use credal_nostd::{CredalSet, CredalSlice, Error, LogitScale, Loss, Score};
use serde_json::Value;

fn assert_close(found: Score, expected: f64, what: &str) {
    let error = (found.to_f64() - expected).abs();
    let close =
        found.to_f64() == expected || (expected.is_finite() && error <= 1e-5 * (1.0 + expected));
    assert!(close, "{what}: {found} against {expected}");
}

fn check_losses(set: &Credal<impl Storage>, case: &Value) {
    for &loss in Loss::ALL {
        let what = format!("{} {}", case["name"], loss.name());
        let expected = &case["expected"][loss.name().replace('-', "_")];
        let [eu, lower, upper] = ["eu", "au_lower", "au_upper"]
            .map(|key| expected[key].as_f64().unwrap_or(f64::INFINITY));
        let aleatoric = set.aleatoric(loss).unwrap();
        let total = set.total(loss).unwrap();
        assert_close(set.epistemic(loss).unwrap(), eu, &what);
        assert_close(aleatoric.lower, lower, &what);
        assert_close(aleatoric.upper, upper, &what);
        assert_close(total.lower, lower + eu, &what);
        assert_close(total.upper, upper + eu, &what);
    }
}

#[test]
fn all_reference_cases_match_from_probabilities_and_from_logits() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("data/measures.json")).unwrap();
    assert_eq!(cases.len(), 150);
    for case in &cases {
        let members: Vec<Vec<f32>> = serde_json::from_value(case["probs"].clone()).unwrap();
        let mut words = vec![0xDEAD_BEEF; CredalSlice::words(members[0].len(), members.len())];
        let mut set = CredalSlice::new(members[0].len(), &mut words);
        members
            .iter()
            .for_each(|p| set.push_probabilities(p).unwrap());
        check_losses(&set, case);

        set.clear();
        for member in &members {
            set.push_logits(&Vec::from_iter(member.iter().map(|p| p.ln())))
                .unwrap();
        }
        check_losses(&set, case);
    }
}

#[test]
fn integer_logits_give_what_their_real_values_give() {
    let mut narrow = CredalSet::<4, 3>::new();
    let mut wide = CredalSet::<4, 3>::new();
    let mut real = CredalSet::<4, 3>::new();
    for (logits, scale) in [
        ([12_i8, -7, 90, 88], 0.11),
        ([-128, 127, 0, 3], 0.02),
        ([5, 5, 4, -60], 0.7),
    ] {
        narrow
            .push_i8_logits(&logits, LogitScale::new(scale).unwrap())
            .unwrap();
        let scaled = logits.map(|x| i16::from(x) * 256);
        wide.push_i16_logits(&scaled, LogitScale::new(scale / 256.0).unwrap())
            .unwrap();
        real.push_logits(&logits.map(|x| f32::from(x) * scale))
            .unwrap();
    }
    for &loss in Loss::ALL {
        let expected = real.total(loss).unwrap().upper.to_f64();
        assert_close(narrow.total(loss).unwrap().upper, expected, loss.name());
        assert_close(wide.total(loss).unwrap().upper, expected, loss.name());
    }
}

#[test]
fn a_probability_too_small_to_hold_still_has_a_finite_divergence() {
    let mut set = CredalSet::<2, 2>::new();
    set.push_logits(&[0.0, -500.0]).unwrap();
    set.push_logits(&[0.0, 0.0]).unwrap();
    let expected = 250.0 * std::f64::consts::LOG2_E - 1.0;
    assert_close(set.epistemic(Loss::Log).unwrap(), expected, "KL");

    set.clear();
    set.push_logits(&[f32::MAX, f32::MIN]).unwrap();
    set.push_logits(&[f32::MIN, f32::MAX]).unwrap();
    assert_eq!(set.epistemic(Loss::Log).unwrap().to_f64().round(), 4032.0);
}

#[test]
fn a_vote_is_taken_before_rounding() {
    let mut set = CredalSet::<2, 2>::new();
    set.push_logits(&[0.0, 1e-12]).unwrap();
    assert_eq!(set.best_class(), Ok(1));
    set.push_probabilities(&[1.0, 0.0]).unwrap();
    assert_eq!(set.epistemic(Loss::ZeroOne), Ok(Score::from_f32(1.0)));
}

#[test]
fn the_best_class_has_the_highest_mean_not_the_most_votes() {
    let mut set = CredalSet::<2, 3>::new();
    for member in [[0.55, 0.45], [0.55, 0.45], [0.1, 0.9]] {
        set.push_probabilities(&member).unwrap();
    }
    assert_eq!(set.best_class(), Ok(1));
}

#[test]
fn bad_members_are_refused_and_change_nothing() {
    let mut set = CredalSet::<2, 1>::new();
    for (member, error) in [
        (&[f32::NAN, 1.0][..], Error::NotFinite),
        (&[f32::INFINITY, 0.0], Error::NotFinite),
        (&[1.5, -0.5], Error::Negative),
        (&[0.5, 0.49], Error::NotNormalised),
        (&[0.0, 0.0], Error::NotNormalised),
        (
            &[1.0],
            Error::WrongLength {
                expected: 2,
                found: 1,
            },
        ),
    ] {
        assert_eq!(set.push_probabilities(member), Err(error));
    }
    for logits in [
        [f32::NAN, 0.0],
        [0.0, f32::INFINITY],
        [f32::NEG_INFINITY; 2],
    ] {
        assert_eq!(set.push_logits(&logits), Err(Error::NotFinite));
    }
    assert_eq!(set.epistemic(Loss::Log), Err(Error::Empty));
    assert_eq!(set.aleatoric(Loss::Log), Err(Error::Empty));
    assert_eq!(set.best_class(), Err(Error::Empty));

    set.push_logits(&[0.0, 1.0]).unwrap();
    assert_eq!(set.push_logits(&[1.0, 0.0]), Err(Error::Full));
    assert_eq!((set.len(), set.best_class()), (1, Ok(1)));
    for scale in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(LogitScale::new(scale), None);
    }
}

#[test]
fn hartley_is_exact_at_its_limit_and_refused_past_it() {
    const K: usize = MAX_EXPONENTIAL_CLASSES;
    // Half the mass is on class 0, and half anywhere in the first four: ½ log₂ 4.
    let mut set = CredalSet::<K, 4>::new();
    for class in 0..4 {
        let mut member = [0.0; K];
        member[0] = 0.5;
        member[class] += 0.5;
        set.push_probabilities(&member).unwrap();
    }
    assert_close(set.hartley().unwrap(), 1.0, "Hartley");
    assert_eq!(set.box_lower_entropy(), Ok(Score::ZERO));

    let mut set = CredalSet::<{ K + 1 }, 1>::new();
    set.push_logits(&[0.0; K + 1]).unwrap();
    assert_eq!(
        [set.hartley(), set.box_lower_entropy()],
        [Err(Error::TooManyClasses { limit: K }); 2]
    );
    assert_close(set.box_upper_entropy().unwrap(), 21_f64.log2(), "uniform");
    assert!(matches!(
        set.hull(&mut [0; 9]),
        Err(Error::ScratchTooSmall { .. })
    ));
}

#[test]
fn maximality_rules_out_more_than_intervals_do() {
    let mut set = CredalSet::<4, 2>::new();
    set.push_probabilities(&[0.5, 0.4, 0.05, 0.05]).unwrap();
    set.push_probabilities(&[0.25, 0.2, 0.5, 0.05]).unwrap();
    assert!(set.undominated(Dominance::Interval).unwrap().eq([0, 1, 2]));
    assert!(set.undominated(Dominance::Maximality).unwrap().eq([0, 2]));
    let bounds = set.interval(0).unwrap().bounds();
    assert_eq!(
        [bounds.lower, bounds.upper],
        [0.25, 0.5].map(Score::from_f32)
    );
    assert_eq!(set.interval(4), Err(Error::OutOfRange));
}

#[test]
fn the_imprecise_dirichlet_model_narrows_with_data() {
    assert_eq!(
        Interval::imprecise_dirichlet(0, 0, 2.0),
        Interval::new(0.0, 1.0)
    );
    assert_eq!(
        Interval::imprecise_dirichlet(4, 6, 2.0),
        Interval::new(0.5, 0.75)
    );
    let vacuous = Interval::new(0.0, 1.0).unwrap().measures();
    assert_eq!(
        [vacuous.al, vacuous.ap, vacuous.eh, vacuous.tp].map(Score::to_f32),
        [0.0, 0.0, 1.0, 1.0]
    );
    for (positives, s) in [(7, 2.0), (1, 0.0), (1, f32::NAN), (1, f32::INFINITY)] {
        assert_eq!(
            Interval::imprecise_dirichlet(positives, 6, s),
            Err(Error::OutOfRange)
        );
    }
    assert_eq!(Interval::new(0.6, 0.5), Err(Error::OutOfRange));
}

#[test]
fn a_product_of_likelihoods_cuts_what_their_mean_keeps() {
    let mut set = CredalSet::<2, 3>::new();
    for member in [[0.5, 0.5], [1.0, 0.0], [0.0, 1.0]] {
        set.push_probabilities(&member).unwrap();
    }
    let mut likelihoods = Likelihoods::<3>::new();
    assert_eq!(
        likelihoods.cut(0.5, Pooling::Product).err(),
        Some(Error::Empty)
    );
    (0..1000).for_each(|_| likelihoods.observe(&set, 0).unwrap());
    let relative = |pooling| Vec::from_iter(likelihoods.log2_relative(pooling).unwrap());
    assert_eq!(relative(Pooling::PerSample), [-1.0, 0.0, f32::NEG_INFINITY]);
    assert_eq!(
        relative(Pooling::Product),
        [-1000.0, 0.0, f32::NEG_INFINITY]
    );
    let cut = |alpha, pooling| Vec::from_iter(likelihoods.cut(alpha, pooling).unwrap());
    assert_eq!(cut(0.5, Pooling::PerSample), [true, true, false]);
    assert_eq!(cut(1e-30, Pooling::Product), [false, true, false]);
    assert_eq!(cut(0.0, Pooling::Product), [true; 3]);

    assert_eq!(likelihoods.observe(&set, 2), Err(Error::OutOfRange));
    assert_eq!(Likelihoods::<2>::new().observe(&set, 0), Err(Error::Full));
}

#[test]
fn a_tie_between_members_rules_no_class_out() {
    let mut set = CredalSet::<4, 2>::new();
    set.push_probabilities(&[0.3, 0.4, 0.1, 0.2]).unwrap();
    set.push_probabilities(&[0.1, 0.3, 0.4, 0.2]).unwrap();
    assert!(set.undominated(Dominance::Interval).unwrap().eq([0, 1, 2]));
}

#[test]
fn the_bracket_allows_for_many_probabilities_too_small_to_hold() {
    let mut logits = [-20.85; 1000];
    logits[0] = 0.0;
    let mut set = CredalSet::<1000, 1>::new();
    set.push_logits(&logits).unwrap();
    let bracket = set
        .hull(&mut [0; hull_words(1000, 1)])
        .unwrap()
        .upper_aleatoric(Loss::Log)
        .unwrap();
    assert!(
        (bracket.lower.to_f64()..bracket.upper.to_f64()).contains(&2.77e-5),
        "{bracket:?}"
    );
}
