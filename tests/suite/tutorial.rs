//! The commands of `docs/tutorial.md`, and what that page says of their results.

use crate::support::{DEMO, DEMO_LINE, assert_says, folder, number, read_json, run};
use std::fs;
use std::os::unix::fs::symlink;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");
const README: &str = include_str!("../../README.md");

#[test]
fn its_commands_lead_from_logs_to_verified_firmware() {
    let lines = Vec::from_iter(
        TUTORIAL
            .lines()
            .filter_map(|line| line.strip_prefix("host-train ")),
    );
    let [demo, inspect, train, bound, export_c, export_rust, verify] = lines[..] else {
        panic!("the tutorial has other commands than this test: {lines:?}");
    };
    let folder = folder("tutorial");
    let printed_by = |line: &str| run(&folder, line).succeeds().out;
    let read = |file: &str| fs::read_to_string(folder.join(file)).unwrap();

    // `DEMO` has run this line already.
    assert_eq!(demo, DEMO_LINE);
    symlink(&DEMO.0, folder.join("demo")).unwrap();
    let log = read("demo/train/01-ABD-left.csv");
    let first_rows = Vec::from_iter(log.lines().take(3)).join("\n");
    assert!(TUTORIAL.contains(&first_rows), "{first_rows}");

    assert_says(&printed_by(inspect), &["ax", "wz", "50 Hz", "ABD", "TRAP"]);

    // `install` runs this line of the README, and checks that it makes the demo's model.
    assert!(README.contains(&format!("host-train {train} ")));
    symlink(&DEMO.0, folder.join("out")).unwrap();
    let default = read_json(folder.join("out/report.json"));
    let coverage = number(&default["test"]["coverage"]);
    assert!((0.7..0.85).contains(&coverage), "{coverage}");

    let rows = [
        "error without abstention",
        "coverage",
        "error among accepted",
        "abstained",
        "worst group",
    ];
    assert_says(TUTORIAL, &rows);
    let printed = printed_by(bound);
    assert_says(&printed, &rows);
    assert_says(&printed, &["at most 12% of a new group's inputs"]);
    assert!(read("bounded/report.html").contains("The data as it was read"));

    let bounded = read_json(folder.join("bounded/report.json"));
    assert_eq!(bounded["calibration"]["groups"], 8);
    assert_eq!(bounded["test"]["groups"], 2);
    for key in ["risk", "coverage"] {
        let figure = number(&bounded["calibration"][key]);
        assert!(figure < number(&default["calibration"][key]), "{key}");
    }
    let test = &bounded["test"];
    assert!(number(&test["coverage"]) > 0.3, "{test}");
    let error = 1.0 - number(&test["accuracy"]);
    assert!(number(&test["error_accepted"]) < error / 2.0, "{test}");

    // Each export names the checksum of the model that it holds.
    let checksum = bounded["model"]["checksum"].as_str().unwrap();
    printed_by(export_c);
    assert!(read("credal/model.c").contains(checksum));
    let library = fs::read(folder.join("credal/libcredal.a")).unwrap();
    assert!(library.starts_with(b"!<arch>\n"));
    printed_by(export_rust);
    assert!(read("src/model.rs").contains(checksum));

    let all_windows = format!("{0} of {0}", test["inputs"]);
    assert_says(
        &printed_by(verify),
        &["same bits as the host", &all_windows, "instructions", "RAM"],
    );
}
