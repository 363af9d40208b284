//! The model file and the classifier, on a stored model.

mod common;

use credal_nostd::tooling::{
    FeatureSpec, GuardInput, OutputRange, OwnedDense, OwnedFeatures, OwnedGraph, OwnedGuard,
    OwnedMembers, OwnedModel, Rescale, TensorId, Window, reseal,
};
use credal_nostd::{
    Classifier, Decision, Error, Model, ModelError, Operator, Score, StrictLimits, Verdict,
};
use proptest::prelude::*;
use std::collections::BTreeSet;

const V1: &[u8] = include_bytes!("data/v1.credal");

/// Triangle waves with a little noise, whose period and size change every 64 samples.
fn signal(samples: usize) -> Vec<[i16; 3]> {
    let mut noise = 1_u32;
    let mut value = |time: usize, channel: usize| {
        noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let period = [6, 11, 24, 8, 16, 3][time / 64 % 6];
        let phase = (time + 2 * channel) % period * 2000 / period;
        let size = if time / 64 % 7 == 6 { 9 } else { 1 };
        (phase.abs_diff(1000) as i16 - 500) * size + (noise >> 25) as i16
    };
    (0..samples)
        .map(|time| [0, 1, 2].map(|channel| value(time, channel)))
        .collect()
}

fn decisions(
    file: &[u8],
    scratch: &mut [u8],
    samples: &[[i16; 3]],
) -> Result<Vec<Decision>, Error> {
    let model = Model::parse(file)?;
    let mut classifier = Classifier::new(&model, scratch)?;
    samples
        .iter()
        .filter_map(|sample| classifier.push(sample).transpose())
        .collect()
}

fn position(tag: &[u8; 4]) -> usize {
    V1.windows(4).position(|bytes| bytes == tag).unwrap()
}

#[test]
fn a_version_1_model_gives_the_decisions_that_it_always_gave() {
    let line = |Decision {
                    verdict, scores, ..
                }| {
        let bits = [scores.epistemic, scores.aleatoric, scores.novelty].map(|s| s.to_bits());
        format!("{} {} {bits:?}\n", verdict.name(), scores.class)
    };
    let found = decisions(V1, &mut [0; 1024], &signal(640)).unwrap();
    assert_eq!(
        String::from_iter(found.into_iter().map(line)),
        include_str!("data/v1.expected")
    );

    let model = Model::parse(V1).unwrap();
    assert_eq!(Vec::from_iter(model.labels()), ["fast", "medium", "slow"]);
    assert_eq!(Vec::from_iter(model.channel_names()), ["a", "b", "c"]);
    assert_eq!(
        (model.window(), model.hop(), model.rate_hz()),
        (32, 16, Some(100.0))
    );
}

#[test]
fn model_and_scratch_work_at_any_alignment_and_one_byte_less_does_not() {
    let samples = signal(128);
    let expected = decisions(V1, &mut [0; 1024], &samples);
    let needed = Model::parse(V1).unwrap().scratch_bytes();
    for offset in 0..8 {
        // Erased flash lies before and after.
        let flash = [&vec![0xFF; offset], V1, &[0xFF; 9]].concat();
        let mut ram = vec![0xA5; offset + needed];
        assert_eq!(
            decisions(&flash[offset..], &mut ram[offset..], &samples),
            expected
        );
        let short = &mut ram[offset..offset + needed - 1];
        assert_eq!(
            decisions(V1, short, &samples),
            Err(Error::ScratchTooSmall { needed })
        );
    }
}

#[test]
fn identical_members_have_no_eu_and_a_window_repeats_after_another() {
    let mut owned = OwnedModel::from_bytes(V1).unwrap();
    let mut first = owned.graph().unwrap().clone();
    first.members.truncate(1);
    first.nodes.truncate(first.members[0].logits.0);
    let mut copies = OwnedGraph::default();
    (0..3).for_each(|_| copies.append(first.clone(), TensorId::FEATURES));
    owned.members = OwnedMembers::Graph(copies);
    let file = owned.to_bytes().unwrap();
    let model = Model::parse(&file).unwrap();
    let samples = signal(160);
    let mut scratch = [0x7F; 1024];
    let mut classifier = Classifier::new(&model, &mut scratch).unwrap();
    assert!(classifier.features().is_empty() && classifier.logits().is_empty());
    let [a, b, a_again] = [0, 128, 0].map(|start| {
        classifier.push(&[1, 2, 3]).unwrap();
        classifier.reset();
        assert_eq!(
            classifier.push(&[1, 2]),
            Err(Error::WrongLength {
                expected: 3,
                found: 2
            })
        );
        let pushes = samples[start..start + 32]
            .iter()
            .map(|sample| classifier.push(sample));
        (Vec::from_iter(pushes), classifier.logits().to_vec())
    });
    assert!(
        matches!(a.0[..], [.., Ok(None), Ok(Some(decision))] if decision.scores.epistemic.to_bits() == 0)
    );
    assert_eq!(a, a_again);
    assert_ne!(a, b);
}

#[test]
fn early_abstention_runs_fewer_members_and_accepts_the_same_windows() {
    let model = Model::parse(V1).unwrap();
    let mut scratches = [[0; 1024]; 2];
    let [mut full, mut early] = scratches
        .each_mut()
        .map(|scratch| Classifier::new(&model, scratch).unwrap());
    early.abstain_early(true);
    let mut members_run = BTreeSet::new();
    for sample in signal(6400) {
        let expected = full.push(&sample).unwrap();
        let found = early.push(&sample).unwrap();
        assert_eq!(expected.is_some(), found.is_some());
        let Some((expected, found)) = expected.zip(found) else {
            continue;
        };
        let is_accepted = |decision: Decision| matches!(decision.verdict, Verdict::Accept { .. });
        assert_eq!(is_accepted(found), is_accepted(expected));
        assert!(found == expected || !is_accepted(found));
        let names = [expected, found].map(|decision| decision.verdict.name());
        assert!(names[0] == names[1] || names == ["disagreement", "ambiguous"]);
        assert!(full.logits().starts_with(early.logits()) && full.set().len() == 3);
        members_run.insert((is_accepted(found), early.set().len()));
    }
    assert!(
        members_run.contains(&(false, 1)) && members_run.contains(&(true, 3)),
        "{members_run:?}"
    );
}

#[test]
fn the_spectrum_is_linked_only_if_it_is_named() {
    let record = *b"SPEC";
    assert_eq!(
        Model::parse_with(V1, &[]).err(),
        Some(ModelError::NotLinked { record })
    );
    assert!(Model::parse_with(V1, &[Operator::SPECTRUM]).is_ok());
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    for length in 0..V1.len() {
        assert_eq!(
            Model::parse(&V1[..length]).err(),
            Some(ModelError::Truncated)
        );
    }
    for bit in 0..8 * V1.len() {
        let mut file = V1.to_vec();
        file[bit / 8] ^= 1 << (bit % 8);
        let error = Model::parse(&file).unwrap_err();
        assert!(
            bit / 8 < 12 || error == ModelError::Damaged,
            "bit {bit}: {error}"
        );
    }
}

#[test]
fn what_a_later_release_wrote_is_named() {
    let mut file = V1.to_vec();
    file[4] = 3;
    assert_eq!(
        Model::parse(&file).err(),
        Some(ModelError::Newer { version: 3 })
    );
    assert_eq!(
        Model::parse(b"time,x,y,z").err(),
        Some(ModelError::NotAModel)
    );

    for tag in [b"SPEC", b"DENS", b"GARD"] {
        let mut file = V1.to_vec();
        file[position(tag)..][..4].copy_from_slice(b"LSTM");
        reseal(&mut file);
        let record = *b"LSTM";
        assert_eq!(
            Model::parse(&file).err(),
            Some(ModelError::Unsupported { record })
        );
    }
}

#[test]
fn a_file_gets_the_lowest_version_that_holds_it_and_keeps_its_strict_limits_and_skippable_records()
{
    let plain = Model::parse(V1).unwrap().policy();
    assert_eq!(plain.strict, StrictLimits::NONE);
    let strict = plain.with_strict(StrictLimits {
        novelty: Score::ZERO,
        epistemic: Score::ZERO,
        aleatoric: Score::from_bits(1),
        aleatoric_of_mean: Score::from_bits(2),
    });
    let notes = [
        (*b"late", b"a later release's".to_vec()),
        (*b"note", b"odd".to_vec()),
    ];
    for (policy, skippable) in [(strict, &[][..]), (plain, &notes), (strict, &notes[1..])] {
        let mut owned = OwnedModel::from_bytes(V1).unwrap();
        owned.policy = policy;
        owned.skippable.extend(skippable.iter().cloned());
        let mut file = owned.to_bytes().unwrap();
        let model = Model::parse(&file).unwrap();
        assert_eq!((model.format_version(), model.policy()), (2, policy));
        let mut again = OwnedModel::of(&model).unwrap();
        assert_eq!(again.skippable, owned.skippable);
        let found = decisions(&file, &mut vec![0; model.scratch_bytes()], &signal(2000)).unwrap();
        let accepts = |decision: &Decision| matches!(decision.verdict, Verdict::Accept { .. });
        assert_eq!(found.iter().any(accepts), policy == plain);

        again.policy = plain;
        again.skippable.clear();
        assert_eq!(again.to_bytes().unwrap(), V1);
        file[4] = 1;
        assert!(matches!(
            Model::parse(&file),
            Err(ModelError::Invalid { .. })
        ));
    }
}

#[test]
fn a_model_without_members_decides_by_its_guard_and_its_health_limits() {
    let mut owned = OwnedModel::from_bytes(V1).unwrap();
    owned.members = OwnedMembers::Graph(OwnedGraph::default());
    let mut file = owned.to_bytes().unwrap();
    let model = Model::parse(&file).unwrap();
    assert_eq!((model.format_version(), model.members()), (2, 0));

    let mut samples = signal(640);
    samples.extend([[7; 3]; 32]);
    let with_members = decisions(V1, &mut [0; 1024], &samples).unwrap();
    let alone = decisions(&file, &mut vec![0x80; model.scratch_bytes()], &samples).unwrap();
    assert_eq!(alone.len(), with_members.len());
    for (alone, with_members) in alone.iter().zip(&with_members) {
        assert_eq!(alone.scores.novelty, with_members.scores.novelty);
        match with_members.verdict.name() {
            name @ ("bad-input" | "unfamiliar") => assert_eq!(alone.verdict.name(), name),
            _ => assert_eq!(alone.verdict, Verdict::Accept { class: 0 }),
        }
    }
    let names = BTreeSet::from_iter(alone.iter().map(|decision| decision.verdict.name()));
    assert_eq!(names, BTreeSet::from(["accept", "bad-input", "unfamiliar"]));

    file[4] = 1;
    let record = *b"MEMB";
    assert_eq!(
        Model::parse(&file).err(),
        Some(ModelError::Invalid { record })
    );
}

#[test]
fn several_kinds_of_features_follow_one_another() {
    let mut owned = OwnedModel::from_bytes(V1).unwrap();
    let levels = OwnedFeatures {
        spec: FeatureSpec::levels(),
        scales: vec![Rescale::new(0, 1.0 / 2048.0); 9],
    };
    owned.features = vec![levels.clone(), owned.features[0].clone(), levels];
    owned.members = OwnedMembers::Graph(OwnedGraph::default());
    let width = owned.feature_count();
    let zeros = vec![vec![0; width]; width];
    let scales = vec![Rescale::new(0, 1.0); width];
    let whitening = OwnedDense::new(&zeros, &scales, OutputRange::new(0_i8, -127_i8, 127_i8));
    owned.guard = OwnedGuard::new(GuardInput::Features, whitening, &zeros[..1], 0.0);
    let file = owned.to_bytes().unwrap();
    assert_eq!(
        OwnedModel::from_bytes(&file).unwrap().to_bytes().unwrap(),
        file
    );

    let model = Model::parse(&file).unwrap();
    let mut scratch = vec![0x80; model.scratch_bytes()];
    let mut classifier = Classifier::new(&model, &mut scratch).unwrap();
    let samples = signal(32);
    samples
        .iter()
        .for_each(|sample| _ = classifier.push(sample).unwrap());
    let by_channel =
        Vec::from_iter((0..3).flat_map(|channel| samples.iter().map(move |x| x[channel])));
    let window = Window {
        samples: &by_channel,
        length: 32,
    };
    let expected = owned
        .features
        .iter()
        .flat_map(|kind| kind.compute(window).unwrap());
    assert_eq!(classifier.features(), Vec::from_iter(expected));
    let record = *b"FEAT";
    assert_eq!(
        Model::parse_with(&file, &[Operator::SPECTRUM]).err(),
        Some(ModelError::NotLinked { record })
    );
}

fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), Just(0), Just(0x7F), Just(0x80), Just(0xFF)]
}

fn sample() -> impl Strategy<Value = i16> {
    prop_oneof![any::<i16>(), Just(i16::MIN), Just(i16::MAX)]
}

proptest! {
    #![proptest_config(common::seeded(20_000))]

    /// Tests run with overflow checks, so this finds those too.
    #[test]
    fn changes_behind_a_valid_checksum_are_refused_or_run(
        changes in prop::collection::vec((16..V1.len(), byte(), 1..5_usize), 1..4),
        values in prop::collection::vec(sample(), 1..9),
    ) {
        let mut file = V1.to_vec();
        for (start, byte, run) in changes {
            file.iter_mut()
                .skip(start)
                .take(run)
                .for_each(|place| *place = byte);
        }
        reseal(&mut file);
        if let Ok(model) = Model::parse(&file) {
            prop_assert_eq!(model.labels().count(), model.classes());
            let mut scratch = vec![0x80; model.scratch_bytes()];
            let mut classifier = Classifier::new(&model, &mut scratch)?;
            let mut values = values.into_iter().cycle();
            for remaining in (0..model.window()).rev() {
                let decision =
                    classifier.push(&Vec::from_iter(values.by_ref().take(model.channels())))?;
                prop_assert_eq!(decision.is_some(), remaining == 0);
                prop_assert!(decision.is_none_or(|d| d.scores.class < model.classes()));
            }
        }
    }
}
