//! Chooses the kernels. Stable Rust has no `cfg(target_feature)` for Arm's DSP extension, Helium
//! or strict alignment, so this script reads the target and the compiler's flags.

use std::env;

const WITH_DSP: [&str; 2] = ["cortex-m33", "cortex-m35p"];
const WITH_HELIUM: [&str; 3] = ["cortex-m52", "cortex-m55", "cortex-m85"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(arm_dsp, arm_helium, arm_thumb1)");
    let target = env::var("TARGET").unwrap_or_default();
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    for name in kernel_cfgs(&target, &flags) {
        println!("cargo::rustc-cfg={name}");
    }
}

/// The `cfg` names that select the kernels for `target`. With none, the kernels are portable.
///
/// `flags` holds rustc's arguments as cargo passes them, separated by the byte 0x1F.
pub fn kernel_cfgs(target: &str, flags: &str) -> &'static [&'static str] {
    // rustc reads `target_feature` as `target-feature`, and the last setting wins.
    let flags = flags.replace('_', "-");
    let values = |option| {
        let flags = flags.split('\x1f');
        flags.filter_map(move |flag| Some(flag.split_once(option)?.1))
    };
    let cpu = values("target-cpu=").next_back().unwrap_or_default();
    let sign_of = |feature| {
        let settings = values("target-feature=").flat_map(|list| list.split(','));
        let mut signs = settings.filter_map(|setting| setting.strip_suffix(feature));
        signs.rfind(|sign| matches!(*sign, "+" | "-"))
    };
    let may_have_dsp = target.starts_with("thumbv8m.main-") && sign_of("dsp") != Some("-");
    let is_helium_core = may_have_dsp && WITH_HELIUM.contains(&cpu);
    let is_dsp_core = target.starts_with("thumbv7em-") || (may_have_dsp && WITH_DSP.contains(&cpu));

    if target.starts_with("thumbv6m-") || target.starts_with("thumbv8m.base-") {
        &["arm_thumb1"]
    } else if sign_of("strict-align") == Some("+") {
        // The DSP kernels load unaligned words, and the Helium kernels fall back on them.
        &[]
    } else if is_helium_core && sign_of("mve") != Some("-") {
        &["arm_dsp", "arm_helium"]
    } else if is_helium_core || is_dsp_core {
        &["arm_dsp"]
    } else {
        &[]
    }
}
