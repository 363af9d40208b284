//! The defaults that bend to the data.

use super::layers;
use crate::dataset::{Dataset, Form, Grouped, Windowing};
use crate::fit::nn::{Architecture, LayerSpec, TensorShape};
use crate::fit::preprocess::FrontEnd;
use crate::fit::source::ExampleSource;
use crate::pipeline::{Arch, Settings};
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::{FeatureSpec, LONGEST_MEL_FRAME, WindowShape, limits};
use std::collections::BTreeMap;

/// The default window lasts about this long, within these lengths.
const WINDOW_SECONDS: f32 = 2.5;
const WINDOW_SAMPLES: std::ops::RangeInclusive<usize> = 16..=256;
/// Shorter windows have no spectrum to speak of.
const SHORTEST_SPECTRAL: usize = 16;
/// Correlations grow with the square of the channels, and would swamp the other features.
const MOST_CORRELATED: usize = 9;

/// Windows this long get bands finer than octaves, as long as the features stay this few. They
/// come from fast sensors, such as those for vibration, whose classes lie close in frequency.
const FINE_WINDOW: usize = 256;
const FINE_FEATURES: usize = 96;

/// Frames of sound last about this long, and their starts are five eighths of it apart.
const FRAME_SECONDS: f64 = 0.032;
const SHORTEST_FRAME: usize = 128;
const MEL_BANDS: usize = 32;
/// Mel bands are about as fine as this many bands in an octave.
const MEL_PER_OCTAVE: usize = 4;

impl Settings {
    /// The window that a model of `data` will have.
    pub fn window_for(&self, data: &Dataset) -> usize {
        (self.window.or(data.form.item_length())).unwrap_or_else(|| default_window(data))
    }
}

/// The classes of a model, and how its inputs are cut and turned into features.
#[derive(Clone)]
pub struct Plan {
    pub labels: Vec<String>,
    pub windowing: Windowing,
    pub features: FeatureSpec,
    pub bands_per_octave: usize,
    pub augment: bool,
}

impl Plan {
    /// The plan for finished members, which take the samples as they are.
    pub fn of_samples(labels: Vec<String>, windowing: Windowing) -> Self {
        Self {
            labels,
            windowing,
            features: FeatureSpec::samples(),
            bands_per_octave: 1,
            augment: false,
        }
    }

    /// Chooses the plan for `data`, and the members' architecture.
    pub fn new(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<(Self, Architecture)> {
        match data.form {
            Form::Stream | Form::Windows(_) => {}
            Form::Table => ensure!(
                settings.hop.is_none(),
                "--hop needs a stream, but these rows are a table; pass --window too"
            ),
            Form::Images { .. } => ensure!(
                settings.window.is_none() && settings.hop.is_none(),
                "each image is one whole input, so --window and --hop do not apply"
            ),
        }
        let window = settings.window_for(data);
        if data.form == Form::Stream
            && !data.is_sound
            && settings.window.is_none()
            && window < usual_window(data)
        {
            ui.warn(format_args!(
                "the window is cut from {} to {window} samples to fit the recordings; record \
                 longer ones, or if harmless gaps in time cut them short, --ignore the time column \
                 and pass --window",
                usual_window(data)
            ));
        }
        if data.is_sound && settings.window.is_none() && window == limits::WINDOW {
            ui.warn(format_args!("a window holds at most {window} samples, which is under a second here; resample the sound to 16 kHz"));
        }
        let hop = match data.form {
            Form::Images { .. } => window,
            _ => settings.hop.unwrap_or(window.div_ceil(2)),
        };
        let labels = data.labels();
        let classes = labels.len();
        let channels = data.channels.len();
        let count = |features: &FeatureSpec| {
            let sizes = features.sizes(WindowShape {
                channels,
                length: window,
            });
            sizes.map_or(usize::MAX, |sizes| sizes.features)
        };
        let arch = arch(data, window, settings)?;
        let spectral = |bands| FeatureSpec::spectral(window, bands, channels <= MOST_CORRELATED);
        let affordable =
            |&bands: &usize| window >= FINE_WINDOW && count(&spectral(bands)) <= FINE_FEATURES;
        let bands_per_octave = settings
            .bands_per_octave
            .or((arch == Arch::Mel).then_some(MEL_PER_OCTAVE))
            .or([4, 2].into_iter().find(affordable))
            .unwrap_or(1);
        let features = match arch {
            Arch::Mlp | Arch::Cnn | Arch::Separable => FeatureSpec::samples(),
            Arch::Mel => mel(data, window)?,
            Arch::Features if window < SHORTEST_SPECTRAL => FeatureSpec::levels(),
            Arch::Features => spectral(bands_per_octave),
        };

        let inputs = count(&features);
        for (count, limit, what) in [
            (channels, limits::CHANNELS, "channels"),
            (
                window,
                limits::WINDOW,
                "samples or pixels in an input; make the inputs smaller",
            ),
            (
                classes,
                limits::CLASSES,
                "classes; is --label the right column?",
            ),
            (
                channels * window,
                limits::WINDOW_VALUES,
                "values in a window; shorten --window",
            ),
            (
                inputs,
                if !matches!(arch, Arch::Features | Arch::Mlp) {
                    limits::ACTIVATIONS
                } else {
                    limits::WIDTH
                },
                "inputs; shorten --window or use another --arch",
            ),
        ] {
            ensure!(
                count <= limit,
                "a model takes up to {limit}, but there are {count} {what}"
            );
        }
        let input = match (data.form, arch) {
            (_, Arch::Mel) => {
                TensorShape::new(1, inputs / (channels * MEL_BANDS), channels * MEL_BANDS)
            }
            (_, Arch::Features | Arch::Mlp) => TensorShape::flat(inputs),
            (Form::Images { height, width }, _) => TensorShape::new(height, width, channels),
            _ => TensorShape::new(1, window, channels),
        };
        let mut hidden =
            (settings.layers.clone()).unwrap_or_else(|| layers::convolutions(arch, input));
        let widths =
            (settings.hidden.clone()).unwrap_or_else(|| layers::widths(arch, input, classes));
        hidden.extend(widths.into_iter().map(LayerSpec::Dense));
        let architecture = Architecture {
            input,
            hidden,
            classes,
        };
        architecture.stages()?;
        let plan = Self {
            labels,
            windowing: Windowing { window, hop },
            features,
            bands_per_octave,
            augment: settings.augment && window >= SHORTEST_SPECTRAL && !data.form.is_image(),
        };
        Ok((plan, architecture))
    }

    /// Fits the front end to the `training` groups.
    pub fn front_end(&self, training: &Grouped, ui: &Ui) -> FrontEnd {
        FrontEnd::fit(&training.data, self.windowing, self.features.clone(), ui)
    }

    /// The source of examples that go through `front`.
    pub fn source<'a>(&'a self, front: &'a FrontEnd, seed: u64) -> ExampleSource<'a> {
        ExampleSource {
            front,
            labels: &self.labels,
            windowing: self.windowing,
            bands_per_octave: self.bands_per_octave,
            augment: self.augment,
            seed,
        }
    }
}

/// The architecture that was asked for, if it suits the data, or else the usual one.
fn arch(data: &Dataset, window: usize, settings: &Settings) -> Result<Arch> {
    let arch = settings.arch.unwrap_or(match window {
        _ if data.is_sound => Arch::Mel,
        _ if settings.layers.is_some() || data.form.is_image() => Arch::Cnn,
        1 => Arch::Mlp,
        _ => Arch::Features,
    });
    ensure!(
        settings.layers.is_none() || !matches!(arch, Arch::Features | Arch::Mlp),
        "--layers needs --arch cnn; --hidden sets the dense layers"
    );
    ensure!(
        window > 1 || arch == Arch::Mlp,
        "every --arch but mlp needs windows or images of more than one sample; if each row holds a \
         whole window, save the rows as an array of shape (n, samples, channels), and if each holds \
         one sample, pass --window"
    );
    ensure!(
        !matches!(arch, Arch::Features | Arch::Mel) || !data.form.is_image(),
        "--arch features and mel are for signals; images take cnn, separable or mlp"
    );
    Ok(arch)
}

fn mel(data: &Dataset, window: usize) -> Result<FeatureSpec> {
    let hertz = data
        .rate
        .context("--arch mel needs a sample rate, from WAV files, a time column with its --time-unit, or --rate")?
        .hertz
        .into();
    ensure!(
        window >= SHORTEST_FRAME,
        "--arch mel needs a window of at least {SHORTEST_FRAME} samples, not {window}"
    );
    let frame = f64::exp2(f64::log2(FRAME_SECONDS * hertz).round()) as usize;
    let frame = frame.clamp(SHORTEST_FRAME, LONGEST_MEL_FRAME.min(1 << window.ilog2()));
    Ok(FeatureSpec::mel(
        window,
        [frame, frame * 5 / 8, MEL_BANDS],
        hertz,
    ))
}

/// The usual window: a second of sound, and otherwise a power of two near [`WINDOW_SECONDS`].
fn usual_window(data: &Dataset) -> usize {
    if let Some(rate) = data.rate.filter(|_| data.is_sound) {
        return (rate.hertz as usize).clamp(SHORTEST_FRAME, limits::WINDOW);
    }
    let samples = data
        .likely_rate()
        .map_or(128.0, |rate| rate.hertz * WINDOW_SECONDS);
    (samples.log2().round().exp2() as usize).clamp(*WINDOW_SAMPLES.start(), *WINDOW_SAMPLES.end())
}

/// The usual window, cut so that nine tenths of each class's samples lie in recordings that hold
/// one. A very rare class, which may be a mistyped label, has no say.
fn default_window(data: &Dataset) -> usize {
    let mut lengths = BTreeMap::<_, Vec<usize>>::new();
    for recording in &data.recordings {
        lengths
            .entry(&recording.label)
            .or_default()
            .push(data.length(recording));
    }
    let rare = lengths.values().flatten().sum::<usize>() / lengths.len().max(1) / 20;
    let caps = lengths.into_values().filter_map(|mut lengths| {
        lengths.sort_unstable();
        let total = lengths.iter().sum::<usize>();
        let mut shorter = 0;
        lengths.into_iter().find(|length| {
            shorter += length;
            total > rare && shorter * 10 > total
        })
    });
    caps.fold(usual_window(data), usize::min)
}
