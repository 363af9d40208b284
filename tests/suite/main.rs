//! End-to-end tests. Without QEMU or a Rust target, those that need it fail rather than skip.

mod bad_input;
mod bounds;
mod calibration;
mod commands;
mod costs;
mod demo;
mod emulated;
mod images;
mod kernels;
mod layers;
mod measures;
mod paper;
mod support;
mod training;
