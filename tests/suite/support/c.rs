//! Building C programs, and running them on the emulated Cortex-M4.

use super::{DEMO, Run, run, sharing_builds};
use credal_nostd::Score;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn ffi() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../credal-nostd/ffi")
}

/// Builds the CMake example in `folder`, with the model that was exported there.
pub fn build(folder: &Path, flags: &[String]) -> Vec<u8> {
    let cmake = || {
        let mut cmake = Command::new("cmake");
        sharing_builds(&mut cmake).current_dir(folder);
        cmake
    };
    let model = format!("-DMODEL={}", folder.display());
    Run::of(
        cmake()
            .arg("-S")
            .arg(ffi().join("example"))
            .args(["-B", "build", &model])
            .args(flags),
    )
    .succeeds();
    let built = Run::of(cmake().args(["--build", "build"])).succeeds();
    assert!(!built.err.contains("warning"), "{}", built.err);
    fs::read(folder.join("build/example")).unwrap()
}

pub fn emulate(folder: &Path) -> String {
    let flags = "120 qemu-system-arm -machine mps2-an386 -display none -monitor none -serial none \
                 -semihosting-config enable=on,target=native -kernel build/example";
    Run::of(
        Command::new("timeout")
            .current_dir(folder)
            .args(flags.split_whitespace()),
    )
    .succeeds()
    .out
}

pub fn export(model: &Path, folder: &Path, flags: &str) {
    fs::copy(model, folder.join("model.credal")).unwrap();
    run(
        folder,
        &format!("export model.credal --format c --out . {flags}"),
    )
    .succeeds();
}

/// Checks that an example's `output` has the same decisions as `predict`'s `rows`.
pub fn check_decisions(output: &str, rows: &[HashMap<String, String>]) {
    assert_eq!(output.lines().count(), rows.len());
    for (line, row) in output.lines().zip(rows) {
        let words = Vec::from_iter(line.split(' '));
        let scores =
            [1, 2, 3].map(|word| Score::from_bits(words[word].parse().unwrap()).to_string());
        let found = [words[0], &scores[0], &scores[1], &scores[2], words[4]];
        assert_eq!(
            found,
            ["verdict", "eu", "au_upper", "novelty", "class"].map(|column| &row[column])
        );
    }
}

/// The demo's test logs, as the examples read them.
pub fn demo_samples() -> String {
    let mut samples = String::new();
    let files = fs::read_dir(DEMO.0.join("test")).unwrap();
    for path in BTreeSet::from_iter(files.map(|entry| entry.unwrap().path())) {
        let mut log = csv::Reader::from_path(path).unwrap();
        for row in log.deserialize::<HashMap<String, String>>() {
            let row = row.unwrap();
            samples += &(["ax", "ay", "az", "wx", "wy", "wz"]
                .map(|name| row[name].as_str())
                .join(" ")
                + "\n");
        }
        samples += "-\n";
    }
    samples
}
