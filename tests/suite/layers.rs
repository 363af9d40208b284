//! Models with convolutions and pools: operators that are not linked, and hostile files.

use crate::support::{logs, models};
use credal_nostd::tooling;
use credal_nostd::{Classifier, Model, ModelError, Operator};
use host_train::fit::nn::TensorShape;
use rand::RngExt;

#[test]
fn an_operator_that_is_not_linked_is_named() {
    let file = models::images(TensorShape::new(6, 5, 2), &mut logs::random(1))
        .to_bytes()
        .unwrap();
    assert_eq!(Model::parse(&file).unwrap().image_size(), Some((6, 5)));
    for record in [*b"CONV", *b"DPTH", *b"MAXP", *b"AVGP"] {
        let listed = Operator::ALL.iter().zip(tooling::OPERATORS);
        let others =
            listed.filter_map(|(&operator, info)| (info.tag != record).then_some(operator));
        let others = Vec::from_iter(others);
        assert_eq!(
            Model::parse_with(&file, &others).err(),
            Some(ModelError::NotLinked { record })
        );
    }
}

/// Tests run with overflow checks, so this finds those too.
#[test]
fn changed_sizes_behind_a_valid_checksum_are_refused_or_run() {
    let random = &mut logs::random(2);
    let mut ran = 0;
    let good = models::images(TensorShape::new(4, 3, 2), &mut logs::random(1))
        .to_bytes()
        .unwrap();
    let tags = [b"IMAG", b"CONV", b"DPTH", b"MAXP", b"AVGP"];
    let records = Vec::from_iter(
        (0..good.len()).filter(|&at| tags.iter().any(|tag| good[at..].starts_with(*tag))),
    );
    for _ in 0..5000 {
        let mut file = good.clone();
        let record = records[random.random_range(0..records.len())];
        for _ in 0..random.random_range(1..4) {
            let value = [0, 1, 2, 3, 5, 16_384, u16::MAX][random.random_range(0..7)];
            file[record + 8 + 2 * random.random_range(0..16)..][..2]
                .copy_from_slice(&value.to_le_bytes());
        }
        tooling::reseal(&mut file);
        if let Ok(model) = Model::parse(&file) {
            let mut scratch = vec![0x80; model.scratch_bytes()];
            let mut classifier = Classifier::new(&model, &mut scratch).unwrap();
            let decisions = (0..12).filter_map(|_| classifier.push(&[i16::MIN, 99]).unwrap());
            assert_eq!(decisions.count(), 1);
            ran += 1;
        }
    }
    assert!((100..4000).contains(&ran), "{ran}");
}
