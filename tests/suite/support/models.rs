//! Models of random shapes and extreme values.

use credal_nostd::tooling::{
    self, Axis, DensePart, Draft, FeaturePart, GuardInput, GuardPart, HealthLimits, LayerPart,
    MemberPart, OutputRange, Rescale, Sweep,
};
use credal_nostd::{LogitScale, Policy, Score};
use host_train::nn::Shape;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// Often at an end of `i8`.
pub fn row(length: usize, random: &mut ChaCha8Rng) -> Vec<i8> {
    (0..length)
        .map(|_| random.random_range(-170..170_i16).clamp(-128, 127) as i8)
        .collect()
}

/// The scales and the range of `outputs` outputs of up to ±`limit`.
pub fn scales(outputs: usize, limit: i16, random: &mut ChaCha8Rng) -> (Vec<Rescale>, OutputRange) {
    let mut scale = |_| {
        let bias = [i32::MIN, i32::MAX]
            .get(random.random_range(0..40))
            .copied();
        let factor = f64::from(limit) * random.random_range(-19.0..-12.0_f64).exp2();
        tooling::rescale(bias.unwrap_or(random.random_range(-9000..9000)), factor)
    };
    let scales = (0..outputs).map(&mut scale).collect();
    let range = OutputRange {
        zero_point: random.random_range(-50..50).into(),
        min: (-limit - 1).into(),
        max: limit.into(),
    };
    (scales, range)
}

fn dense(inputs: usize, outputs: usize, limit: i16, random: &mut ChaCha8Rng) -> DensePart {
    let rows = Vec::from_iter((0..outputs).map(|_| row(inputs, random)));
    let (scales, range) = scales(outputs, limit, random);
    DensePart::new(&rows, scales, range)
}

/// With a size, a stride and a padding of its own on each side of each axis.
pub fn sweep(input: Shape, random: &mut ChaCha8Rng) -> Sweep {
    let mut axis = |inputs: usize| {
        let (size, stride) = (random.random_range(1..5), random.random_range(1..4));
        let padding = random.random_range(0..size);
        let most = (inputs + padding).div_ceil(stride);
        Axis {
            inputs,
            outputs: random.random_range(most.div_ceil(2)..=most),
            size,
            stride,
            padding,
        }
    };
    Sweep {
        rows: axis(input.height),
        columns: axis(input.width),
        channels: input.channels,
    }
}

/// A layer of any kind, and its output.
fn layer(input: Shape, random: &mut ChaCha8Rng) -> (LayerPart, Shape) {
    let (sweep, fill, units) = (
        sweep(input, random),
        random.random(),
        random.random_range(1..40),
    );
    let same = Shape::after(&sweep, input.channels);
    match random.random_range(0..5) {
        0 => {
            let filters = dense(sweep.patch_len(), units, 127, random);
            (
                LayerPart::Convolution {
                    sweep,
                    fill,
                    filters,
                },
                Shape::after(&sweep, units),
            )
        }
        1 => {
            let (weights, (scales, range)) = (
                row(sweep.patch_len(), random),
                scales(input.channels, 127, random),
            );
            (
                LayerPart::Depthwise {
                    sweep,
                    fill,
                    weights,
                    scales,
                    range,
                },
                same,
            )
        }
        2 => (LayerPart::MaxPool(sweep), same),
        3 => (LayerPart::AveragePool(sweep), same),
        _ => (
            LayerPart::Dense(dense(input.values(), units, 127, random)),
            Shape::flat(units),
        ),
    }
}

/// The file of a model of eight members on images of `input`.
pub fn random(input: Shape, random: &mut ChaCha8Rng) -> Vec<u8> {
    let (channels, window) = (input.channels, input.height * input.width);
    let classes = random.random_range(2..12);
    let member = |_| {
        let (mut hidden, mut shape) = (Vec::new(), input);
        for _ in 0..random.random_range(0..4) {
            let (layer, output) = layer(shape, random);
            hidden.push(layer);
            shape = output;
        }
        MemberPart {
            hidden,
            last: dense(shape.values(), classes, i16::MAX, random),
            logit_scale: LogitScale::new(3e-4).unwrap(),
        }
    };
    let members = (0..8).map(member).collect();
    let centres = Vec::from_iter((0..5).map(|_| row(7, random)));
    let lenient = HealthLimits {
        min: i16::MIN.into(),
        max: i16::MAX.into(),
        still_range: 0.into(),
        max_held: (window as u16).into(),
        flags: 3.into(),
    };
    let draft = Draft {
        window,
        hop: window,
        rate_hz: None,
        rate_guessed: false,
        image: Some((input.height, input.width)),
        channel_names: (0..channels).map(|channel| format!("c{channel}")).collect(),
        scalings: vec![tooling::scaling(1.0, 0.0); channels],
        health: vec![lenient; channels],
        labels: (0..classes).map(|class| class.to_string()).collect(),
        label_column: String::new(),
        group_column: String::new(),
        features: FeaturePart::Samples,
        feature_scales: vec![tooling::rescale(0, 1.0 / 256.0); channels],
        members,
        guard: GuardPart::new(
            GuardInput::Features,
            dense(input.values(), 7, 127, random),
            &centres,
            1e-4,
        ),
        policy: Policy::zero_one(Score::from_f32(0.5)),
    };
    draft.to_bytes().unwrap()
}
