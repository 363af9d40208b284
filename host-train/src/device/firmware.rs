//! Builds the firmware, and reads what the programs say of themselves.

use super::Board;
use anyhow::{Context, Result, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::Description;
use object::{Object, ObjectSegment, ObjectSymbol};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The firmware's package, in the checkout that this program was built from.
#[derive(Clone, Debug)]
pub struct Firmware {
    /// The board to build for.
    pub board: Board,
    /// The Rust target, which the board's core must be able to run.
    pub target: &'static str,
    /// Cargo features to turn on.
    pub features: &'static str,
    /// The model to build in. Without one, the programs take theirs from the loader.
    pub built_in: Option<PathBuf>,
    /// Cargo's target folder.
    pub target_dir: PathBuf,
}

impl Firmware {
    /// The firmware for `board`, without a model.
    pub fn new(board: Board) -> Self {
        Self {
            board,
            target: board.target(),
            features: "",
            built_in: None,
            target_dir: Self::sources().join("target"),
        }
    }

    /// Builds the programs, `link` and the minimal ones, and returns their folder.
    pub fn build(&self) -> Result<PathBuf> {
        self.cargo(&["--bins"])
    }

    /// The name of the least program that can run `model`.
    pub fn minimal(model: &Model<'_>) -> &'static str {
        match Description::of(model).operators().is_empty() {
            true => "minimal",
            false => "minimal-convolutional",
        }
    }

    /// Builds an example, and returns its path.
    pub fn example(&self, name: &str) -> Result<PathBuf> {
        Ok(self
            .cargo(&["--example", name])?
            .join("examples")
            .join(name))
    }

    /// The flash that the program `elf` takes.
    pub fn flash_bytes(elf: &Path) -> Result<u64> {
        read(elf, |file| {
            Some(file.segments().map(|segment| segment.file_range().1).sum())
        })
    }

    /// The addresses where the program `elf` looks for a model.
    pub(super) fn model_slot(elf: &Path) -> Result<Range<u64>> {
        read(elf, |file| {
            let address = |name| Some(file.symbol_by_name(name)?.address());
            Some(address("__model_slot_start")?..address("__model_slot_end")?)
        })
    }

    fn sources() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("firmware")
    }

    fn cargo(&self, selection: &[&str]) -> Result<PathBuf> {
        let sources = Self::sources();
        ensure!(
            sources.is_dir(),
            "the firmware's sources are no longer at {}; build host-train again from a checkout",
            sources.display()
        );
        let mut cargo = Command::new("cargo");
        cargo
            .current_dir(sources)
            .args([
                "build",
                "--quiet",
                "--release",
                "--locked",
                "--target",
                self.target,
                "--features",
                self.features,
            ])
            .args(selection)
            .arg("--target-dir")
            .arg(&self.target_dir);
        // Settings meant for the host's build would break this one, or change its figures.
        let foreign = ["RUSTFLAGS", "CARGO_PROFILE_", "CREDAL_MODEL", "DEFMT_LOG"];
        for (name, _) in env::vars_os() {
            if foreign
                .iter()
                .any(|part| name.to_string_lossy().contains(part))
            {
                cargo.env_remove(name);
            }
        }
        cargo.envs(self.built_in.iter().map(|model| ("CREDAL_MODEL", model)));
        let output = cargo
            .output()
            .context("cannot run cargo to build the firmware")?;
        ensure!(
            output.status.success(),
            "the firmware does not build:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(self.target_dir.join(self.target).join("release"))
    }
}

fn read<T>(elf: &Path, find: impl FnOnce(&object::File<'_>) -> Option<T>) -> Result<T> {
    let bytes = fs::read(elf).with_context(|| format!("cannot read {}", elf.display()))?;
    let found = object::File::parse(&*bytes)
        .ok()
        .and_then(|file| find(&file));
    found.with_context(|| format!("{} is not a build of this firmware", elf.display()))
}
