//! Reading model files, and writing outputs so that a failure leaves the earlier ones whole.

use anyhow::{Context, Result, anyhow, ensure};
use credal_nostd::{Model, ModelError};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The largest file that is read whole.
pub const LARGEST_FILE: u64 = 2 << 30;

/// Fails if the file at `path` is too large to read.
pub fn check_size(path: &Path) -> Result<()> {
    let bytes = fs::metadata(path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .len();
    ensure!(
        bytes <= LARGEST_FILE,
        "{} has {bytes} bytes, and a file may have up to 2 GiB; split it, or use a part",
        path.display()
    );
    Ok(())
}

/// The bytes of the file at `path`.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    check_size(path)?;
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Whether `path` is meant as a model: by its name, by its first bytes, or as the folder of one.
pub fn is_model(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file()
        && File::open(path).is_ok_and(|file| file.take(64).read_to_end(&mut start).is_ok());
    has_extension(path, "credal")
        || (path.join("model.credal").is_file() && path.join("report.json").is_file())
        || (is_read
            && start.len() == 64
            && !matches!(Model::parse(&start), Err(ModelError::NotAModel)))
}

/// The bytes of a valid model file.
pub fn read_model(path: &Path) -> Result<Vec<u8>> {
    let name = path.display();
    ensure!(
        !path.is_dir(),
        "{name} is a folder; name the model file, such as {}",
        path.join("model.credal").display()
    );
    let bytes = read(path)?;
    let model = Model::parse(&bytes).map_err(|error| match error {
        ModelError::NotAModel => anyhow!("{name}: {error}; `host-train train` writes one"),
        ModelError::Newer { .. } | ModelError::Unsupported { .. } => anyhow!("{name}: {error}"),
        _ => anyhow!("{name}: {error}; copy or train it again"),
    })?;
    ensure!(
        model.file_bytes() == bytes.len(),
        "{name}: the model file is damaged: it goes on past its end; copy or train it again"
    );
    Ok(bytes)
}

/// Fails if no file can be written into the folder `path`, so that no work is done in vain. The check
/// tries a temporary file in the nearest folder that exists, and leaves nothing behind.
pub fn check_folder(path: &Path) -> Result<()> {
    let nearest = (path.ancestors()).find(|ancestor| ancestor.symlink_metadata().is_ok());
    let nearest = nearest.unwrap_or(Path::new("."));
    let check = || {
        ensure!(nearest.is_dir(), "{} is not a folder", nearest.display());
        Ok(tempfile::tempfile_in(nearest).map(drop)?)
    };
    check().with_context(|| format!("cannot write {}", path.display()))
}

/// The folder that holds the file `path`; `.` for a bare file name.
pub fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|parent| *parent != Path::new(""));
    folder.unwrap_or(Path::new("."))
}

/// Fails if something other than a plain file is at `path`.
pub(super) fn check_plain(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "it is a folder");
    // Moving a file into place would replace a device or a pipe.
    ensure!(path.is_file() || !path.exists(), "it is not a plain file");
    Ok(())
}

/// Writes every file in full beside its place, and only then moves them all into place.
pub fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    let staged = files
        .iter()
        .map(|(path, bytes)| stage(path, bytes).with_context(|| failed(path)))
        .collect::<Result<Vec<_>>>()?;
    for (file, (path, _)) in staged.into_iter().zip(files) {
        file.persist(path).with_context(|| failed(path))?;
    }
    Ok(())
}

/// Writes the file in full, unless there is one by then.
pub fn write_if_absent(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || match stage(path, bytes)?.persist_noclobber(path) {
        Err(_) if path.exists() => Ok(()),
        moved => anyhow::Ok(moved?),
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn stage(path: &Path, bytes: &[u8]) -> Result<tempfile::TempPath> {
    check_plain(path)?;
    let folder = folder_of(path);
    fs::create_dir_all(folder)?;
    // The file is opened by hand to get a plain file's permissions, not a temporary one's.
    let mut file: NamedTempFile =
        tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// Fails if writing `output` would replace one of `inputs`, or a file of data in a folder among them.
pub fn check_not_input(output: &Path, inputs: &[&Path]) -> Result<()> {
    if let Ok(real) = output.canonicalize() {
        // Arrays and models that lie beside other data are never read as data.
        let is_data = !["npy", "credal"]
            .iter()
            .any(|kind| has_extension(&real, kind));
        let mut inputs = inputs.iter().filter_map(|input| input.canonicalize().ok());
        ensure!(
            !inputs.any(|input| real == input || (is_data && real.starts_with(input))),
            "{} is an input; name another output",
            output.display()
        );
    }
    Ok(())
}

/// Whether `path` ends in `extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The folder of this program in the user's cache.
pub fn cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("credal"))
}
