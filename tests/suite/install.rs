//! The product as a new user meets it: the docs' examples, and the program outside its checkout.

use crate::support::{DEMO, HOST_TRAIN, Run, folder, micro, run};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Each block of code in `page`, with its language.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(root().join(page)).unwrap();
    let blocks = text
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap());
    blocks
        .map(|(language, code)| (language.into(), code.into()))
        .collect()
}

/// A folder outside the checkout with a copy of the program in `bin`, as installing leaves it.
fn installed() -> (tempfile::TempDir, PathBuf) {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("bin")).unwrap();
    let program = home.path().join("bin/host-train");
    fs::copy(HOST_TRAIN, &program).unwrap();
    (home, program)
}

/// `tests/package` runs the lines that install, which take a quarter of an hour.
#[test]
fn the_readmes_commands_work_outside_the_checkout() {
    let (home, program) = installed();
    let members = micro::file("reference/watch-conv1d");
    for (from, to) in [
        ("member0.tflite", "a.tflite"),
        ("member1.tflite", "b.tflite"),
        ("inputs.npy", "x.npy"),
        ("labels.npy", "y.npy"),
        ("logits.npy", "logits.npy"),
    ] {
        fs::copy(members.join(from), home.path().join(to)).unwrap();
    }
    let path = format!(
        "{}:{}",
        program.parent().unwrap().display(),
        env::var("PATH").unwrap()
    );
    let scripts = blocks("README.md")
        .into_iter()
        .filter(|(language, _)| language == "sh");
    let script = String::from_iter(scripts.map(|(_, code)| code));
    let lines = Vec::from_iter(
        script
            .lines()
            .filter(|line| !line.starts_with("cargo install") && !line.starts_with("tests/run")),
    );
    assert!(lines.len() >= 8);
    let mut output = String::new();
    for line in lines {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &line.replace("cargo run -p host-train", "host-train")])
            .current_dir(&home);
        output += &Run::of(
            shell
                .env("PATH", &path)
                .env("XDG_CACHE_HOME", home.path().join("cache")),
        )
        .succeeds()
        .out;
    }
    assert!(output.contains("3605 of 3605"), "{output}");
    assert_eq!(
        fs::read_dir(home.path().join("cache/credal"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_fresh_firmware_crate_builds_and_runs_as_the_docs_say() {
    let folder = folder("fresh-firmware");
    let mut files = 0;
    for (_, code) in blocks("docs/firmware.md") {
        let first = code
            .lines()
            .next()
            .unwrap()
            .trim_matches(['#', '/', '*', ' ']);
        if let Some(name) = first.strip_prefix("my-firmware/") {
            fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            let code = code.replace("path/to/checkout", root().to_str().unwrap());
            // This folder lies in the checkout's workspace.
            fs::write(
                folder.join(name),
                code + if name == "Cargo.toml" {
                    "[workspace]\n"
                } else {
                    ""
                },
            )
            .unwrap();
            files += 1;
        }
    }
    assert_eq!(files, 4);
    fs::copy(DEMO.0.join("model.credal"), folder.join("model.credal")).unwrap();
    run(&folder, "export model.credal --format rust --out src").succeeds();
    let mut cargo = Command::new("timeout");
    let output = Run::of(
        cargo
            .args(["600", "cargo", "run", "--release"])
            .current_dir(&folder),
    )
    .succeeds();
    assert_eq!(output.out, "bad-input\n");
}
