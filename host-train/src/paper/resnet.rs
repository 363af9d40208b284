//! ResNet-18 (He et al. 2016), with torchvision's names and shapes for its tensors.

use crate::fit::nn::ops::{self, ActivationFunction};
use crate::fit::nn::{Kernel, LayerWeights, Learner, TensorShape, tensor};
use crate::support::seed::Random;
use anyhow::{Context, ensure};
use candle_core::{DType, Device, Error, Result, Tensor, Var};
use credal_nostd::tooling::ConvGeometry;
use std::collections::HashMap;

/// The channels of the four stages.
const WIDTHS: [usize; 4] = [64, 128, 256, 512];
const MOMENTUM: f64 = 0.1;
const EPSILON: f64 = 1e-5;
const NORM_PARTS: [&str; 4] = ["weight", "bias", "running_mean", "running_var"];

/// Looks up the tensor with a given name and shape.
type TensorLookup<'a> = &'a mut dyn FnMut(&str, &[usize]) -> anyhow::Result<Tensor>;

/// ResNet-18 with a new last layer.
#[derive(Debug)]
pub struct ResNet {
    stem: Unit,
    blocks: Vec<Block>,
    head: LayerWeights,
}

#[derive(Debug)]
struct Block {
    first: Unit,
    second: Unit,
    shortcut: Option<Unit>,
}

/// A convolution and its batch normalisation.
#[derive(Debug)]
struct Unit {
    /// The names of the convolution and of the normalisation.
    names: [String; 2],
    kernel: Kernel,
    weight: Var,
    /// The normalisation's variables, in the order of [`NORM_PARTS`].
    norm: [Var; 4],
}

impl ResNet {
    /// Builds the network from `pretrained` tensors, with a random last layer of `classes` logits.
    pub fn new(
        pretrained: &HashMap<String, Tensor>,
        classes: usize,
        random: &mut Random,
        device: &Device,
    ) -> anyhow::Result<Self> {
        let head = LayerWeights::random(&[classes, WIDTHS[3]], classes, random, device)?;
        Self::build(WIDTHS, head, &mut |name, shape| {
            let tensor = pretrained.get(name).with_context(|| {
                format!(
                    "it lacks {name}; the weights must be ResNet-18's, under torchvision's names"
                )
            })?;
            ensure!(
                tensor.dims() == shape,
                "its {name} has the shape {:?}, and ResNet-18's has {shape:?}",
                tensor.dims()
            );
            Ok(tensor.to_dtype(DType::F32)?.to_device(device)?)
        })
    }

    fn build(
        widths: [usize; 4],
        head: LayerWeights,
        source: TensorLookup<'_>,
    ) -> anyhow::Result<Self> {
        let mut unit = |names: [String; 2], [inputs, outputs]: [usize; 2], kernel: Kernel| {
            let shape = [outputs, inputs, kernel.size, kernel.size];
            let weight = Var::from_tensor(&source(&format!("{}.weight", names[0]), &shape)?)?;
            let [a, b, c, d] = NORM_PARTS.map(|part| {
                anyhow::Ok(Var::from_tensor(&source(
                    &format!("{}.{part}", names[1]),
                    &[outputs],
                )?)?)
            });
            anyhow::Ok(Unit {
                names,
                kernel,
                weight,
                norm: [a?, b?, c?, d?],
            })
        };
        let stem = unit(
            ["conv1", "bn1"].map(String::from),
            [3, widths[0]],
            Kernel::padded(7, 2),
        )?;
        let mut blocks = Vec::new();
        let mut inputs = widths[0];
        for index in 0..2 * widths.len() {
            let stage = index / 2;
            let block = index % 2;
            let names =
                |names: [&str; 2]| names.map(|name| format!("layer{}.{block}.{name}", stage + 1));
            let outputs = widths[stage];
            let stride = if stage > 0 && block == 0 { 2 } else { 1 };
            let shortcut = (stride > 1).then(|| {
                unit(
                    names(["downsample.0", "downsample.1"]),
                    [inputs, outputs],
                    Kernel::new(1, stride),
                )
            });
            blocks.push(Block {
                shortcut: shortcut.transpose()?,
                first: unit(
                    names(["conv1", "bn1"]),
                    [inputs, outputs],
                    Kernel::padded(3, stride),
                )?,
                second: unit(
                    names(["conv2", "bn2"]),
                    [outputs, outputs],
                    Kernel::padded(3, 1),
                )?,
            });
            inputs = outputs;
        }
        Ok(Self { stem, blocks, head })
    }
}

impl Learner for ResNet {
    fn logits(&self, inputs: &Tensor, training: bool) -> Result<Tensor> {
        let x = self.stem.forward(inputs, training)?.relu()?;
        let mut x = ops::max_pool(&x, &geometry(&x, Kernel::padded(3, 2))?)?;
        for block in &self.blocks {
            let change = block.first.forward(&x, training)?.relu()?;
            let change = block.second.forward(&change, training)?;
            if let Some(shortcut) = &block.shortcut {
                x = shortcut.forward(&x, training)?;
            }
            x = (x + change)?.relu()?;
        }
        let x = ops::average_pool(&x, &shape(&x)?.whole())?;
        let [weight, bias] = self.head.tensors(training);
        ops::convolve(
            &x,
            &weight,
            &bias,
            &shape(&x)?.whole(),
            ActivationFunction::Identity,
            None,
        )?
        .flatten_from(1)
    }

    fn variables(&self) -> Vec<(String, Var)> {
        let blocks = self.blocks.iter();
        let units = blocks.flat_map(|b| [&b.first, &b.second].into_iter().chain(&b.shortcut));
        let mut variables = vec![
            ("fc.weight".into(), self.head.weight.clone()),
            ("fc.bias".into(), self.head.bias.clone()),
        ];
        for unit in units.chain([&self.stem]) {
            variables.push((format!("{}.weight", unit.names[0]), unit.weight.clone()));
            let names = NORM_PARTS.map(|part| format!("{}.{part}", unit.names[1]));
            variables.extend(names.into_iter().zip(unit.norm.clone()));
        }
        variables
    }
}

impl Unit {
    fn forward(&self, input: &Tensor, training: bool) -> Result<Tensor> {
        let weight = tensor(&self.weight, training).permute((0, 2, 3, 1))?;
        let [gain, bias, ..] = self.norm.each_ref().map(|part| tensor(part, training));
        let geometry = geometry(input, self.kernel)?;
        let sums = ops::convolve(
            input,
            &weight,
            &bias.zeros_like()?,
            &geometry,
            ActivationFunction::Identity,
            None,
        )?;
        let pixels = sums.flatten_to(2)?;
        let (centred, variance) = self.centre(&pixels, training)?;
        let gain = (gain / (variance + EPSILON)?.sqrt()?)?;
        centred
            .broadcast_mul(&gain)?
            .broadcast_add(&bias)?
            .reshape(sums.shape())
    }

    /// Subtracts the mean from `pixels`, and also returns their variance. Both statistics are the
    /// batch's if `training` is set, and otherwise the running ones.
    fn centre(&self, pixels: &Tensor, training: bool) -> Result<(Tensor, Tensor)> {
        let [.., running_mean, running_variance] = &self.norm;
        if !training {
            let centred = pixels.broadcast_sub(&running_mean.as_detached_tensor())?;
            return Ok((centred, running_variance.as_detached_tensor()));
        }
        let mean = pixels.mean(0)?;
        let centred = pixels.broadcast_sub(&mean)?;
        let variance = centred.sqr()?.mean(0)?;
        let count = pixels.dim(0)? as f64;
        let unbiased = (variance.detach() * (count / (count - 1.0).max(1.0)))?;
        for (running, batch) in [(running_mean, mean.detach()), (running_variance, unbiased)] {
            let kept = (running.as_detached_tensor() * (1.0 - MOMENTUM))?;
            running.set(&(kept + (batch * MOMENTUM)?)?)?;
        }
        Ok((centred, variance))
    }
}

fn shape(images: &Tensor) -> Result<TensorShape> {
    let (_, height, width, channels) = images.dims4()?;
    Ok(TensorShape::new(height, width, channels))
}

fn geometry(images: &Tensor, kernel: Kernel) -> Result<ConvGeometry> {
    (shape(images)?.geometry(kernel)).ok_or_else(|| Error::msg("the images are empty"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::nn::gradient_check::{assert_close, check_learner};

    /// Values without a pattern. A vector's are positive, which keeps most units alive.
    fn made_up(name: &str, shape: &[usize]) -> Result<Tensor> {
        let phase: f64 = name.bytes().map(f64::from).sum();
        let values = (0..shape.iter().product())
            .map(|i: usize| (phase + (i * i) as f64 * 0.37).sin() as f32);
        let values = Tensor::from_vec(values.collect(), shape, &Device::Cpu)?;
        if shape.len() > 1 {
            Ok(values)
        } else {
            values.affine(0.3, 1.0)
        }
    }

    fn narrow() -> anyhow::Result<ResNet> {
        let head = LayerWeights {
            weight: Var::from_tensor(&made_up("fc.weight", &[3, 3])?)?,
            bias: Var::from_tensor(&made_up("fc.bias", &[3])?)?,
        };
        ResNet::build([2, 3, 2, 3], head, &mut |name, shape| {
            Ok(made_up(name, shape)?)
        })
    }

    #[test]
    fn every_layers_gradient_matches_finite_differences() -> anyhow::Result<()> {
        Ok(check_learner(&narrow()?, (3, 37, 34, 3))?)
    }

    /// The expected logits are PyTorch 2.13's, for the same weights and calls.
    #[test]
    fn both_modes_and_the_running_statistics_match_pytorch() -> anyhow::Result<()> {
        let network = narrow()?;
        let images = made_up("images", &[3, 37, 34, 3])?;
        let check = |training, expected: [f32; 3]| {
            let logits = network.logits(&images, training)?.get(0)?;
            assert_close(&logits, &Tensor::new(&expected, &Device::Cpu)?, "logits")
        };
        for _ in 0..20 {
            check(true, [-0.48299, 0.95058, 5.47055])?;
        }
        Ok(check(false, [-0.64225, -0.87408, 3.40091])?)
    }
}
