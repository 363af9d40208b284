//! Float layers to int8, by TensorFlow Lite's scheme: a symmetric scale for each row of weights,
//! and a scale and a zero point for each activation.

use super::grid::Grid;
use super::nn::{Architecture, LayerSpec, LayerWeights, Network, SizedLayer};
use super::train::{FeatureRows, Inputs};
use crate::support::seed::{self, Purpose};
use anyhow::{Context, Result, bail};
use candle_core::{DType, Device, Tensor};
use credal_nostd::LogitScale;
use credal_nostd::tooling::{self, DensePart, LayerPart, MemberPart, Rescale};

/// Logits have this many times the room that training needed, since 16 bits are plenty.
pub const LOGIT_HEADROOM: f64 = 4.0;
/// Leaves the accumulator room for the products.
const LARGEST_BIAS: f64 = (1 << 29) as f64;

/// The layer x ↦ `weights` x + `biases`, from one grid to another.
pub fn dense(weights: &[Vec<f64>], biases: &[f64], input: Grid, output: Grid) -> DensePart {
    let (rows, scales) = rows(weights, biases, input, output);
    DensePart::new(&rows, scales, output.range())
}

/// Each row in int8, and its scale, which has the input's zero point folded into its bias.
fn rows(
    weights: &[Vec<f64>],
    biases: &[f64],
    input: Grid,
    output: Grid,
) -> (Vec<Vec<i8>>, Vec<Rescale>) {
    (weights.iter().zip(biases))
        .map(|(row, bias)| {
            let largest = row
                .iter()
                .fold(f64::MIN_POSITIVE.sqrt(), |m, w| m.max(w.abs()));
            let step = (largest / 127.0).max(bias.abs() / input.step / LARGEST_BIAS);
            let row: Vec<i8> = row.iter().map(|w| (w / step).round() as i8).collect();
            let sum: i32 = row.iter().copied().map(i32::from).sum();
            let product_step = input.step * step;
            let bias = (bias / product_step).round() as i32 - i32::from(input.zero_point) * sum;
            (row, tooling::rescale(bias, product_step / output.step))
        })
        .unzip()
}

/// The int8 form of `network`, with each activation's range as `features` bring it about.
pub fn member(network: &Network, features: &FeatureRows<'_>) -> Result<MemberPart> {
    let (stages, mut input, mut hidden) = (network.stages(), features.1, Vec::new());
    for ((stage, weights), reach) in stages.iter().zip(reaches(network, features)?) {
        let output = match weights {
            None => input,
            Some(_) if hidden.len() + 1 < stages.len() => Grid::rectified(reach),
            Some(_) => Grid::symmetric(reach * LOGIT_HEADROOM, i16::MAX),
        };
        hidden.push(layer(stage, weights.as_ref(), input, output)?);
        input = output;
    }
    let Some(LayerPart::Dense(last)) = hidden.pop() else {
        bail!("the last layer is not dense");
    };
    Ok(MemberPart {
        lookup: None,
        hidden,
        last,
        logit_scale: LogitScale::new(input.step as f32).context("training diverged")?,
    })
}

/// A member that is as large as one of `architecture`, with weights of no meaning.
pub fn blank(architecture: &Architecture) -> Result<MemberPart> {
    let random = &mut seed::stream(0, Purpose::Weights, 0);
    let network = Network::random(architecture, random, &Device::Cpu)?;
    let input = [vec![0; architecture.input.values()]];
    member(&network, &FeatureRows(&input, Grid::STANDARDISED))
}

/// A dense layer of zeros.
pub fn blank_dense(inputs: usize, outputs: usize) -> DensePart {
    let (rows, grid) = (vec![vec![0.0; inputs]; outputs], Grid::STANDARDISED);
    dense(&rows, &vec![0.0; outputs], grid, grid)
}

/// The greatest size of each layer's outputs.
fn reaches(network: &Network, features: &FeatureRows<'_>) -> Result<Vec<f64>> {
    let mut reaches = vec![1e-3_f32; network.stages().len()];
    for batch in features.batches(&Vec::from_iter(0..features.0.len())) {
        for (reach, outputs) in reaches
            .iter_mut()
            .zip(network.outputs(&features.batch(batch)?, false)?)
        {
            let outputs = outputs.flatten_all()?.to_vec1::<f32>()?;
            *reach = outputs.iter().fold(*reach, |most, x| most.max(x.abs()));
        }
    }
    Ok(reaches.into_iter().map(f64::from).collect())
}

fn layer(
    stage: &SizedLayer,
    weights: Option<&LayerWeights>,
    input: Grid,
    output: Grid,
) -> Result<LayerPart> {
    let (sweep, fill) = (stage.sweep, input.zero_point as i8);
    let Some(LayerWeights { weight, bias }) = weights else {
        return Ok(match stage.layer {
            LayerSpec::MaxPool(_) => LayerPart::MaxPool(sweep),
            _ => LayerPart::AveragePool(sweep),
        });
    };
    let wide = |tensor: &Tensor| tensor.to_dtype(DType::F64);
    let (weight, biases) = (wide(weight)?, wide(bias)?.to_vec1()?);
    if let LayerSpec::Depthwise(_) = stage.layer {
        let filters = weight.reshape(((), sweep.channels))?.t()?.to_vec2()?;
        let (filters, scales) = rows(&filters, &biases, input, output);
        let taps =
            (0..filters[0].len()).flat_map(|tap| filters.iter().map(move |filter| filter[tap]));
        return Ok(LayerPart::Depthwise {
            sweep,
            fill,
            weights: taps.collect(),
            scales,
            range: output.range(),
        });
    }
    let filters = dense(&weight.flatten_from(1)?.to_vec2()?, &biases, input, output);
    Ok(match stage.layer {
        LayerSpec::Dense(_) => LayerPart::Dense(filters),
        _ => LayerPart::Convolution {
            sweep,
            fill,
            filters,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::nn::TensorShape;
    use crate::fit::nn::gradient_check::random;
    use crate::fit::train;
    use rand::RngExt;

    #[test]
    fn every_kind_of_layer_stays_close_to_its_float_form() -> Result<()> {
        let layers =
            "avg:k2:s1:p1,conv:6:k3:s2:p1,depthwise:k3:p2,max:k3:s2:p1,conv:5:k2:p1,dense:9";
        for input in [
            TensorShape::new(9, 8, 2),
            TensorShape::new(1, 21, 3),
            TensorShape::new(3, 5, 1),
        ] {
            let architecture = Architecture {
                input,
                hidden: layers.split(',').map(str::parse).collect::<Result<_>>()?,
                classes: 3,
            };
            let random = &mut random();
            let network = Network::random(&architecture, random, &Device::Cpu)?;
            // Fresh weights let the biases drown the signal.
            for weights in network
                .stages()
                .iter()
                .filter_map(|(_, weights)| weights.as_ref())
            {
                weights
                    .weight
                    .set(&(weights.weight.as_detached_tensor() * 4.0)?)?;
            }
            let mut row =
                || Vec::from_iter((0..input.values()).map(|_| random.random_range(-127..=127)));
            let rows = Vec::from_iter((0..40).map(|_| row()));
            let features = FeatureRows(&rows, Grid::STANDARDISED);
            let part = member(&network, &features)?;
            let float = train::logits(&network, &features, &Vec::from_iter(0..40), &Device::Cpu)?;
            let (mut error, mut spread) = (0.0, 0.0);
            for (row, logits) in rows.iter().zip(&float) {
                for ((int8, logit), first) in
                    part.logits(row).into_iter().zip(logits).zip(&float[0])
                {
                    error +=
                        (f64::from(int8) * part.logit_scale.to_f64() - f64::from(*logit)).abs();
                    spread += f64::from(logit - first).abs();
                }
            }
            assert!(error < 0.05 * spread, "{error} of {spread}");
        }
        Ok(())
    }

    #[test]
    fn each_row_keeps_its_own_scale() {
        let weights = [vec![0.127, -0.05], vec![63.5, -20.0]]; // steps of 0.001 and 0.5
        let output = Grid::symmetric(327.67, i16::MAX);
        let layer = dense(&weights, &[0.5, -3.0], Grid::rectified(25.5), output);
        // The inputs are 5.0 and 2.0.
        assert_eq!(layer.run(&[-78, -108]), [104, 27450]);
    }

    #[test]
    fn a_row_of_tiny_weights_keeps_its_bias() {
        let grid = Grid::symmetric(12.7, 127);
        let layer = dense(&[vec![1e-20], vec![0.0]], &[7.0, 0.0], grid, grid);
        assert_eq!(layer.run(&[100]), [70, 0]);
    }
}
