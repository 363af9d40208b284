//! The verdicts that a policy gives.

use credal_nostd::{CredalSet, Error, LogitScale, Loss, Policy, Score, StrictLimits, Verdict};

const POLICY: Policy = Policy::zero_one(Score::from_f32(0.25)).with_novelty(Score::from_f32(2.0));

fn set(members: &[[f32; 4]]) -> CredalSet<4, 3> {
    let mut set = CredalSet::new();
    members
        .iter()
        .for_each(|p| set.push_probabilities(p).unwrap());
    set
}

#[test]
fn reasons_are_tested_in_order_and_a_score_at_its_limit_passes() {
    let mut scores = POLICY.scores(&set(&[[0.0, 0.0, 1.0, 0.0]])).unwrap();
    scores.novelty = POLICY.novelty;
    scores.epistemic = POLICY.epistemic.max;
    scores.aleatoric = POLICY.aleatoric.max;
    assert_eq!(POLICY.judge(scores).verdict, Verdict::Accept { class: 2 });

    let raise = |score: &mut Score| *score = Score::from_bits(score.to_bits() + 1);
    raise(&mut scores.aleatoric);
    assert_eq!(POLICY.judge(scores).verdict.name(), "ambiguous");
    raise(&mut scores.epistemic);
    assert_eq!(POLICY.judge(scores).verdict.name(), "disagreement");
    raise(&mut scores.novelty);
    assert_eq!(POLICY.judge(scores).verdict.name(), "unfamiliar");
    scores.healthy = false;
    assert_eq!(POLICY.judge(scores).verdict.name(), "bad-input");
    assert!(matches!(
        POLICY.judge(scores).verdict,
        Verdict::Abstain { best_guess: 2, .. }
    ));
}

#[test]
fn a_less_familiar_input_must_be_surer_and_strict_limits_never_loosen() {
    let verdict = |strict: [f32; 2], novelty: f32, uncertainties: [f32; 2]| {
        let policy = POLICY.with_strict(StrictLimits {
            aleatoric_of_mean: Score::INFINITY,
            novelty: Score::from_f32(1.0),
            epistemic: Score::from_f32(strict[0]),
            aleatoric: Score::from_f32(strict[1]),
        });
        let mut scores = policy.scores(&set(&[[1.0, 0.0, 0.0, 0.0]])).unwrap();
        [scores.epistemic, scores.aleatoric] = uncertainties.map(Score::from_f32);
        policy.judge(scores.with_novelty(novelty)).verdict.name()
    };
    assert_eq!(verdict([0.0, 0.1], 1.0, [0.2, 0.2]), "accept");
    assert_eq!(verdict([0.0, 0.1], 1.5, [0.2, 0.2]), "disagreement");
    assert_eq!(verdict([0.0, 0.1], 1.5, [0.0, 0.2]), "ambiguous");
    assert_eq!(verdict([0.0, 0.1], 1.5, [0.0, 0.1]), "accept");
    assert_eq!(verdict([0.0, 0.1], 2.5, [0.0, 0.0]), "unfamiliar");
    assert_eq!(verdict([0.9, 0.9], 1.5, [0.0, 0.3]), "ambiguous");
}

#[test]
fn a_certain_softmax_is_accepted_at_any_scale() {
    for scale in [0.05, 1.0, 1000.0] {
        let mut set = CredalSet::<4, 1>::new();
        set.push_i8_logits(&[127, -128, -128, -128], LogitScale::new(scale).unwrap())
            .unwrap();
        assert_eq!(POLICY.decide(&set), Ok(Verdict::Accept { class: 0 }));
    }
}

#[test]
fn members_that_rule_each_other_out_have_defined_scores_and_abstain() {
    let set = set(&[[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    let scores = Loss::ALL
        .iter()
        .map(|&loss| set.epistemic(loss).unwrap().to_f32());
    assert_eq!(Vec::from_iter(scores), [f32::INFINITY, 2.0, 1.0, 1.0]);
    assert_eq!(POLICY.decide(&set).unwrap().name(), "disagreement");
}

#[test]
fn an_empty_set_is_never_accepted() {
    let lenient = Policy::zero_one(Score::INFINITY);
    assert_eq!(lenient.decide(&set(&[])), Err(Error::Empty));
}

#[test]
fn a_novelty_of_nan_is_never_accepted() {
    let scores = POLICY.scores(&set(&[[1.0, 0.0, 0.0, 0.0]])).unwrap();
    let verdicts = [1.0, 3.0, f32::NAN]
        .map(|novelty| POLICY.judge(scores.with_novelty(novelty)).verdict.name());
    assert_eq!(verdicts, ["accept", "unfamiliar", "bad-input"]);
}
