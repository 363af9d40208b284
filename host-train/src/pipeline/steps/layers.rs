//! Each architecture's usual layers, for an input of any size.

use crate::fit::nn::LayerSpec::{self, AveragePool, Convolution, Depthwise, MaxPool};
use crate::fit::nn::{Kernel, TensorShape};
use crate::pipeline::Arch;

/// Images shrink until their shorter side is at most this.
const LAST_SIDE: usize = 5;
const MOST_FILTERS: usize = 64;
/// A member on many features is narrowed to about this many weights in its first layer, but not
/// below this width. Wider ones were no more accurate on motion.
const FIRST_WEIGHTS: usize = 3072;
const NARROWEST: usize = 24;
const HALVE: LayerSpec = MaxPool(Some(Kernel::new(2, 2)));
const POINTWISE: Kernel = Kernel::new(1, 1);

/// The layers before the dense ones.
pub fn convolutions(arch: Arch, input: TensorShape) -> Vec<LayerSpec> {
    match (arch, input.height) {
        (Arch::Features | Arch::Mlp, _) => Vec::new(),
        // A window may start anywhere in a movement, so its end is a mean over time.
        (Arch::Cnn, 1) | (Arch::Mel, _) => vec![
            Convolution(16, Kernel::padded(7, 2)),
            Convolution(24, Kernel::padded(5, 2)),
            Convolution(32, Kernel::padded(5, 2)),
            AveragePool(None),
        ],
        (Arch::Separable, 1) => vec![
            Convolution(16, Kernel::padded(5, 2)),
            Depthwise(Kernel::padded(7, 2)),
            Convolution(24, POINTWISE),
            Depthwise(Kernel::padded(7, 2)),
            Convolution(32, POINTWISE),
            AveragePool(None),
        ],
        (Arch::Cnn, _) => plain(input.height.min(input.width)),
        (Arch::Separable, _) => separable(input.height.min(input.width)),
    }
}

/// Convolutions and pools in turn, as in LeNet.
fn plain(mut side: usize) -> Vec<LayerSpec> {
    let mut layers = Vec::new();
    let mut filters = 8;
    while side > LAST_SIDE {
        // Large kernels are cheap while the channels are few.
        let kernel = match side >= 12 && filters <= 16 {
            true => Kernel::new(5, 1),
            false => Kernel::padded(3, 1),
        };
        layers.extend([Convolution(filters, kernel), HALVE]);
        side = (side + 2 * kernel.padding + 1 - kernel.size) / 2;
        filters = (2 * filters).min(MOST_FILTERS / 2);
    }
    if layers.is_empty() {
        layers.push(Convolution(filters, Kernel::padded(3, 1)));
    }
    layers
}

/// One convolution and then depthwise and pointwise ones in turn, as in MobileNet.
fn separable(mut side: usize) -> Vec<LayerSpec> {
    let mut filters = 16;
    let mut layers = vec![Convolution(filters, Kernel::padded(3, 2))];
    side = side.div_ceil(2);
    loop {
        filters = (2 * filters).min(MOST_FILTERS);
        layers.extend([
            Depthwise(Kernel::padded(3, 2)),
            Convolution(filters, POINTWISE),
        ]);
        side = side.div_ceil(2);
        if side <= LAST_SIDE {
            layers.extend((side > 2).then_some(AveragePool(Some(Kernel::new(side / 2, side / 2)))));
            return layers;
        }
    }
}

/// The widths of the dense hidden layers.
pub fn widths(arch: Arch, input: TensorShape, classes: usize) -> Vec<usize> {
    let width = (2 * classes).clamp(32, 256);
    match arch {
        Arch::Mlp => vec![width.max(64), width],
        Arch::Features => {
            let affordable = (FIRST_WEIGHTS / input.values() / 4 * 4).max(NARROWEST);
            vec![affordable.max(2 * classes).min(width)]
        }
        _ if input.height > 1 => vec![width.max(48)],
        _ => vec![width],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::nn::Architecture;

    #[test]
    fn the_usual_layers_fit_inputs_of_every_size() {
        let images = (2..=128).flat_map(|side| [(side, side), (side, 128), (128, side), (side, 1)]);
        let streams = (2..200).chain([16_384]).map(|length| (1, length));
        for (height, width) in images.chain(streams) {
            for arch in [Arch::Cnn, Arch::Separable] {
                let input = TensorShape::new(height, width, 3);
                let architecture = Architecture {
                    input,
                    hidden: convolutions(arch, input),
                    classes: 2,
                };
                assert!(architecture.stages().is_ok(), "{architecture:?}");
            }
        }
    }
}
