//! Builds the firmware's sources into the program, so that `verify --board` needs no checkout.
//!
//! `bundle` has a link to each, named by its path with `+` for `/`. `cargo package` copies what they
//! point at, which it would not do for a folder that holds a `Cargo.toml`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // Git on Windows may have made plain files of the links.
    let checkout = package
        .parent()
        .filter(|root| root.join("firmware/Cargo.toml").exists());
    let mut files = Vec::new();
    for link in fs::read_dir(package.join("bundle"))? {
        let link = link?;
        let name = link.file_name().to_string_lossy().replace('+', "/");
        let Some(name) = name.strip_prefix("root/") else {
            continue;
        };
        let source = checkout.map_or(link.path(), |root| root.join(name));
        println!("cargo::rerun-if-changed={}", source.display());
        gather(name, &source, &mut files)?;
    }
    println!("cargo::rerun-if-changed=bundle");
    files.sort();
    let mut list = String::new();
    for (name, source) in files {
        writeln!(list, "({name:?}, include_bytes!({source:?})),")?;
    }
    Ok(fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("bundle.rs"),
        format!("&[{list}]"),
    )?)
}

fn gather(name: &str, source: &Path, files: &mut Vec<(String, PathBuf)>) -> std::io::Result<()> {
    if !source.is_dir() {
        files.push((name.into(), source.into()));
        return Ok(());
    }
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        gather(
            &format!("{name}/{}", entry.file_name().to_string_lossy()),
            &entry.path(),
            files,
        )?;
    }
    Ok(())
}
