//! Checks the CPU's operators and candle's against finite differences, and against each other.

use super::{ActivationFunction, average_pool, cpu, ordinary};
use crate::fit::nn::gradient_check::{assert_close, check, noise, random, weighted_sum};
use crate::fit::nn::{Architecture, Kernel, LayerSpec, TensorShape};
use candle_core::{Device, Result, Tensor, Var};
use credal_nostd::tooling::ConvGeometry;
use rand::RngExt;

type Weighted<'a> =
    &'a dyn Fn(&Tensor, &Tensor, &Tensor, &ConvGeometry, ActivationFunction) -> Result<Tensor>;

/// The devices on which the ordinary route is tried.
fn devices() -> Result<Vec<Device>> {
    let cuda = cfg!(feature = "cuda").then(|| Device::new_cuda(0));
    Ok([Device::Cpu].into_iter().chain(cuda.transpose()?).collect())
}

/// Streams and images of odd sizes, with strides that leave remainders, and every kind of padding.
fn geometries() -> Vec<ConvGeometry> {
    let mut random = random();
    let mut draw = |most: usize| random.random_range(1..=most);
    let geometries = (0..60).filter_map(|case| {
        let size = draw(4);
        let kernel = Kernel {
            size,
            stride: draw(3),
            padding: draw(size) - 1,
        };
        let architecture = Architecture {
            input: TensorShape::new(if case % 3 == 0 { 1 } else { draw(9) }, draw(11), draw(9)),
            hidden: vec![LayerSpec::Depthwise(kernel)],
            classes: 1,
        };
        Some(architecture.stages().ok()?[0].geometry)
    });
    let larger_than_a_block = TensorShape::new(13, 12, 1)
        .geometry(Kernel::new(3, 1))
        .unwrap();
    geometries
        .chain([
            TensorShape::flat(83).whole(),
            TensorShape::new(3, 2, 5).whole(),
            larger_than_a_block,
        ])
        .collect()
}

fn input_shape(geometry: &ConvGeometry) -> (usize, usize, usize, usize) {
    (
        3,
        geometry.rows.inputs,
        geometry.columns.inputs,
        geometry.channels,
    )
}

fn variables(tensors: &[Tensor], device: &Device) -> Result<Vec<(String, Var)>> {
    let variable = |(index, tensor): (usize, &Tensor)| {
        Ok((
            format!("argument {index}"),
            Var::from_tensor(&tensor.to_device(device)?)?,
        ))
    };
    tensors.iter().enumerate().map(variable).collect()
}

/// The output, then the gradient of each argument.
fn results(
    arguments: &[Tensor],
    device: &Device,
    operator: impl Fn(&[(String, Var)]) -> Result<Tensor>,
) -> Result<Vec<Tensor>> {
    let variables = variables(arguments, device)?;
    let output = operator(&variables)?;
    let gradients = weighted_sum(&output)?.backward()?;
    let gradients =
        (variables.iter()).map(|(_, variable)| gradients.get(variable).unwrap().clone());
    Ok([output].into_iter().chain(gradients).collect())
}

fn compare(
    arguments: &[Tensor],
    geometry: &ConvGeometry,
    ours: impl Fn(&[(String, Var)]) -> Result<Tensor>,
    ordinary: impl Fn(&[(String, Var)]) -> Result<Tensor>,
) -> Result<()> {
    let ours = results(arguments, &Device::Cpu, ours)?;
    for device in devices()? {
        for (ours, ordinary) in ours.iter().zip(results(arguments, &device, &ordinary)?) {
            assert_close(ours, &ordinary, &format!("{geometry:?} on {device:?}"))?;
        }
    }
    Ok(())
}

fn check_weighted(
    routes: [Weighted<'_>; 2],
    geometry: &ConvGeometry,
    weights: usize,
    outputs: usize,
) -> Result<()> {
    let random = &mut random();
    let arguments = [
        noise(input_shape(geometry), random)?,
        noise(weights, random)?,
        (noise(outputs, random)? + 1.0)?,
    ];
    for activation in [ActivationFunction::Identity, ActivationFunction::Relu] {
        let [ours, ordinary] = routes.map(|route| {
            move |v: &[(String, Var)]| route(&v[0].1, &v[1].1, &v[2].1, geometry, activation)
        });
        compare(&arguments, geometry, ours, ordinary)?;
        let variables = variables(&arguments, &Device::Cpu)?;
        check(&variables, || ours(&variables))?;
    }
    Ok(())
}

#[test]
fn convolution_has_the_right_gradient_by_both_routes() -> Result<()> {
    // These counts give every width of panel, whatever the processor's vectors.
    let filters = [1, 3, 8, 11, 20, 29, 50].into_iter().cycle();
    for (geometry, filters) in geometries().iter().zip(filters) {
        for pool in [
            None,
            TensorShape::after(geometry, filters).geometry(Kernel::padded(3, 2)),
        ] {
            let routes: [Weighted<'_>; 2] = [
                &|x, w, b, geometry, activation| {
                    cpu::convolve(x, w, b, geometry, activation, pool.as_ref())
                },
                &|x, w, b, geometry, activation| {
                    ordinary::convolve(x, w, b, geometry, activation, pool.as_ref())
                },
            ];
            check_weighted(routes, geometry, filters * geometry.patch_len(), filters)?;
        }
    }
    Ok(())
}

#[test]
fn depthwise_convolution_has_the_right_gradient_by_both_routes() -> Result<()> {
    for geometry in &geometries() {
        let routes: [Weighted<'_>; 2] = [&cpu::depthwise, &ordinary::depthwise];
        check_weighted(routes, geometry, geometry.patch_len(), geometry.channels)?;
    }
    Ok(())
}

#[test]
fn pools_have_the_right_gradient_by_both_routes_and_on_ties() -> Result<()> {
    for geometry in &geometries() {
        let input = noise(input_shape(geometry), &mut random())?;
        for input in [input.clone(), input.round()?] {
            let ours = |v: &[(String, Var)]| cpu::max_pool(&v[0].1, geometry);
            compare(&[input], geometry, ours, |v| {
                ordinary::max_pool(&v[0].1, geometry)
            })?;
        }
        let variables = variables(&[input], &Device::Cpu)?;
        check(&variables, || cpu::max_pool(&variables[0].1, geometry))?;
        check(&variables, || average_pool(&variables[0].1, geometry))?;
    }
    Ok(())
}

#[test]
fn padding_takes_no_part_in_a_pool() -> Result<()> {
    let input = Tensor::from_vec(vec![-1_f32, -2.0, -4.0, -9.0], (1, 2, 2, 1), &Device::Cpu)?;
    let geometry = TensorShape::new(2, 2, 1)
        .geometry(Kernel::padded(2, 1))
        .unwrap();
    let values = |tensor: Tensor| tensor.flatten_all()?.to_vec1::<f32>();
    let means = [-1.0, -1.5, -2.0, -2.5, -4.0, -5.5, -4.0, -6.5, -9.0];
    assert_eq!(values(average_pool(&input, &geometry)?)?, means);
    let greatest = [-1.0, -1.0, -2.0, -1.0, -1.0, -2.0, -4.0, -4.0, -9.0];
    assert_eq!(values(cpu::max_pool(&input, &geometry)?)?, greatest);
    Ok(())
}

#[test]
fn both_routes_give_the_same_loss_and_gradient() -> Result<()> {
    let random = &mut random();
    let values = (noise((9, 7), random)? * 20.0)?;
    let targets = Vec::from_iter((0..63).map(|_| random.random_range(0.0..0.3)));
    let of = |route: fn(&Tensor, Vec<f32>) -> Result<Tensor>, device: &Device| {
        let logits = Var::from_tensor(&values.to_device(device)?)?;
        let loss = route(&logits, targets.clone())?;
        let gradient = (&loss * 3.0)?.backward()?.remove(&logits).unwrap();
        Tensor::cat(&[loss.flatten_all()?, gradient.flatten_all()?], 0)?.to_device(&Device::Cpu)
    };
    let ours = of(cpu::cross_entropy, &Device::Cpu)?.to_vec1::<f32>()?;
    for device in devices()? {
        let candles = of(ordinary::cross_entropy, &device)?.to_vec1::<f32>()?;
        for (ours, candles) in ours.iter().zip(candles) {
            assert!(
                (ours - candles).abs() <= 1e-5 * (1.0 + candles.abs()),
                "{ours} {candles}"
            );
        }
    }
    Ok(())
}
