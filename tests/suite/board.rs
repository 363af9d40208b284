//! Hardware in the loop: the sensor application on QEMU's Cortex-M4, with its I2C sensor and its UART.
//!
//! The tests in `port` take a real board instead if `CREDAL_PORT` names its serial port.

use crate::support::bench::{self, Bench};
use crate::support::gestures::{self, HOP, WINDOW};
use crate::support::{DEMO, Run, command, logs, run, share};
use credal_app::Status;
use credal_nostd::{Classifier, Model};
use object::{Object, ObjectSection};
use std::path::Path;
use std::{fs, thread};

/// Runs `line` while the board takes the samples that `next` gives.
fn while_sampling(
    bench: &mut Bench,
    folder: &Path,
    line: &str,
    mut next: impl FnMut() -> [i16; 3],
) -> Run {
    let mut command = command(
        folder,
        &format!("{line} --port {} --timeout 20", bench.board.port),
    );
    let running = thread::spawn(move || Run::of(&mut command));
    while !running.is_finished() {
        bench.sample(next());
    }
    running.join().unwrap()
}

#[test]
fn readings_on_the_i2c_bus_give_the_hosts_verdicts_pins_counts_and_uncertain_windows() {
    let folder = gestures::beside_model("loop", 96);
    let mut bench = Bench::start();
    let file = fs::read(&*gestures::MODEL).unwrap();
    let model = Model::parse(&file).unwrap();
    let mut scratch = [0; 2048];
    let mut host = Classifier::new(&model, &mut scratch).unwrap();
    let mut status = Status::Undecided;
    let mut lines = Vec::new();
    let mut seen = Vec::new();
    for (number, sample) in gestures::medley(96).into_iter().enumerate() {
        bench.sample(sample);
        if let Some(decision) = host.push(&sample).unwrap() {
            status = decision.verdict.into();
            lines.push(format!("INFO sample {number}: {decision:?}"));
        }
        let pins = [
            matches!(status, Status::Accept(_)),
            matches!(status, Status::Abstain(_)),
        ];
        // The pins are read late in a hop, since the main loop may lag behind the sensor.
        if number % HOP == HOP - 2 {
            assert_eq!(bench.pins(), pins, "at sample {number}");
            seen.push(pins);
        }
    }
    assert!(seen.contains(&[true, false]) && seen.contains(&[false, true]));

    // From here on the sensor is stuck, which ends an accept and adds nothing to the store.
    (0..WINDOW + HOP).for_each(|_| bench.sample([2047; 3]));
    assert_eq!(bench.pins(), [false, true]);
    bench.release();
    let logged = bench.log.iter().filter(|line| line.contains("Decision"));
    assert_eq!(Vec::from_iter(logged.take(lines.len())), lines);

    let pull = format!(
        "pull model.credal --port {} --timeout 20 --out pulled",
        bench.board.port
    );
    let pulled = run(&folder, &pull).succeeds();
    let predicted = run(&folder, "predict model.credal medley.csv").rows();
    let accepted = predicted
        .iter()
        .filter(|row| row["verdict"] == "accept")
        .count();
    let counted = |name: &str| {
        pulled
            .err
            .lines()
            .find_map(|line| line.trim().strip_prefix(name)?.trim().parse().ok())
    };
    assert_eq!(
        [counted("accepted"), counted("sensor faults")],
        [Some(accepted), Some(1)]
    );

    // The device's draw is of the windows that `select` draws from, and is spread over the classes.
    let selected = run(
        &folder,
        "select model.credal medley.csv --top 99 --out selected",
    )
    .rows();
    let pulled = pulled.rows();
    assert_eq!(pulled.len(), 16);
    for pulled in &pulled {
        let columns = ["class", "verdict", "eu", "au_upper", "novelty", "au_mean"];
        assert!(
            selected
                .iter()
                .any(|row| columns.iter().all(|&column| row[column] == pulled[column]))
        );
        let [ours, theirs] = ["pulled", "selected"]
            .map(|side| fs::read(folder.join(side).join(&pulled["source"])).unwrap());
        assert_eq!(ours, theirs);
    }
    assert!(
        logs::CLASSES
            .iter()
            .all(|(label, _)| share(&pulled, "class", label) > 0.0)
    );
    assert!(share(&pulled, "verdict", "accept") < share(&selected, "verdict", "accept"));

    // A label that was filled in survives the next pull, and `train` reads it.
    let first = folder.join("pulled").join(&pulled[0]["source"]);
    let labelled = fs::read_to_string(&first)
        .unwrap()
        .replace(",\n", ",medium\n");
    fs::write(&first, &labelled).unwrap();
    assert_eq!(run(&folder, &format!("{pull} --clear")).rows().len(), 16);
    assert_eq!(fs::read_to_string(&first).unwrap(), labelled);
    assert_eq!(run(&folder, &pull).rows().len(), 0);
    assert_eq!(
        run(&folder, "evaluate model.credal pulled --json").json()["inputs"],
        1
    );
}

#[test]
fn what_is_recorded_is_what_the_sensor_read_and_trains_a_model() {
    let folder = crate::support::folder("recorded");
    let mut bench = Bench::start();
    for ((label, hertz), seed) in logs::CLASSES.into_iter().take(2).cycle().zip(0..4) {
        let script = gestures::wave(hertz, 5000, seed);
        let mut samples = script.iter().copied().cycle();
        let line = format!("record --label {label} --seconds 3 --out logs");
        while_sampling(&mut bench, &folder, &line, || samples.next().unwrap()).succeeds();
        let (found, times) =
            gestures::read(&folder.join(format!("logs/{label}-{}.csv", seed / 2 + 1)));
        assert!(script.repeat(2).windows(150).any(|part| part == found));
        assert!(
            times
                .into_iter()
                .eq((0..150).map(|index| f64::from(20 * index)))
        );
    }
    // The host's timing picks the samples. With a quota, a model is written however poor it is.
    run(
        &folder,
        &format!("train logs --window {WINDOW} --hop {HOP} --epochs 1 --coverage 0.5 --out out"),
    )
    .succeeds()
    .says(&["50 Hz and 2 classes"]);
}

#[test]
fn a_gesture_that_raises_drift_is_taught_over_the_link_and_then_accepted() {
    let folder = gestures::beside_model("taught", 96);
    let mut bench = Bench::start();
    // The host's timing decides which windows are taught and which one sets the pins, and a few
    // windows of a noisy gesture abstain after any lesson. So one window's samples are repeated.
    let mut samples = gestures::shake(WINDOW).into_iter().cycle();
    let mut after_a_while = |bench: &mut Bench, line: &str| {
        let run = while_sampling(bench, &folder, line, || samples.next().unwrap());
        samples
            .by_ref()
            .take(8 * HOP)
            .for_each(|sample| bench.sample(sample));
        (run, bench.pins(), bench.shows_drift())
    };
    let (refused, pins, drift) = after_a_while(&mut bench, "enrol model.credal --class wave");
    refused.fails(&["\"wave\" is not `new`", "\"slow\""]);
    assert_eq!((pins, drift), ([false, true], true));
    // The seconds are the host's, and must let even a busy emulator fill a window.
    let (taught, pins, drift) =
        after_a_while(&mut bench, "enrol model.credal --class new --seconds 8");
    assert!(
        taught
            .succeeds()
            .says(&["no longer apply"])
            .out
            .contains("class 3")
    );
    assert_eq!((pins, drift), ([true, false], false));
    let (pulled, ..) = after_a_while(&mut bench, "pull model.credal --out kept");
    pulled.succeeds().says(&["not raised", "1 prototype"]);
    let (cleared, pins, _) = after_a_while(&mut bench, "enrol model.credal --clear");
    cleared.succeeds();
    assert_eq!(pins, [false, true]);
}

#[test]
fn the_microbits_program_fits_and_refuses_a_model_that_does_not() {
    for model in [None, Some(gestures::MODEL.as_path())] {
        let elf =
            fs::read(bench::build("credal-microbit", model, "microbit.elf").unwrap()).unwrap();
        let file = object::File::parse(&*elf).unwrap();
        let in_ram = file
            .sections()
            .filter(|section| section.address() >> 28 == 2);
        let ram: u64 = in_ram.map(|section| section.size()).sum();
        // The limit leaves room for the most scratch that a model may take, twice, and 16 KB of stack.
        assert!((20_000..(128 - 64 - 16) << 10).contains(&ram), "{ram}");
        assert!(host_train::device::elf::flash_bytes(&elf).unwrap() < 128 << 10);
    }
    let refusal = |model: &Path| bench::build("credal-microbit", Some(model), "none").unwrap_err();
    assert!(refusal(&DEMO.0.join("model.credal")).contains("must take three channels"));
    assert!(refusal(&DEMO.0.join("report.json")).contains("CREDAL_MODEL: not a .credal model"));
}
