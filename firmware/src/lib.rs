//! What the programs for tests and benchmarks need of QEMU's boards.

#![no_std]

pub mod board;
