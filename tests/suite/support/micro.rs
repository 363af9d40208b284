//! TensorFlow Lite Micro and Vela, which `tests/install` adds.

use super::Run;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A path below `tests/tflite`.
pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tflite")
        .join(name)
}

/// The Python environment with Vela and the newest Micro.
pub const NEWEST: &str = "tflite-tools";
/// The Python environment with Micro's build of 2024-05-24, which ignores per-channel scales in `FULLY_CONNECTED`.
pub const OLD: &str = "tflite-2024";

/// The program `name` of a Python `environment`, to run in `folder`.
pub fn tool(environment: &str, name: &str, folder: &Path) -> Command {
    let mut command = Command::new(file(&format!("../../target/{environment}/bin/{name}")));
    command.current_dir(folder);
    command
}

/// Runs the script named first in `line` on `inputs`. Returns its outputs, which also stay in
/// `folder` as `outputs.bin`, and the last line that it prints.
pub fn run(environment: &str, line: &str, inputs: &[u8], folder: &Path) -> (Vec<u8>, String) {
    fs::write(folder.join("micro.bin"), inputs).unwrap();
    let mut python = tool(environment, "python", folder);
    let mut words = line.split(' ');
    python.arg(file(words.next().unwrap())).args(words);
    let log = Run::of(python.args(["micro.bin", "outputs.bin"]))
        .succeeds()
        .out;
    let outputs = fs::read(folder.join("outputs.bin")).unwrap();
    (outputs, log.lines().last().unwrap_or_default().into())
}

/// A folder with copies of the files in `tests/tflite/NAME`.
pub fn beside(name: &str, test: &str) -> PathBuf {
    let folder = super::folder(&format!("{test}-{}", name.replace('/', "-")));
    for entry in fs::read_dir(file(name)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
    }
    folder
}
