//! The firmware on QEMU's Cortex-M4.

use crate::support::{DEMO, WAVES, beside_waves_model, logs, models, npy, number, run};
use credal_nostd::{Model, tooling};
use host_train::device::{Board, Firmware};
use host_train::nn::Shape;
use std::fs;
use std::path::Path;

fn firmware() -> Firmware {
    Board::default()
        .check_tools()
        .expect("tests/run installs these");
    Firmware::new(Board::default())
}

#[test]
fn the_demo_model_is_exact_and_within_its_budgets() {
    let report = run(
        &DEMO.0,
        "verify model.credal test --board mps2-an386 --json",
    )
    .json();
    assert_eq!([&report["inputs"], &report["mismatches"]], [773, 0]);
    for (key, budget) in [
        ("instructions", 200_000.0),
        ("flash_bytes", 48_000.0),
        ("ram_bytes", 8_000.0),
    ] {
        assert!(
            (budget / 8.0..=budget).contains(&number(&report[key])),
            "{key} in {report}"
        );
    }
    assert!(number(&report["quantisation"]["au_upper_mean_change"]) < 0.01);
}

/// The offset of the contents of the last record tagged `tag` before `end`.
fn contents(file: &[u8], tag: &[u8; 4], end: usize) -> usize {
    file[..end]
        .windows(4)
        .rposition(|bytes| bytes == tag)
        .unwrap()
        + 8
}

#[test]
fn a_change_on_the_device_alone_fails_and_names_the_stage() {
    let folder = beside_waves_model("drift");
    logs::waves(&folder.join("data"), 1, 9);
    let good = fs::read(folder.join("model.credal")).unwrap();
    let at = |tag| contents(&good, tag, good.len());
    // As docs/model-format.md lays them out: the last member's last layer has 32 inputs and 3 outputs.
    let bias = contents(&good, b"DENS", at(b"GARD")) + 16 + 4 * 32;
    let centre = at(b"FEAT") + 4 + 32 * 4 + 5 * 2;
    for (offset, step, stage) in [
        (at(b"INPT") + 8, 1, "windows"),
        (centre, 50_000, "features"),
        (bias, 500, "logits"),
        (at(b"GARD") + 8, 5000, "scores"),
        (at(b"PLCY") + 8, 1 << 20, "verdict"),
        (at(b"NAME") + 6, 1, "model"),
    ] {
        let mut file = good.clone();
        let field = file[offset..].first_chunk_mut().unwrap();
        *field = (i32::from_le_bytes(*field) + step).to_le_bytes();
        tooling::reseal(&mut file);
        fs::write(folder.join("device.credal"), file).unwrap();
        let verify = run(
            &folder,
            "verify model.credal data --device-model device.credal --json",
        );
        verify.fails(&[
            &format!("mismatch at the stage `{stage}`"),
            "the device holds the model",
        ]);
    }
    fs::write(folder.join("device.credal"), &good[..good.len() - 50]).unwrap();
    run(
        &folder,
        "verify model.credal data --device-model device.credal",
    )
    .fails(&["no valid model", "Damaged"]);
}

#[test]
fn a_built_in_model_is_the_one_that_runs() {
    let folder = beside_waves_model("built-in");
    let build = Firmware {
        built_in: Some(folder.join("model.credal")),
        target_dir: folder.with_file_name("built-in-target"),
        ..firmware()
    };
    fs::copy(
        build.build().unwrap().join("link"),
        WAVES.join("built-in.elf"),
    )
    .unwrap();
    let report = run(
        &WAVES,
        "verify out/model.credal test --firmware built-in.elf --json",
    )
    .json();
    assert_eq!([&report["inputs"], &report["mismatches"]], [54, 0]);

    run(
        &WAVES,
        "train train --window 64 --members 1 --epochs 1 --out second",
    )
    .succeeds();
    run(
        &WAVES,
        "verify second/model.credal test --firmware built-in.elf",
    )
    .fails(&["mismatch"]);
}

/// The host runs the portable kernel, and the device the DSP one.
#[test]
fn the_kernels_agree_on_random_shapes_and_extreme_values() {
    let (folder, random) = (crate::support::folder("kernels"), &mut logs::random(0));
    let tables = [1, 2, 3, 4, 5, 7, 8, 17, 64, 131].map(Shape::flat);
    let images =
        [(1, 23, 3), (9, 1, 2), (7, 10, 1), (11, 8, 5)].map(|(h, w, c)| Shape::new(h, w, c));
    for input in tables.into_iter().chain(images) {
        let file = models::random(input, random);
        assert_eq!(Model::parse(&file).unwrap().members(), 8);
        let values = models::row(50 * input.values(), random);
        let (shape, size) = (
            [50, input.height, input.width, input.channels],
            input.values(),
        );
        let value = |[n, y, x, c]: [usize; 4]| {
            values[n * size + (y * input.width + x) * input.channels + c].into()
        };
        fs::write(folder.join("model.credal"), file).unwrap();
        fs::write(
            folder.join("inputs.npy"),
            npy::bytes(npy::F64, shape, value),
        )
        .unwrap();
        let report = run(&folder, "verify model.credal inputs.npy --json").json();
        assert_eq!([&report["inputs"], &report["mismatches"]], [50, 0]);
    }
}

#[test]
fn the_papers_cnn_and_mlp_are_exact() {
    let folder = crate::support::folder("paper-models");
    crate::support::images::sets(&folder);
    for (network, bytes) in [("cnn", 2.1e6..2.6e6), ("mlp", 1.0e6..1.1e6)] {
        let line = format!(
            "paper arc --quick --runs 1 --network {network} --data-dir . --offline --out {network}"
        );
        run(&folder, &line).succeeds();
        let model = format!("{network}/ensemble/run-0/model.credal");
        let line = format!("verify {model} fashion-mnist/t10k-images-idx3-ubyte --first 10 --json");
        let report = run(&folder, &line).json();
        assert_eq!([&report["inputs"], &report["mismatches"]], [10, 0]);
        assert!(bytes.contains(&(fs::metadata(folder.join(model)).unwrap().len() as f64)));
        assert!(
            number(&report["quantisation"]["au_upper_mean_change"]) < 0.01,
            "{report}"
        );
    }
}

fn log_of(example: &str, folder: &Path, flags: &str) -> String {
    let elf = firmware().example(example).unwrap();
    fs::copy(elf, folder.join(example)).unwrap();
    run(folder, &format!("emulate {example} {flags}"))
        .succeeds()
        .out
}

#[test]
fn an_unaligned_model_gives_the_same_output() {
    let log = log_of("offsets", &DEMO.0, "--model model.credal");
    let lines = Vec::from_iter(log.lines());
    assert!(lines[0].contains("Decision"), "{log}");
    assert_eq!(lines, [lines[0]; 8]);
}

#[test]
fn the_meter_counts_known_loops_and_frames() {
    let log = log_of("count", &crate::support::folder("count"), "");
    let numbers = Vec::from_iter(
        log.split_whitespace()
            .filter_map(|word| word.parse::<u64>().ok()),
    );
    let [
        0,
        empty,
        1,
        one,
        1000,
        thousand,
        10_000_000,
        long,
        1000,
        stack,
    ] = numbers[..]
    else {
        panic!("{log}");
    };
    assert!(empty < 8);
    assert_eq!([one - empty, thousand - empty], [2, 2000]);
    // Each of SysTick's three wraps runs its handler.
    assert!((20_000_000..20_000_040).contains(&(long - empty)), "{log}");
    assert!((1000..1064).contains(&stack), "{log}");
}

/// Built for the Cortex-M0, where any floating point would be a call.
#[test]
fn inference_links_no_panic_and_no_floating_point() {
    let build = Firmware {
        target: "thumbv6m-none-eabi",
        ..firmware()
    };
    let programs = build.build().unwrap();
    for (programs, banned) in [
        (&firmware().build().unwrap(), &["panic"][..]),
        (&programs, &["panic", "__aeabi_d", "__aeabi_f", "sf3"]),
    ] {
        fs::copy(programs.join("minimal"), DEMO.0.join("minimal")).unwrap();
        run(&DEMO.0, "emulate minimal --model model.credal").succeeds();
        for (program, has_pools) in [("minimal", false), ("minimal-convolutional", true)] {
            let elf = fs::read(programs.join(program)).unwrap();
            let has = |name: &str| {
                elf.windows(name.len())
                    .any(|bytes| bytes == name.as_bytes())
            };
            assert!(has("Pipeline"), "{program} has lost its symbols");
            assert_eq!(has("check_pool"), has_pools, "{program}");
            banned
                .iter()
                .for_each(|name| assert!(!has(name), "{program} links {name}"));
        }
    }
    // That build also has the portable kernel.
    fs::copy(programs.join("link"), DEMO.0.join("link-m0")).unwrap();
    run(&DEMO.0, "verify model.credal test --firmware link-m0").succeeds();
}
