//! Picks the kernels. Stable Rust has no `cfg(target_feature)` for Arm's DSP extension or for
//! Helium, so this reads the target and the compiler's flags.

use std::env;

const WITH_DSP: [&str; 2] = ["cortex-m33", "cortex-m35p"];
const WITH_HELIUM: [&str; 3] = ["cortex-m52", "cortex-m55", "cortex-m85"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(arm_dsp, arm_helium, arm_thumb1)");
    let target = env::var("TARGET").unwrap_or_default();
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let values = |option| {
        let flags = flags.split('\x1f');
        flags.filter_map(move |flag| Some(flag.split_once(option)?.1))
    };
    let cpu = values("target-cpu=").next_back().unwrap_or_default();
    let lacks = |off| values("target-feature=").any(|list| list.split(',').any(|one| one == off));

    let mainline = target.starts_with("thumbv8m.main-") && !lacks("-dsp");
    let helium = mainline && WITH_HELIUM.contains(&cpu);
    let dsp = target.starts_with("thumbv7em-") || helium || (mainline && WITH_DSP.contains(&cpu));
    let thumb1 = target.starts_with("thumbv6m-") || target.starts_with("thumbv8m.base-");
    for (name, chosen) in [
        ("arm_dsp", dsp),
        ("arm_helium", helium && !lacks("-mve")),
        ("arm_thumb1", thumb1),
    ] {
        if chosen {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
