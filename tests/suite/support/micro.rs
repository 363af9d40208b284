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

pub fn tool(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(file("../../target/tflite-tools/bin").join(name));
    command.current_dir(folder);
    command
}

/// What `micro.py` writes in `mode`. It stays in `folder` as `outputs.bin`.
pub fn run(mode: &str, model: &Path, inputs: &[u8], folder: &Path) -> Vec<u8> {
    fs::write(folder.join("micro.bin"), inputs).unwrap();
    let mut python = tool("python", folder);
    python.arg(file("micro.py")).arg(mode).arg(model);
    Run::of(python.args(["micro.bin", "outputs.bin"])).succeeds();
    fs::read(folder.join("outputs.bin")).unwrap()
}

/// A folder with copies of the files in `tests/tflite/NAME`.
pub fn beside(name: &str, test: &str) -> PathBuf {
    let folder = super::folder(&format!("{test}-{}", name.replace('/', "-")));
    for entry in fs::read_dir(file(name)).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
    }
    folder
}
