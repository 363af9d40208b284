//! Running the command, and models that several tests share.

pub mod archives;
pub mod bench;
pub mod c;
pub mod elf;
pub mod flicks;
pub mod gestures;
pub mod images;
pub mod logs;
pub mod machine;
pub mod micro;
pub mod models;
pub mod npy;
pub mod plain;
pub mod pretend;

use host_train::device::{Board, Firmware};
use serde_json::Value;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The program under test.
pub const HOST_TRAIN: &str = env!("CARGO_BIN_EXE_host-train-under-test");

/// An empty folder. It is kept after the test, so that a failure can be examined.
pub fn folder(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if path.exists() {
        fs::remove_dir_all(&path).unwrap();
    }
    fs::create_dir_all(&path).unwrap();
    path
}

/// Asserts that `text` has all of `words`.
#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

/// `host-train` in `folder`, with the words of `line` as its arguments.
pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(HOST_TRAIN);
    command
        .current_dir(folder)
        .args(line.split_whitespace().map(OsStr::new));
    command
}

pub fn run(folder: &Path, line: &str) -> Run {
    Run::of(&mut command(folder, line))
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self
    }

    /// Checks that the command failed without a panic, and that its message has all of `words`.
    #[track_caller]
    pub fn fails(self, words: &[&str]) -> Self {
        assert!(matches!(self.code, Some(1 | 2)), "{self:?}");
        self.says(words)
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        assert_says(&self.err, words);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeds().out).unwrap()
    }

    #[track_caller]
    pub fn rows(self) -> Vec<HashMap<String, String>> {
        let out = self.succeeds().out;
        let mut reader = csv::Reader::from_reader(out.as_bytes());
        reader.deserialize().map(Result::unwrap).collect()
    }
}

pub fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// The share of `rows` that have `value` in `column`.
pub fn share(rows: &[HashMap<String, String>], column: &str, value: &str) -> f64 {
    rows.iter().filter(|row| row[column] == value).count() as f64 / rows.len() as f64
}

/// Makes the cargo that `command` starts share the firmware's intermediate files, so that the
/// procedural macros are compiled once. The finished programs stay in the build's target folder.
pub fn sharing_builds(command: &mut Command) -> &mut Command {
    let firmware = Firmware::new(Board::default());
    command.env("CARGO_BUILD_BUILD_DIR", firmware.build_dir())
}

/// The README's line that writes the demo's model and logs.
pub const DEMO_LINE: &str = "demo --out demo";

/// The folder that [`DEMO_LINE`] wrote, and what it printed. It ran with no tools on its `PATH`.
pub static DEMO: LazyLock<(PathBuf, String)> = LazyLock::new(|| {
    let folder = folder("demo");
    let mut demo = command(folder.parent().unwrap(), DEMO_LINE);
    let out = Run::of(demo.env("PATH", &folder)).succeeds().out;
    (folder, out)
});

/// A folder with [`logs::waves`] in `train` and `test`, and their model in `out`.
pub static WAVES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = folder("waves");
    logs::waves(&folder.join("train"), 8, 0);
    logs::waves(&folder.join("test"), 2, 1);
    run(
        &folder,
        "train train --test test --window 64 --epochs 2 --out out",
    )
    .succeeds();
    folder
});

/// A new folder with the model of [`WAVES`] as `model.credal`.
pub fn beside_waves_model(name: &str) -> PathBuf {
    let folder = folder(name);
    fs::copy(WAVES.join("out/model.credal"), folder.join("model.credal")).unwrap();
    folder
}
