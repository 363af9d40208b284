//! The demo, and its model on what a sensor can do wrong. `install` runs the demo with QEMU.

use crate::support::{DEMO, number, read_json, run};
use std::fs;

#[test]
fn it_tests_on_unseen_wearers() {
    let (folder, out) = &*DEMO;
    for row in [
        "error without abstention",
        "coverage",
        "error among accepted",
        "abstained: ambiguous",
        "flash",
        "RAM",
        "over 3605 windows",
    ] {
        assert!(out.contains(row), "{row} is not in {out}");
    }
    let test = &read_json(folder.join("report.json"))["test"];
    assert_eq!(test["groups"], 2);
    assert!(number(&test["accuracy"]) > 0.8);
    assert!(number(&test["error_accepted"]) < (1.0 - number(&test["accuracy"])) / 2.0);
}

#[test]
fn without_qemu_it_checks_the_host_and_names_the_cure() {
    let (_, out) = &*DEMO;
    for words in [
        "distance from f64",
        "Not run on an emulated",
        "apt-get install qemu-system-arm",
        "rustup target add",
    ] {
        assert!(out.contains(words), "{words} is not in {out}");
    }
}

#[test]
fn faults_and_unknown_motion_abstain_with_the_right_reason() {
    let (demo, _) = &*DEMO;
    let text = fs::read_to_string(demo.join("test/09-ABD-left.csv")).unwrap();
    let verdicts = |name: &str, change: &dyn Fn(usize, usize, f64) -> f64| {
        let mut log = "ax,ay,az,wx,wy,wz\n".to_owned();
        for (time, line) in text.lines().skip(1).enumerate() {
            let cells = line.split(',').skip(1).take(6).enumerate();
            let cells = cells
                .map(|(channel, cell)| change(time, channel, cell.parse().unwrap()).to_string());
            log += &(Vec::from_iter(cells).join(",") + "\n");
        }
        fs::write(demo.join(name), log).unwrap();
        let rows = run(demo, &format!("predict model.credal {name}")).rows();
        let share = |verdict| {
            rows.iter().filter(|row| row["verdict"] == verdict).count() as f64 / rows.len() as f64
        };
        [share("bad-input"), share("unfamiliar")]
    };
    assert_eq!(verdicts("as-is", &|_, _, x| x), [0.0, 0.0]);
    assert_eq!(verdicts("flat", &|_, _, _| 0.0), [1.0, 0.0]);
    assert_eq!(
        verdicts("stuck", &|_, channel, x| if channel == 4 {
            17.0
        } else {
            x
        }),
        [1.0, 0.0]
    );
    assert!(verdicts("clipped", &|_, _, x| x.clamp(-700.0, 700.0))[0] > 0.95);
    // Ten times the rates of turn do not fit 16 bits.
    assert_eq!(verdicts("tenfold", &|_, _, x| 10.0 * x), [1.0, 0.0]);
    assert_eq!(
        verdicts("tenfold-force", &|_, channel, x| if channel < 3 {
            10.0 * x
        } else {
            x
        }),
        [0.0, 1.0]
    );
    let shaking = |time: usize, channel: usize, x: f64| {
        x + 2500.0 * (time as f64 * 1.3 + channel as f64).sin()
    };
    assert_eq!(verdicts("shaking", &shaking), [0.0, 1.0]);
}
