//! The defaults for a machine's vibration.

use crate::support::machine::{HEALTHY, Running};
use crate::support::{folder, number, read_json, run, share};

#[test]
fn faults_are_told_apart_by_their_rate_and_twice_the_amplitude_is_not_healthy() {
    let folder = folder("vibration");
    for (index, (label, impacts)) in (0..).zip([("healthy", 0.0), ("inner", 70.0), ("outer", 45.0)])
    {
        for take in 0..5 {
            let side = if take == 0 { "test" } else { "train" };
            let path = folder.join(format!("{side}/{label}/{take}.csv"));
            Running { impacts, ..HEALTHY }.write(&path, 10 * index + take);
        }
    }
    Running {
        size: 2.0,
        ..HEALTHY
    }
    .write(&folder.join("doubled.csv"), 99);
    run(
        &folder,
        "train train --test test --epochs 3 --members 3 --out out",
    )
    .succeeds()
    .says(&["window 1024"]);
    let report = read_json(folder.join("out/report.json"));
    assert_eq!(report["model"]["feature_kind"], "spectral+vibration");
    assert!(
        report["test"]["accuracy"] == 1.0 && number(&report["test"]["coverage"]) > 0.85,
        "{report}"
    );
    let rows = run(&folder, "predict out/model.credal doubled.csv").rows();
    assert_eq!(share(&rows, "verdict", "unfamiliar"), 1.0);
}
