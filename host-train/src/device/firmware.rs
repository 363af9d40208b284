//! Builds the firmware.

use super::cleanup::Child;
use super::{Board, elf, sources};
use anyhow::{Context, Result, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::Description;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A build of the firmware's package.
#[derive(Clone, Debug)]
pub struct Firmware {
    /// The board to build for.
    pub board: Board,
    /// Cargo's profile: `release`, which is for size, or `speed`.
    pub profile: &'static str,
    /// Cargo features to turn on.
    pub features: &'static str,
    /// The model to build in. Without one, the programs take theirs from the loader.
    pub built_in: Option<PathBuf>,
    /// Cargo's target folder.
    pub target_dir: PathBuf,
    /// The package's folder.
    pub sources: PathBuf,
}

impl Firmware {
    /// The checkout's firmware for `board`, without a model.
    pub fn new(board: Board) -> Self {
        Self::at(sources::checkout(), board)
    }

    /// The same from the sources that go with this program, wherever that is installed.
    pub fn matching(board: Board) -> Result<Self> {
        Ok(Self::at(sources::matching()?, board))
    }

    fn at(sources: PathBuf, board: Board) -> Self {
        Self {
            board,
            profile: "release",
            features: "",
            built_in: None,
            target_dir: sources.join("target"),
            sources,
        }
    }

    /// Builds the `link` program, and returns its path.
    pub fn link(&self) -> Result<PathBuf> {
        Ok(self.cargo(&["--bin", "link"])?.join("link"))
    }

    /// Builds the sensor application in the workspace's `package`, and returns its path.
    pub fn application(&self, package: &str) -> Result<PathBuf> {
        Ok(self.cargo(&["--package", package])?.join(package))
    }

    /// Builds an example, and returns its path.
    pub fn example(&self, name: &str) -> Result<PathBuf> {
        let folder = self.cargo(&["--example", name])?;
        Ok(folder.join("examples").join(name))
    }

    /// Builds the `minimal` program with these `Operator`s, and returns it.
    pub fn minimal<'a>(&self, operators: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>> {
        // Every choice of operators is built to the same path.
        let lock = fs::create_dir_all(&self.target_dir)
            .and_then(|()| File::create(self.target_dir.join("minimal.lock")))
            .with_context(|| format!("cannot write in {}", self.target_dir.display()))?;
        lock.lock()?;
        let features = Vec::from_iter(operators).join(",").to_lowercase();
        let folder = self.cargo(&["--bin", "minimal", "--features", &features])?;
        Ok(fs::read(folder.join("minimal"))?)
    }

    /// The flash of the least program that can run `model`, without the model.
    pub fn code_bytes(&self, model: &Model<'_>) -> Result<u64> {
        elf::flash_bytes(&self.minimal(Description::of(model).operators())?)
    }

    fn cargo(&self, selection: &[&str]) -> Result<PathBuf> {
        let mut cargo = Command::new("cargo");
        cargo
            .current_dir(&self.sources)
            .args([
                "build",
                "--quiet",
                "--profile",
                self.profile,
                "--locked",
                "--target",
                self.board.target(),
                "--features",
                self.features,
            ])
            .args(selection)
            .arg("--target-dir")
            .arg(&self.target_dir);
        // Settings meant for the host's build would break this one, or change its figures.
        let foreign = ["RUSTFLAGS", "CARGO_PROFILE_", "CREDAL_", "DEFMT_LOG"];
        for (name, _) in env::vars_os() {
            if foreign
                .iter()
                .any(|part| name.to_string_lossy().contains(part))
            {
                cargo.env_remove(name);
            }
        }
        cargo.envs(self.built_in.iter().map(|model| ("CREDAL_MODEL", model)));
        cargo
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut build =
            Child::spawn_group(cargo).context("cannot run cargo to build the firmware")?;
        let (mut stderr, mut errors) = (
            build.stderr.take().context("cargo has no output")?,
            Vec::new(),
        );
        stderr.read_to_end(&mut errors)?;
        ensure!(
            build.wait()?.success(),
            "the firmware does not build:\n{}",
            String::from_utf8_lossy(&errors)
        );
        Ok(self.target_dir.join(self.board.target()).join(self.profile))
    }
}
