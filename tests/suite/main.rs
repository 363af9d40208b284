//! End-to-end tests. Without QEMU or a Rust target, those that need it fail rather than skip.

mod application;
mod bad_input;
mod board;
mod bounds;
mod c_api;
mod calibration;
mod commands;
mod costs;
mod demo;
mod emulated;
mod images;
mod import;
mod kernels;
mod layers;
mod link;
mod measures;
mod paper;
mod port;
mod seam;
mod support;
mod training;
