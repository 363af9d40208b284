//! `ADD` of two activations, which closes a skip connection.

use crate::fit::quant_params::QuantParams;
use crate::tflite::lowering::{Lowering, SHAPES};
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::{Add, OwnedLayer, Rescale};

pub fn import(op: &mut Lowering<'_>) -> Result<Vec<OwnedLayer>> {
    let second = op.operand(1).context(SHAPES)?;
    ensure!(
        [op.input.len(), second.len()] == [op.output.len(); 2],
        "both its inputs must have the size of its output; do without broadcasting"
    );
    let inputs = [op.input.quant_params()?, second.quant_params()?];
    // Micro brings both inputs to twice the larger scale, so that their sum cannot overflow.
    let common = 2.0 * inputs[0].scale.max(inputs[1].scale);
    let input_scale = |input: QuantParams| {
        let bias = -i32::from(input.zero_point) << Add::INPUT_SHIFT;
        Rescale::new(bias, input.scale / common)
    };
    let output_step = f64::from(1 << Add::INPUT_SHIFT) * op.output.quant_params()?.scale;
    let layer = Add {
        values: op.output.len(),
        input_scales: inputs.map(input_scale),
        output_scale: Rescale::new(0, common / output_step),
        range: op.range()?,
    };
    Ok(vec![layer.into()])
}
