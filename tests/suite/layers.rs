//! The device's convolutions and pools, against their definitions and against hostile files.

use crate::support::{logs, models};
use credal_nostd::tooling::{self, DensePart, LayerPart, OutputRange, Rescale, Sweep};
use credal_nostd::{Classifier, Model, ModelError, Operator};
use host_train::nn::Shape;
use rand::RngExt;

/// For each position in turn, each tap's pixel, or `None` on padding.
fn taps(Sweep { rows, columns, .. }: Sweep) -> Vec<Vec<Option<usize>>> {
    let patch = |position: usize| {
        let tap = |tap: usize| {
            let y = (position / columns.outputs * rows.stride + tap / columns.size)
                .checked_sub(rows.padding)?;
            let x = (position % columns.outputs * columns.stride + tap % columns.size)
                .checked_sub(columns.padding)?;
            (y < rows.inputs && x < columns.inputs).then_some(y * columns.inputs + x)
        };
        (0..rows.size * columns.size).map(tap).collect()
    };
    (0..rows.outputs * columns.outputs).map(patch).collect()
}

fn requantised(sum: i32, scale: &Rescale, range: OutputRange) -> i8 {
    let value = i64::from(scale.apply(sum)) + i64::from(range.zero_point.get());
    value.clamp(range.min.get().into(), range.max.get().into()) as i8
}

#[test]
fn every_layer_follows_its_definition_on_random_shapes() {
    let random = &mut logs::random(0);
    for _ in 0..500 {
        let [height, width, channels, count] = [(); 4].map(|()| random.random_range(1..10));
        let shape = Shape::new(height, width, channels);
        let (sweep, fill) = (models::sweep(shape, random), random.random::<i8>());
        let input = models::row(shape.values(), random);
        let filters = Vec::from_iter((0..count).map(|_| models::row(sweep.patch_len(), random)));
        let (scales, range) = models::scales(count.max(channels), 127, random);

        let mut expected = [const { Vec::new() }; 4];
        for patch in taps(sweep) {
            let dot = |filter: &[i8], channel: usize| -> i32 {
                let values = patch
                    .iter()
                    .map(|pixel| pixel.map_or(fill, |pixel| input[pixel * channels + channel]));
                let weights = filter.iter().skip(channel).step_by(channels);
                values
                    .zip(weights)
                    .map(|(x, &weight)| i32::from(x) * i32::from(weight))
                    .sum()
            };
            for (filter, scale) in filters.iter().zip(&scales) {
                expected[0].push(requantised(
                    (0..channels).map(|c| dot(filter, c)).sum(),
                    scale,
                    range,
                ));
            }
            for channel in 0..channels {
                expected[1].push(requantised(
                    dot(&filters[0], channel),
                    &scales[channel],
                    range,
                ));
                let values = patch
                    .iter()
                    .flatten()
                    .map(|pixel| input[pixel * channels + channel]);
                expected[2].push(values.clone().max().unwrap());
                expected[3].push(
                    (values.clone().map(f64::from).sum::<f64>() / values.count() as f64).round()
                        as i8,
                );
            }
        }
        let layers = [
            LayerPart::Convolution {
                sweep,
                fill,
                filters: DensePart::new(&filters, scales[..count].to_vec(), range),
            },
            LayerPart::Depthwise {
                sweep,
                fill,
                weights: filters[0].clone(),
                scales: scales[..channels].to_vec(),
                range,
            },
            LayerPart::MaxPool(sweep),
            LayerPart::AveragePool(sweep),
        ];
        for (layer, expected) in layers.iter().zip(expected) {
            assert_eq!(layer.run(&input), expected, "{layer:?}");
        }
    }
}

#[test]
fn an_operator_that_is_not_linked_is_named() {
    let file = models::random(Shape::new(6, 5, 2), &mut logs::random(1));
    assert_eq!(Model::parse(&file).unwrap().image_size(), Some((6, 5)));
    for (index, record) in [*b"CONV", *b"DPTH", *b"MAXP", *b"AVGP"]
        .into_iter()
        .enumerate()
    {
        let mut others = Operator::ALL.to_vec();
        others.remove(index);
        assert_eq!(
            Model::parse_with(&file, &others).err(),
            Some(ModelError::NotLinked { record })
        );
    }
}

/// Tests run with overflow checks, so this finds those too.
#[test]
fn changed_sizes_behind_a_valid_checksum_are_refused_or_run() {
    let (random, mut ran) = (&mut logs::random(2), 0);
    let good = models::random(Shape::new(4, 3, 2), &mut logs::random(1));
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
