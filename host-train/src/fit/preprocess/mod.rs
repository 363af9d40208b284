//! Fits the device's front end to the training data: scaling, health limits and feature scales.
//!
//! The features themselves come from `credal-nostd`, so training sees what the device will.

mod health;
mod lookup;
mod outliers;
mod scaling;

use super::grid::Grid;
use crate::dataset::{Dataset, Windowing};
use crate::support::ui::Ui;
use credal_nostd::Scaling;
use credal_nostd::tooling::{self, FeaturePart, HealthLimits, MemberPart, Rescale, Window};
use rayon::prelude::*;

/// All that turns the user's values into the members' input.
#[derive(Clone)]
pub struct FrontEnd {
    pub window: usize,
    pub scalings: Vec<Scaling>,
    /// The steps of imported members' inputs, if they differ.
    pub steps: Vec<f32>,
    pub health: Vec<HealthLimits>,
    pub features: FeaturePart,
    pub feature_scales: Vec<Rescale>,
}

impl FrontEnd {
    /// `data` has at least one window.
    pub fn fit(data: &Dataset, windowing: Windowing, features: FeaturePart, ui: &Ui) -> Self {
        let (scalings, has_events) = scaling::fit(data, ui);
        Self::scaled(data, windowing, features, scalings, Vec::new(), has_events)
    }

    /// For imported members, whose inputs have these `steps`.
    pub fn of_steps(data: &Dataset, windowing: Windowing, mut steps: Vec<f32>) -> Self {
        steps.sort_by(f32::total_cmp);
        steps.dedup();
        let step = match steps[..] {
            [_] => steps.remove(0),
            _ => steps.iter().map(|step| step.recip()).sum::<f32>().recip(),
        };
        let scalings = vec![tooling::scaling(step, 0.0); data.channels.len()];
        Self::scaled(
            data,
            windowing,
            FeaturePart::Samples,
            scalings,
            steps,
            false,
        )
    }

    fn scaled(
        data: &Dataset,
        windowing: Windowing,
        features: FeaturePart,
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
            features,
            feature_scales: Vec::new(),
        };
        let windows: Vec<Vec<i16>> = (data.windows(windowing).into_par_iter())
            .map(|place| front.samples(data.values(place, window)))
            .collect();
        front.health = health::fit(&windows, window);

        let unscaled: Vec<i32> = windows
            .par_iter()
            .flat_map_iter(|w| front.features.unscaled(front.view(w)))
            .collect();
        let scales = front.features.scales(data.channels.len(), window);
        front.feature_scales = (0..scales)
            .map(|index| standardise(unscaled.iter().skip(index).step_by(scales), has_events))
            .collect();
        front
    }

    /// For images of bytes: features that span 0 to 255, and the grid on which they span 0 to 1.
    pub fn of_bytes(data: &Dataset, windowing: Windowing, ui: &Ui) -> (Self, Grid) {
        let mut front = Self::fit(data, windowing, FeaturePart::Samples, ui);
        let grid = Grid {
            zero_point: -127,
            ..Grid::symmetric(0.5, 127)
        };
        let white = 255 << tooling::SAMPLE_SHIFT;
        let scale = tooling::rescale(-white / 2, (grid.step * f64::from(white)).recip());
        front.feature_scales.fill(scale);
        (front, grid)
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.features.kind().count(self.scalings.len(), self.window)
    }

    /// The device's features of one window of `values`.
    pub fn features(&self, values: &[f32]) -> Vec<i8> {
        let samples = self.samples(values);
        (self.features).scaled(self.view(&samples), &self.feature_scales)
    }

    /// What `member` takes of them: the features, or its own input if it was imported.
    pub fn input(&self, member: &MemberPart, values: &[f32]) -> Vec<i8> {
        match &member.lookup {
            Some(lookup) => lookup.run(self.view(&self.samples(values))),
            None => self.features(values),
        }
    }

    /// `values` as the device holds them: scaled, channel after channel.
    fn samples(&self, values: &[f32]) -> Vec<i16> {
        let channels = self.scalings.iter().enumerate();
        let samples = channels.flat_map(|(channel, scaling)| {
            let values = values.iter().skip(channel).step_by(self.scalings.len());
            // Augmentation can carry a value past the largest float.
            values.map(|&value| tooling::sample(scaling, &self.steps, value).unwrap_or(i16::MAX))
        });
        samples.collect()
    }

    fn view<'a>(&self, samples: &'a [i16]) -> Window<'a> {
        Window {
            samples,
            length: self.window,
        }
    }
}

/// Centres `values` and scales their deviation, outliers aside, though not those of data that
/// `has_events`. If they never vary, any change saturates.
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
    let factor = (Grid::STANDARDISED.step * deviation.max(0.25)).recip();
    tooling::rescale(-mean.round() as i32, factor)
}
