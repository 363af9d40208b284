//! Counts the `microflow` crate's dense layer on the benchmark's shapes.
//!
//! `responses.bin` gets a `u64` for each. The weights lie in flash, as its `model` macro has them.

#![no_std]
#![no_main]

use core::hint::black_box;
use credal_app::Meter;
use defmt_semihosting as _;
use embedded_io::Write;
use firmware::board::{self, Clock, FilePort, entry};
use microflow::activation::FusedActivation;
use microflow::ops::{FullyConnectedOptions, fully_connected};
use microflow::tensor::Tensor2D;
use nalgebra::{ArrayStorage, SMatrix};
use zerocopy::IntoBytes;

#[entry]
fn main() -> ! {
    board::exit(run().is_some())
}

fn run() -> Option<()> {
    let clock = &mut Clock::take()?;
    let counts = [
        count::<784, 64>(clock),
        count::<256, 48>(clock),
        count::<81, 32>(clock),
        count::<32, 7>(clock),
    ];
    FilePort::open().write_all(counts.as_bytes()).ok()
}

#[inline(never)]
fn count<const INPUTS: usize, const OUTPUTS: usize>(clock: &mut Clock) -> u64 {
    let weights: &Tensor2D<i8, INPUTS, OUTPUTS, 1> = black_box(
        &const {
            let columns = ArrayStorage([[-37; INPUTS]; OUTPUTS]);
            Tensor2D::new(SMatrix::from_array_storage(columns), [0.01], [0])
        },
    );
    let input = SMatrix::<i8, 1, INPUTS>::repeat(21);
    let constants = (SMatrix::repeat(0.3), 1e-4, SMatrix::repeat(-999), 0);
    clock.count(&mut || {
        let input = Tensor2D::new(*black_box(&input), [0.02], [-3]);
        let options = FullyConnectedOptions {
            fused_activation: FusedActivation::Relu,
        };
        let constants = *black_box(&constants);
        black_box(fully_connected(
            input,
            weights,
            [0.05],
            [-5],
            options,
            constants,
        ));
    })
}
