//! The C API: its header, and C programs on the emulated Cortex-M4.

use crate::support::c::{build, check_decisions, demo_samples, emulate, export, ffi};
use crate::support::elf::has;
use crate::support::{DEMO, Run, folder, logs, run};
use credal_nostd::{CredalSet, LogitScale, Policy, Score};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[test]
fn the_header_is_that_of_the_sources() {
    let config = cbindgen::Config::from_file(ffi().join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src(ffi().join("src/lib.rs"));
    let (mut header, path) = (Vec::new(), ffi().join("include/credal.h"));
    builder.generate().unwrap().write(&mut header);
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, &header).unwrap();
    }
    assert!(
        fs::read(path).unwrap() == header,
        "run `UPDATE=1 tests/run header`"
    );
}

#[test]
fn two_models_compile_together_as_c99_and_as_cpp() {
    let folder = folder("c-headers");
    for name in ["first", "second"] {
        export(
            &DEMO.0.join("model.credal"),
            &folder,
            &format!("--name {name}"),
        );
    }
    let both = "#include \"first.c\"\n#include \"second.c\"\n#include \"first.h\"\n\
                const uint64_t scale = CREDAL_LOGIT_SCALE(0.1);\nchar memory[SECOND_CLASSIFIER_BYTES];\n";
    fs::write(folder.join("both.c"), both).unwrap();
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        let strict = [
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Werror",
            "-fsyntax-only",
            "both.c",
            "-I",
        ];
        Run::of(
            Command::new("arm-none-eabi-gcc")
                .current_dir(&folder)
                .args(language)
                .args(strict)
                .arg(ffi().join("include")),
        )
        .succeeds();
    }
    run(&folder, "export model.credal --format c --out . --name a-b").fails(&["--name"]);
}

#[test]
fn the_example_gives_the_rust_verdicts_on_the_demos_test_windows_with_either_float_abi() {
    let folder = folder("c-example");
    export(&DEMO.0.join("model.credal"), &folder, "");
    let rows = run(&DEMO.0, "predict model.credal test").rows();
    fs::write(folder.join("samples.txt"), demo_samples()).unwrap();

    for abi in ["hard", "soft"] {
        let elf = build(&folder, &[format!("-DFLOAT_ABI={abi}")]);
        assert!(has(&elf, "butterflies") && !has(&elf, "depthwise"));
        assert_eq!(rows.len(), 773);
        check_decisions(&emulate(&folder), &rows);
    }
}

/// `api.c` checks the error codes itself, and prints the labels and its decisions on logits.
#[test]
fn every_function_refuses_bad_buffers_and_none_links_a_panic() {
    let folder = folder("c-api");
    let labels = ["\"); x(\\", "??/", "grün 7"];
    fs::write(folder.join("table.csv"), logs::table(&labels, 300, 0.5, 0)).unwrap();
    run(
        &folder,
        "train table.csv --epochs 1 --eu-loss log --coverage 0.8 --out out",
    )
    .succeeds();
    run(
        &folder,
        "export out/model.credal --format tflite --data table.csv --out out",
    )
    .succeeds();
    export(
        &folder.join("out/model-seam.credal"),
        &folder,
        "--name outer",
    );
    export(&folder.join("out/model.credal"), &folder, "");
    let main = Path::new(env!("CARGO_MANIFEST_DIR")).join("c/api.c");
    let elf = build(&folder, &[format!("-DMAIN={}", main.display())]);
    assert!(has(&elf, "depthwise") && !has(&elf, "panic") && !has(&elf, "rust_begin_unwind"));
    let header = fs::read_to_string(ffi().join("include/credal.h")).unwrap();
    let functions = header
        .lines()
        .filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    for name in functions.filter(|name| name.starts_with("credal_")) {
        assert!(has(&elf, name), "api.c does not call {name}");
    }

    let mut set = CredalSet::<3, 2>::new();
    for (logits, scale) in [([40, 0, -7], 0.125), ([3, 9, -20], 0.25)] {
        set.push_i8_logits(&logits, LogitScale::new(scale).unwrap())
            .unwrap();
    }
    let scores = Policy::zero_one(Score::ZERO).scores(&set).unwrap();
    let decision = format!(
        "disagreement {} {} {}",
        scores.class,
        scores.epistemic.to_bits(),
        scores.aleatoric.to_bits()
    );
    let mut expected = Vec::from_iter(BTreeSet::from(labels));
    expected.extend([decision.as_str(); 2]);
    assert_eq!(Vec::from_iter(emulate(&folder).lines()), expected);
}
