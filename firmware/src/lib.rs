//! Support for QEMU's boards, shared by the programs for tests and benchmarks.

#![no_std]

pub mod board;
