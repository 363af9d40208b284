//! The build script's choice of kernels, as `docs/deploying.md` lists it.

#[expect(dead_code, reason = "only cargo calls the script's `main`")]
#[path = "../build.rs"]
mod build;

const M0: &str = "thumbv6m-none-eabi";
const M4: &str = "thumbv7em-none-eabihf";
const ARMV8M: &str = "thumbv8m.main-none-eabihf";

const PORTABLE: &[&str] = &[];
const THUMB1: &[&str] = &["arm_thumb1"];
const DSP: &[&str] = &["arm_dsp"];
const HELIUM: &[&str] = &["arm_dsp", "arm_helium"];

#[track_caller]
fn check(target: &str, flags: &str, expected: &[&str]) {
    assert_eq!(
        build::kernel_cfgs(target, &flags.replace(' ', "\x1f")),
        expected
    );
}

#[test]
fn the_target_and_the_core_choose_the_kernels() {
    check(M0, "", THUMB1);
    check(M4, "", DSP);
    check(ARMV8M, "", PORTABLE);
    check(ARMV8M, "-Ctarget-cpu=cortex-m33", DSP);
    check(ARMV8M, "-C target-cpu=cortex-m55", HELIUM);
    check(ARMV8M, "-Ctarget-cpu=cortex-m55 -Ctarget-feature=-mve", DSP);
    check(
        ARMV8M,
        "-Ctarget-cpu=cortex-m55 -Ctarget-feature=-dsp",
        PORTABLE,
    );
    check("riscv32imac-unknown-none-elf", "", PORTABLE);
}

#[test]
fn strict_alignment_rules_out_the_kernels_that_load_unaligned_words() {
    check(M4, "-Ctarget-feature=+strict-align", PORTABLE);
    check(M4, "-C target_feature=-fp64,+strict-align", PORTABLE);
    check(
        ARMV8M,
        "-Ctarget-cpu=cortex-m55 -Ctarget-feature=+strict-align",
        PORTABLE,
    );
    check(
        M4,
        "-Ctarget-feature=+strict-align -Ctarget-feature=-strict-align",
        DSP,
    );
    check(M0, "-Ctarget-feature=+strict-align", THUMB1);
}
