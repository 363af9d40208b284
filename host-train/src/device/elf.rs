//! Reads the size and the model's address from a firmware program's ELF file.

use super::Board;
use anyhow::{Context, Result, bail};
use object::elf::SHF_ALLOC;
use object::{Object, ObjectSection, ObjectSymbol, Section, SectionFlags};
use std::fs;
use std::ops::Range;
use std::path::Path;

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
    let name = elf.display();
    let machine = board.machine();
    let file = object::File::parse(&*bytes).ok();
    let address = |symbol: &str| Some(file.as_ref()?.symbol_by_name(symbol)?.address());
    let is_for =
        |machine: &&str| address(&format!("__is_for_{}", machine.replace('-', "_"))).is_some();
    let built_for = Board::ALL.map(Board::machine).into_iter().find(is_for);
    match (
        built_for,
        address("__model_slot_start"),
        address("__model_slot_end"),
    ) {
        (Some(built_for), Some(start), Some(end)) if built_for == machine => Ok(start..end),
        (Some(built_for), ..) if built_for != machine => {
            bail!("{name} was built for {built_for}, not {machine}; pass --board {built_for}")
        }
        _ => bail!("{name} is not a build of this firmware"),
    }
}
