//! What must hold of any board on a serial port: by default QEMU's, on a pseudo-terminal.
//!
//! For a real one, flash it and set `CREDAL_PORT` to its port and `CREDAL_MODEL` to its model.

use crate::support::bench::Bench;
use crate::support::models::with_policy;
use crate::support::{folder, gestures, logs, run};
use credal_nostd::{Model, Policy, Score};
use rand::RngExt;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{env, fs};

/// Runs `test` with a folder that holds the board's `model.credal`, and the port's flags.
fn with_board(name: &str, test: impl FnOnce(PathBuf, &str)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let folder = folder(name);
    let (port, model, _board) = match env::var("CREDAL_PORT") {
        Ok(port) => (
            port,
            env::var_os("CREDAL_MODEL")
                .expect("CREDAL_MODEL must name the board's model")
                .into(),
            None,
        ),
        Err(_) => {
            let mut bench = Bench::start();
            gestures::medley(16)
                .into_iter()
                .for_each(|sample| bench.sample(sample));
            bench.release();
            (
                bench.board.port.clone(),
                gestures::MODEL.clone(),
                Some(bench),
            )
        }
    };
    fs::copy::<PathBuf, _>(model, folder.join("model.credal")).unwrap();
    test(folder, &format!("--port {port} --timeout 20"));
}

#[test]
fn the_board_gives_the_hosts_bits_and_another_model_does_not_pass() {
    with_board("port-verify", |folder, port| {
        let file = fs::read(folder.join("model.credal")).unwrap();
        let model = Model::parse(&file).unwrap();
        let random = &mut logs::random(0);
        let mut log = csv::Writer::from_path(folder.join("noise.csv")).unwrap();
        log.write_record(model.channel_names()).unwrap();
        for _ in 0..model.window() + 9 * model.hop() {
            log.write_record(
                (0..model.channels()).map(|_| random.random_range(-2000..2000).to_string()),
            )
            .unwrap();
        }
        log.flush().unwrap();
        let report = run(
            &folder,
            &format!("verify model.credal noise.csv {port} --json"),
        )
        .json();
        assert_eq!([&report["inputs"], &report["mismatches"]], [10, 0]);

        let other = with_policy(&file, Policy::zero_one(Score::from_bits(1)));
        fs::write(folder.join("other.credal"), other).unwrap();
        run(
            &folder,
            &format!("verify other.credal noise.csv --first 1 {port}"),
        )
        .fails(&["mismatch", "the device holds the model"]);
    });
}

#[test]
fn the_board_records_a_log_that_its_model_reads() {
    with_board("port-record", |folder, port| {
        let file = fs::read(folder.join("model.credal")).unwrap();
        let model = Model::parse(&file).unwrap();
        let seconds = 3.0 * model.window() as f32 / model.rate_hz().unwrap_or(50.0);
        run(
            &folder,
            &format!("record {port} --label still --seconds {seconds} --out logs"),
        )
        .succeeds();
        let rows = run(&folder, "predict model.credal logs").rows();
        assert!(!rows.is_empty() && rows.iter().all(|row| row["label"] == "still"));
    });
}

#[test]
fn the_boards_kept_windows_give_its_verdicts_on_the_host() {
    with_board("port-pull", |folder, port| {
        let pulled = run(&folder, &format!("pull model.credal {port} --out kept"));
        let rows = pulled.says(&["accepted", "sensor faults"]).rows();
        assert!(!rows.is_empty(), "the board must have run for a window");
        for row in rows {
            assert_eq!(
                run(
                    &folder,
                    &format!("predict model.credal kept/{}", row["source"])
                )
                .rows(),
                [row]
            );
        }
    });
}
