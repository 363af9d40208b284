//! Where the firmware's sources are: in the checkout, or else unpacked from this program.

use crate::support::files;
use anyhow::{Context, Result};
use std::env;
use std::path::{Path, PathBuf};

/// Each file's path in the checkout, and its contents.
static BUNDLE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

/// The firmware's folder in the checkout that this program was built from.
pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("firmware")
}

/// The firmware's folder that goes with this program: the checkout's while the program lies in the
/// checkout, and otherwise an unpacked copy, since an installed program may outlive its checkout.
pub fn matching() -> Result<PathBuf> {
    let firmware = checkout();
    let root = firmware.parent().and_then(|root| root.canonicalize().ok());
    let program = env::current_exe().and_then(|path| path.canonicalize()).ok();
    match root.zip(program) {
        Some((root, program)) if program.starts_with(&root) && firmware.is_dir() => Ok(firmware),
        _ => unpacked(),
    }
}

fn unpacked() -> Result<PathBuf> {
    let crc = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
    let mut digest = crc.digest();
    BUNDLE
        .iter()
        .for_each(|(_, contents)| digest.update(contents));
    let cache = files::cache()
        .context("this user has no cache folder to build the firmware in; set HOME")?;
    let root = cache.join(format!("sources-{:016x}", digest.finalize()));
    for (name, contents) in BUNDLE.iter().filter(|(name, _)| !root.join(name).exists()) {
        files::write_if_absent(&root.join(name), contents)?;
    }
    Ok(root.join("firmware"))
}
