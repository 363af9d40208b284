//! Models of random shapes and extreme values.

use super::plain::{self, Image, Kind, Scales};
use credal_nostd::tooling::{
    self, DensePart, Draft, FeaturePart, GuardInput, GuardPart, HealthLimits, MemberPart,
};
use credal_nostd::{LogitScale, Policy, Score};
use host_train::fit::nn::TensorShape;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

fn dense(rows: &[Vec<i8>], limit: i16, random: &mut ChaCha8Rng) -> DensePart {
    let scales = Scales::random(rows.len(), limit, random);
    DensePart::new(rows, scales.parts(), scales.1)
}

fn matrix(rows: usize, columns: usize, random: &mut ChaCha8Rng) -> Vec<Vec<i8>> {
    (0..rows).map(|_| plain::row(columns, random)).collect()
}

/// Eight members and a guard on features that lie as `input`, for windows of `window` samples.
fn draft(input: TensorShape, window: usize, channels: usize, random: &mut ChaCha8Rng) -> Draft {
    let (classes, width) = (random.random_range(2..12), input.values());
    let member = |_| {
        let (mut hidden, mut image) = (Vec::new(), Image::random(input, random));
        for _ in 0..random.random_range(0..4) {
            let (layer, output) =
                plain::layer(Kind::ALL[random.random_range(0..5)], &image, random);
            hidden.push(layer);
            image = output;
        }
        MemberPart {
            lookup: None,
            hidden,
            last: dense(
                &matrix(classes, image.values.len(), random),
                i16::MAX,
                random,
            ),
            logit_scale: LogitScale::new(3e-4).unwrap(),
        }
    };
    let members = (0..8).map(member).collect();
    let mut whitening = matrix(width, width, random);
    (whitening.iter_mut().zip(1..)).for_each(|(row, kept)| row[kept..].fill(0));
    let whitening = dense(&whitening, 127, random);
    let health = HealthLimits {
        min: i16::MIN.into(),
        max: i16::MAX.into(),
        still_range: 3.into(),
        max_held: (window as u16 / 2).into(),
        flags: HealthLimits::MAY_REST.into(),
    };
    Draft {
        window,
        hop: window,
        rate_hz: None,
        rate_guessed: false,
        image: None,
        channel_names: (0..channels).map(|channel| format!("c{channel}")).collect(),
        scalings: vec![tooling::scaling(1.0, 0.0); channels],
        steps: Vec::new(),
        health: vec![health; channels],
        labels: (0..classes).map(|class| class.to_string()).collect(),
        label_column: String::new(),
        group_column: String::new(),
        features: FeaturePart::Samples,
        feature_scales: vec![tooling::rescale(0, 1.0 / 256.0); channels],
        members,
        guard: GuardPart::new(
            GuardInput::Features,
            whitening,
            &matrix(5, width, random),
            1e-4,
        ),
        policy: Policy::zero_one(Score::from_f32(0.5)),
        notes: String::new(),
    }
}

/// The file of a model of images of `input`.
pub fn random(input: TensorShape, random: &mut ChaCha8Rng) -> Vec<u8> {
    let draft = Draft {
        image: Some((input.height, input.width)),
        ..draft(input, input.height * input.width, input.channels, random)
    };
    draft.to_bytes().unwrap()
}

/// The file of a model of a stream.
pub fn stream(
    features: FeaturePart,
    [window, hop, channels]: [usize; 3],
    random: &mut ChaCha8Rng,
) -> Vec<u8> {
    let count = features.kind().count(channels, window);
    // Some show a feature's whole range, and others a part of it more finely.
    let scale = |_| tooling::rescale(0, random.random_range(-22.0..-14.0_f64).exp2());
    let feature_scales = (0..features.scales(channels, window)).map(scale).collect();
    let draft = Draft {
        hop,
        features,
        feature_scales,
        ..draft(TensorShape::flat(count), window, channels, random)
    };
    draft.to_bytes().unwrap()
}
