//! The firmware on QEMU's boards.

use crate::support::elf::{has, symbols};
use crate::support::{DEMO, WAVES, beside_waves_model, logs, number, run};
use credal_nostd::tooling;
use host_train::device::{Board, Firmware};
use object::{Object, ObjectSection};
use std::fs;
use std::path::Path;

#[test]
fn the_demo_model_is_exact_on_every_core() {
    for board in Board::ALL.map(Board::machine) {
        let line = format!("verify model.credal test --board {board} --no-flash-size --json");
        let report = run(&DEMO.0, &line).json();
        assert_eq!([&report["inputs"], &report["mismatches"]], [773, 0]);
        assert_eq!(report["board"], board);
        assert!(number(&report["quantisation"]["au_upper_mean_change"]) < 0.01);
    }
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
    // As docs/reference/model-format.md lays them out: the last member's last layer has 32
    // inputs and 3 outputs.
    let bias = contents(&good, b"DENS", at(b"GARD")) + 16 + 4 * 32;
    let centre = at(b"SPEC") + 4 + 32 * 4 + 5 * 2;
    let au_limit = i32::from_le_bytes(*good[at(b"PLCY") + 8..].first_chunk().unwrap());
    for (offset, step, stage) in [
        (at(b"INPT") + 8, 1, "windows"),
        (centre, 50_000, "features"),
        (bias, 500, "logits"),
        (at(b"GARD") + 8, 5000, "scores"),
        (at(b"PLCY") + 8, -au_limit, "verdict"),
        (at(b"NAME") + 6, 1, "model"),
    ] {
        let mut file = good.clone();
        let field = file[offset..].first_chunk_mut().unwrap();
        *field = (i32::from_le_bytes(*field) + step).to_le_bytes();
        tooling::reseal(&mut file);
        fs::write(folder.join("device.credal"), file).unwrap();
        let verify = run(
            &folder,
            "verify model.credal data --device-model device.credal --no-flash-size --json",
        );
        verify.fails(&[
            &format!("mismatch at the stage `{stage}`"),
            "the device holds the model",
        ]);
    }
    fs::write(folder.join("device.credal"), &good[..good.len() - 50]).unwrap();
    run(
        &folder,
        "verify model.credal data --device-model device.credal --no-flash-size",
    )
    .fails(&["no valid model", "Damaged"]);
}

#[test]
fn a_built_in_model_is_the_one_that_runs() {
    let folder = beside_waves_model("built-in");
    let build = Firmware {
        built_in: Some(folder.join("model.credal")),
        ..Firmware::new(Board::default())
    };
    fs::copy(build.link().unwrap(), WAVES.join("built-in.elf")).unwrap();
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
    let line = "verify out/model.credal test --firmware built-in.elf --board microbit";
    run(&WAVES, line).fails(&["built for mps2-an386, not microbit"]);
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
        let line = format!(
            "verify {model} fashion-mnist/t10k-images-idx3-ubyte --first 10 --no-flash-size --json"
        );
        let report = run(&folder, &line).json();
        assert_eq!([&report["inputs"], &report["mismatches"]], [10, 0]);
        assert!(bytes.contains(&(fs::metadata(folder.join(model)).unwrap().len() as f64)));
        assert!(
            number(&report["quantisation"]["au_upper_mean_change"]) < 0.01,
            "{report}"
        );
    }
}

fn log_of(board: Board, example: &str, folder: &Path, flags: &str) -> String {
    let elf = Firmware::new(board).example(example).unwrap();
    fs::copy(elf, folder.join(example)).unwrap();
    let line = format!("emulate {example} --board {} {flags}", board.machine());
    run(folder, &line).succeeds().out
}

#[test]
fn an_unaligned_model_gives_the_same_output() {
    let folder = crate::support::folder("offsets");
    let model = include_bytes!("../../credal-nostd/tests/data/v1.credal");
    fs::write(folder.join("model.credal"), model).unwrap();
    let logs = Board::ALL.map(|board| log_of(board, "offsets", &folder, "--model model.credal"));
    let lines = Vec::from_iter(logs.iter().flat_map(|log| log.lines()));
    assert!(lines[0].contains("Decision"), "{logs:?}");
    assert_eq!(lines, [lines[0]; 32]);
}

#[test]
fn the_meter_counts_known_loops_and_frames() {
    for board in Board::ALL {
        let log = log_of(board, "count", &crate::support::folder("count"), "");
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
        assert!(empty < 8, "{board:?}: {log}");
        assert_eq!([one - empty, thousand - empty], [2, 2000], "{board:?}");
        // Each of SysTick's wraps runs its handler.
        assert!(
            (20_000_000..20_000_060).contains(&(long - empty)),
            "{board:?}: {log}"
        );
        assert!((1000..1064).contains(&stack), "{board:?}: {log}");
    }
}

/// The software floating-point routines in `elf`. Only names that start with two underscores count,
/// since the others end in hashes, which may spell anything.
fn float_routines(elf: &[u8]) -> Vec<String> {
    let parts = ["aeabi_d", "aeabi_f", "sf3", "df3", "sisf", "sfsi"];
    let mut names = symbols(elf);
    names.retain(|name| name.starts_with("__") && parts.iter().any(|part| name.contains(part)));
    names
}

#[test]
fn floating_point_shows_among_the_symbols_of_a_core_without_an_fpu() {
    for board in [Board::Microbit, Board::Virt] {
        let measures = example(board, "measures");
        assert!(!float_routines(&measures).is_empty(), "{board:?}");
    }
}

fn panic_routines(elf: &[u8]) -> Vec<String> {
    let mut names = symbols(elf);
    names.retain(|name| name.contains("panic") || name.contains("rust_begin_unwind"));
    names
}

fn example(board: Board, name: &str) -> Vec<u8> {
    fs::read(Firmware::new(board).example(name).unwrap()).unwrap()
}

#[test]
fn a_possible_panic_shows_among_the_symbols() {
    for board in Board::ALL {
        let routines = panic_routines(&example(board, "unchecked"));
        assert!(!routines.is_empty(), "{board:?}");
    }
}

#[test]
fn no_measure_links_a_panic() {
    for board in Board::ALL {
        let elf = example(board, "every_measure");
        // The compiler has kept the calls.
        for name in ["hull", "hartley"] {
            assert!(has(&elf, name), "{board:?}: {name}");
        }
        assert_eq!(panic_routines(&elf), [""; 0], "{board:?}");
    }
}

/// postcard and cobs index their buffers, so the link is not free of panic routines. Their files
/// also show that the search works.
#[test]
fn only_postcard_and_cobs_have_bounds_checks_in_the_link() {
    for board in Board::ALL {
        let elf = example(board, "link_ends");
        let file = object::File::parse(&*elf).unwrap();
        let constants = file.section_by_name(".rodata").unwrap().data().unwrap();
        let constants = String::from_utf8_lossy(constants);
        let mut sources = Vec::from_iter(constants.split_inclusive(".rs"));
        sources.retain(|text| text.ends_with(".rs"));
        assert!(!sources.is_empty(), "{board:?}");
        sources.retain(|path| !path.contains("/postcard-") && !path.contains("/cobs-"));
        assert_eq!(sources, [""; 0], "{board:?}");
    }
}

/// The Cortex-M0 and RV32 have no FPU, so there any floating point would be a call.
#[test]
fn inference_links_no_panic_no_floating_point_and_only_its_operators() {
    let max_pool = tooling::OPERATORS
        .iter()
        .filter(|operator| operator.name == "MAX_POOL");
    for board in Board::ALL {
        let firmware = Firmware::new(board);
        let [bare, full] =
            [&[], tooling::OPERATORS].map(|operators| firmware.minimal(operators).unwrap());
        for name in ["butterflies", "depthwise"] {
            assert!(has(&full, name) && !has(&bare, name), "{board:?}: {name}");
        }
        // The pools' kernels are inlined on some cores, and leave no name.
        let pooling = firmware.minimal(max_pool.clone()).unwrap();
        let [without, with] =
            [&bare, &pooling].map(|elf| host_train::device::elf::flash_bytes(elf).unwrap());
        assert!(with > without + 1000, "{board:?}");
        let verdict = example(board, "verdict");
        for elf in [&full, &verdict] {
            assert_eq!(float_routines(elf), [""; 0], "{board:?}");
        }
        for elf in [&bare, &full] {
            assert_eq!(panic_routines(elf), [""; 0], "{board:?}");
        }

        fs::write(DEMO.0.join("minimal"), full).unwrap();
        let line = format!(
            "emulate minimal --board {} --model model.credal",
            board.machine()
        );
        run(&DEMO.0, &line).succeeds();
    }
}
