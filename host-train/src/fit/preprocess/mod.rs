//! Fits the device's front end to the training data: scaling, health limits and feature scales.
//!
//! The features themselves come from `credal-nostd`, so training sees what the device will.

mod health;
mod lookup;
mod outliers;
mod scaling;

use super::quant_params::QuantParams;
use crate::dataset::{Dataset, Windowing};
use crate::support::ui::Ui;
use credal_nostd::Scaling;
use credal_nostd::tooling::{
    self, FeatureSizes, FeatureSpec, GraphRunner, HealthLimits, OwnedFeatures, Rescale, TensorId,
    Window, WindowShape,
};
use rayon::prelude::*;

const UNSUITED: &str = "the plan chooses features that suit the window";

/// All that turns the user's values into the members' input.
#[derive(Clone)]
pub struct FrontEnd {
    pub window: usize,
    pub scalings: Vec<Scaling>,
    /// The steps of imported members' inputs, if they differ.
    pub steps: Vec<f32>,
    pub health: Vec<HealthLimits>,
    pub features: OwnedFeatures,
}

impl FrontEnd {
    /// Fits the front end to `data`, which has at least one window.
    pub fn fit(data: &Dataset, windowing: Windowing, features: FeatureSpec, ui: &Ui) -> Self {
        let (scalings, has_events) = scaling::fit(data, ui);
        Self::scaled(data, windowing, features, scalings, Vec::new(), has_events)
    }

    /// Fits the front end for imported members, whose inputs have these `steps`.
    pub fn of_steps(data: &Dataset, windowing: Windowing, mut steps: Vec<f32>) -> Self {
        steps.sort_by(f32::total_cmp);
        steps.dedup();
        let step = match steps[..] {
            [_] => steps.remove(0),
            _ => steps.iter().map(|step| step.recip()).sum::<f32>().recip(),
        };
        let scalings = vec![Scaling::new(step, 0.0); data.channels.len()];
        Self::scaled(
            data,
            windowing,
            FeatureSpec::samples(),
            scalings,
            steps,
            false,
        )
    }

    fn scaled(
        data: &Dataset,
        windowing: Windowing,
        features: FeatureSpec,
        scalings: Vec<Scaling>,
        steps: Vec<f32>,
        has_events: bool,
    ) -> Self {
        let window = windowing.window;
        let mut front = Self {
            window,
            scalings,
            steps,
            health: Vec::new(),
            features: OwnedFeatures {
                spec: features,
                scales: Vec::new(),
            },
        };
        let windows: Vec<Vec<i16>> = (data.windows(windowing).into_par_iter())
            .map(|index| front.samples(data.values(index, window)))
            .collect();
        front.health = health::fit(&windows, window);

        let unscaled: Vec<i32> = windows
            .par_iter()
            .flat_map_iter(|samples| {
                front
                    .features
                    .spec
                    .unscaled(front.view(samples))
                    .expect(UNSUITED)
            })
            .collect();
        let scales = front.sizes().scales;
        front.features.scales = (0..scales)
            .map(|index| standardise(unscaled.iter().skip(index).step_by(scales), has_events))
            .collect();
        front
    }

    /// Fits the front end for images of bytes, with features that span 0 to 255. Also returns the
    /// parameters under which those features stand for 0 to 1.
    pub fn of_bytes(data: &Dataset, windowing: Windowing, ui: &Ui) -> (Self, QuantParams) {
        let mut front = Self::fit(data, windowing, FeatureSpec::samples(), ui);
        let params = QuantParams {
            zero_point: -127,
            ..QuantParams::symmetric(0.5, 127)
        };
        let white = 255 << tooling::SAMPLE_SHIFT;
        let scale = Rescale::new(-white / 2, (params.scale * f64::from(white)).recip());
        front.features.scales.fill(scale);
        (front, params)
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.sizes().features
    }

    fn sizes(&self) -> FeatureSizes {
        let shape = WindowShape {
            channels: self.scalings.len(),
            length: self.window,
        };
        self.features.spec.sizes(shape).expect(UNSUITED)
    }

    /// The device's features of one window of `values`.
    pub fn features(&self, values: &[f32]) -> Vec<i8> {
        self.features
            .compute(self.view(&self.samples(values)))
            .expect(UNSUITED)
    }

    /// The device's values of a network's `tensor` for one window of `values`.
    pub fn tensor(&self, network: &GraphRunner, tensor: TensorId, values: &[f32]) -> Vec<i8> {
        let samples = self.samples(values);
        let window = self.view(&samples);
        let features = self.features.compute(window).expect(UNSUITED);
        (network.tensor(tensor, &features, Some(window))).expect("the network takes these features")
    }

    /// The samples of `values` as the device holds them: scaled, channel after channel.
    fn samples(&self, values: &[f32]) -> Vec<i16> {
        let mut samples = Vec::with_capacity(values.len());
        for (channel, scaling) in self.scalings.iter().enumerate() {
            let values = values.iter().skip(channel).step_by(self.scalings.len());
            // Augmentation can carry a value past the largest float.
            let sample = |&value| tooling::sample(scaling, &self.steps, value).unwrap_or(i16::MAX);
            samples.extend(values.map(sample));
        }
        samples
    }

    fn view<'a>(&self, samples: &'a [i16]) -> Window<'a> {
        Window {
            samples,
            length: self.window,
        }
    }
}

/// Centres `values` and scales their deviation, leaving outliers out unless the data
/// `has_events`. If the values never vary, any change saturates.
fn standardise<'a>(values: impl Iterator<Item = &'a i32> + Clone, has_events: bool) -> Rescale {
    let values = values.map(|&value| f64::from(value));
    let mut fence = outliers::fence(values.clone().collect());
    if has_events {
        fence = outliers::fence_around_events(&fence, values.clone()).unwrap_or(fence);
    }
    let values = values.filter(|value| fence.contains(value));
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    let factor = (QuantParams::STANDARDISED.scale * deviation.max(0.25)).recip();
    Rescale::new(-mean.round() as i32, factor)
}
