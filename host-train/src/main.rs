//! The `host-train` command.

use std::env;
use std::process::ExitCode;

/// Training frees and allocates the same tensors at every step, so the allocator must keep them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    keep_candle_on_one_thread();
    host_train::cli::run()
}

/// The members already train side by side. candle's own pool would spin on the same cores.
#[allow(unsafe_code)]
fn keep_candle_on_one_thread() {
    const THREADS: &str = "CANDLE_NUM_THREADS";
    if env::var_os(THREADS).is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var(THREADS, "1") };
    }
}
