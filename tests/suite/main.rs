//! End-to-end tests. Those in `emulated` fail, rather than skip, without QEMU or the Rust target.

mod bad_input;
mod bounds;
mod calibration;
mod commands;
mod demo;
mod emulated;
mod images;
mod layers;
mod measures;
mod paper;
mod support;
mod training;
