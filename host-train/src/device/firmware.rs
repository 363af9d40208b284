//! Builds the firmware, and reads what the programs say of themselves.

use super::{Board, sources};
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::Description;
use object::elf::SHF_ALLOC;
use object::{Object, ObjectSection, ObjectSymbol, Section, SectionFlags};
use std::env;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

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
        Self::flash_bytes(&self.minimal(Description::of(model).operators())?)
    }

    /// The flash that the program `elf` takes.
    pub fn flash_bytes(elf: &[u8]) -> Result<u64> {
        let is_loaded = |section: &Section<'_, '_>| matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(SHF_ALLOC));
        let file = object::File::parse(elf)?;
        let ranges = file
            .sections()
            .filter(is_loaded)
            .filter_map(|section| section.file_range());
        Ok(ranges.map(|(_, size)| size).sum())
    }

    /// The addresses where the program `elf` looks for a model.
    pub(super) fn model_slot(elf: &Path, board: Board) -> Result<Range<u64>> {
        let bytes = fs::read(elf).with_context(|| format!("cannot read {}", elf.display()))?;
        let (name, machine) = (elf.display(), board.machine());
        let file = object::File::parse(&*bytes).ok();
        let address = |symbol: &str| Some(file.as_ref()?.symbol_by_name(symbol)?.address());
        let is_for =
            |machine: &&str| address(&format!("__is_for_{}", machine.replace('-', "_"))).is_some();
        let own = Board::ALL.map(Board::machine).into_iter().find(is_for);
        match (
            own,
            address("__model_slot_start"),
            address("__model_slot_end"),
        ) {
            (Some(own), Some(start), Some(end)) if own == machine => Ok(start..end),
            (Some(own), ..) if own != machine => {
                bail!("{name} was built for {own}, not {machine}; pass --board {own}")
            }
            _ => bail!("{name} is not a build of this firmware"),
        }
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
        let output = cargo
            .output()
            .context("cannot run cargo to build the firmware")?;
        ensure!(
            output.status.success(),
            "the firmware does not build:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(self.target_dir.join(self.board.target()).join(self.profile))
    }
}
