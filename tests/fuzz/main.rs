//! Hands libFuzzer's inputs to the target that `FUZZ` names. `./run` builds and starts it.

#![no_main]

#[path = "../suite/support/archives.rs"]
mod archives;
mod targets;

use std::sync::LazyLock;
use targets::{FuzzTarget, TARGETS};

static TARGET: LazyLock<&FuzzTarget> = LazyLock::new(|| {
    let name = std::env::var("FUZZ").unwrap_or_default();
    let found = TARGETS.iter().find(|target| target.name == name);
    found.expect("FUZZ names a target")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    (TARGET.run)(bytes);
});
