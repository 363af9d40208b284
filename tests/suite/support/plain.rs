//! Layers of random shapes and extreme values, each with the outputs that its definition gives.

use credal_nostd::tooling::{
    AveragePool, ConvAxis, ConvGeometry, MaxPool, OutputRange, OwnedConvolution, OwnedDense,
    OwnedDepthwise, OwnedLayer, Rescale,
};
use host_train::fit::nn::TensorShape;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug)]
pub enum LayerKind {
    Convolution,
    Depthwise,
    MaxPool,
    AveragePool,
    Dense,
}

impl LayerKind {
    pub const ALL: [Self; 5] = [
        Self::Convolution,
        Self::Depthwise,
        Self::MaxPool,
        Self::AveragePool,
        Self::Dense,
    ];
}

/// Values, and how they lie.
#[derive(Clone, Debug)]
pub struct Image {
    pub shape: TensorShape,
    pub values: Vec<i8>,
}

impl Image {
    pub fn random(shape: TensorShape, random: &mut ChaCha8Rng) -> Self {
        let values = row(shape.values(), random);
        Self { shape, values }
    }
}

/// Random values, which are often at an end of `i8`.
pub fn row(length: usize, random: &mut ChaCha8Rng) -> Vec<i8> {
    (0..length)
        .map(|_| random.random_range(-170..170_i16).clamp(-128, 127) as i8)
        .collect()
}

/// Each output's bias, multiplier and shift, and their range.
pub struct RandomScales(Vec<(i32, i32, i32)>, pub OutputRange);

impl RandomScales {
    /// Random scales for outputs of up to ±`limit`. Most sums then fall within that.
    pub fn random(outputs: usize, limit: i16, random: &mut ChaCha8Rng) -> Self {
        let usual = limit.ilog2() as i32 - 17;
        let scale = |_| {
            let bias = [i32::MIN, i32::MAX].get(random.random_range(0..40));
            let multiplier = [1 << 30, i32::MAX].get(random.random_range(0..10));
            let shift = [-31, -1, 0, 1, 30].get(random.random_range(0..50));
            (
                *bias.unwrap_or(&random.random_range(-9000..9000)),
                *multiplier.unwrap_or(&random.random_range(1 << 30..i32::MAX)),
                *shift.unwrap_or(&random.random_range(usual..usual + 6)),
            )
        };
        let scales = (0..outputs).map(scale).collect();
        let [zero_point, low, high] =
            [-50..50, -60..60, -60..60].map(|range| random.random_range(range));
        let range = OutputRange {
            zero_point: zero_point.into(),
            min: (-limit - 1 + low.max(0)).into(),
            max: (limit - high.max(0)).into(),
        };
        Self(scales, range)
    }

    /// The same scales within what the fast kernels take, and half the time with all of `i8` as their range.
    fn usual(mut self, random: &mut ChaCha8Rng) -> Self {
        for (bias, _, shift) in &mut self.0 {
            *bias = (*bias).clamp(1 - (3 << 29), (3 << 29) - 1);
            *shift = (*shift).min(-1);
        }
        if random.random() {
            self.1 = OutputRange::new(self.1.zero_point.get(), i8::MIN, i8::MAX);
        }
        self
    }

    pub fn parts(&self) -> Vec<Rescale> {
        let part = |&(bias, multiplier, shift): &_| {
            Rescale::new(bias, f64::from(multiplier) * 2_f64.powi(shift - 31))
        };
        self.0.iter().map(part).collect()
    }

    /// Requantises `sum` as docs/reference/model-format.md defines it.
    fn apply(&self, output: usize, sum: i32) -> i8 {
        let ((bias, multiplier, shift), range) = (self.0[output], self.1);
        let shifted = i64::from(sum.saturating_add(bias)) << shift.max(0);
        let saturated = shifted.clamp(i32::MIN.into(), i32::MAX.into());
        let product = (saturated * i64::from(multiplier) + (1 << 30)).div_euclid(1 << 31);
        let value = (product as f64 * 2_f64.powi(shift.min(0))).round() as i64;
        (value + i64::from(range.zero_point.get()))
            .clamp(range.min.get().into(), range.max.get().into()) as i8
    }
}

/// A random geometry, with a padding of its own on each side of each axis. `kernel` is the size and the stride of
/// both axes, unless those are random too.
fn geometry(
    input: TensorShape,
    kernel: Option<[usize; 2]>,
    random: &mut ChaCha8Rng,
) -> ConvGeometry {
    let mut axis = |inputs: usize| {
        let [size, stride] =
            kernel.unwrap_or_else(|| [1..5, 1..4].map(|range| random.random_range(range)));
        let padding = random.random_range(0..size) * random.random_range(0..2);
        let most = (inputs + padding).div_ceil(stride);
        ConvAxis {
            inputs,
            outputs: random.random_range(most.div_ceil(2)..=most),
            size,
            stride,
            padding,
        }
    };
    ConvGeometry {
        rows: axis(input.height),
        columns: axis(input.width),
        channels: input.channels,
    }
}

/// For each position in turn, the values under the kernel, with `None` on padding.
fn patches(
    ConvGeometry {
        rows,
        columns,
        channels,
    }: ConvGeometry,
    input: &[i8],
) -> Vec<Vec<Option<i8>>> {
    let patch = |position: usize| {
        let value = |index: usize| {
            let tap = index / channels;
            let channel = index % channels;
            let y = (position / columns.outputs * rows.stride + tap / columns.size)
                .checked_sub(rows.padding)?;
            let x = (position % columns.outputs * columns.stride + tap % columns.size)
                .checked_sub(columns.padding)?;
            (y < rows.inputs && x < columns.inputs)
                .then(|| input[(y * columns.inputs + x) * channels + channel])
        };
        (0..rows.size * columns.size * channels)
            .map(value)
            .collect()
    };
    (0..rows.outputs * columns.outputs).map(patch).collect()
}

/// A layer of this `kind` that takes `input`, and its output.
pub fn layer(kind: LayerKind, input: &Image, random: &mut ChaCha8Rng) -> (OwnedLayer, Image) {
    let units = random.random_range(1..20);
    let geometry = geometry(input.shape, None, random);
    shaped_layer(kind, input, (geometry, units), false, random)
}

/// A [`layer`] of a shape and with scales that the fast kernels mostly take.
pub fn usual_layer(kind: LayerKind, input: &Image, random: &mut ChaCha8Rng) -> (OwnedLayer, Image) {
    let units = match random.random_bool(0.7) {
        true => 4 * random.random_range(1..5),
        false => random.random_range(1..14),
    };
    let kernel = match kind {
        LayerKind::Depthwise => Some([3, random.random_range(1..3)]),
        LayerKind::MaxPool => Some([random.random_range(1..4), 3]),
        _ => [Some([1, 1]), Some([3, 1]), None][random.random_range(0..3)],
    };
    let geometry = geometry(input.shape, kernel, random);
    shaped_layer(kind, input, (geometry, units), true, random)
}

fn shaped_layer(
    kind: LayerKind,
    input: &Image,
    (geometry, units): (ConvGeometry, usize),
    has_usual_scales: bool,
    random: &mut ChaCha8Rng,
) -> (OwnedLayer, Image) {
    let channels = input.shape.channels;
    let pad_value = random.random();
    let (shape, patches) = match kind {
        LayerKind::Dense => (
            TensorShape::flat(units),
            vec![input.values.iter().copied().map(Some).collect()],
        ),
        LayerKind::Convolution => (
            TensorShape::after(&geometry, units),
            patches(geometry, &input.values),
        ),
        _ => (
            TensorShape::after(&geometry, channels),
            patches(geometry, &input.values),
        ),
    };
    let rows = Vec::from_iter((0..units).map(|_| row(patches[0].len(), random)));
    let mut scales = RandomScales::random(shape.channels, 127, random);
    if has_usual_scales {
        scales = scales.usual(random);
    }

    let output = |patch: &[Option<i8>], index: usize| {
        let products = |row: usize| {
            let product = |(x, &weight): (&Option<i8>, _)| {
                i32::from(x.unwrap_or(pad_value)) * i32::from(weight)
            };
            patch
                .iter()
                .zip(&rows[row])
                .map(product)
                .collect::<Vec<_>>()
                .into_iter()
        };
        let channel = || patch.iter().skip(index).step_by(channels).flatten();
        match kind {
            LayerKind::Dense | LayerKind::Convolution => scales.apply(index, products(index).sum()),
            LayerKind::Depthwise => {
                scales.apply(index, products(0).skip(index).step_by(channels).sum())
            }
            LayerKind::MaxPool => *channel().max().unwrap(),
            LayerKind::AveragePool => (channel().map(|&x| f64::from(x)).sum::<f64>()
                / channel().count() as f64)
                .round() as i8,
        }
    };
    let pixels = patches
        .iter()
        .map(|patch| (0..shape.channels).map(|index| output(patch, index)));
    let values = pixels.flatten().collect();

    let dense = || OwnedDense::new(&rows, &scales.parts(), scales.1);
    let layer = match kind {
        LayerKind::Dense => OwnedLayer::Dense(dense()),
        LayerKind::Convolution => OwnedConvolution {
            geometry,
            pad_value,
            filters: dense(),
        }
        .into(),
        LayerKind::Depthwise => OwnedDepthwise {
            geometry,
            pad_value,
            weights: rows[0].clone(),
            scales: scales.parts(),
            range: scales.1,
        }
        .into(),
        LayerKind::MaxPool => MaxPool(geometry).into(),
        LayerKind::AveragePool => AveragePool(geometry).into(),
    };
    (layer, Image { shape, values })
}
