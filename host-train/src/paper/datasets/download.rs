//! Downloads one file, which is resumed if it was cut off, and checked before it gets its name.

use crate::formats::gzip::unpacked;
use crate::support::ui::Ui;
use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use ureq::Agent;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

/// A server that is silent for this long has gone.
const PATIENCE: Duration = Duration::from_secs(60);

/// A published file, with its size and checksums.
pub struct Download {
    pub url: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
    /// The SHA-256 of a gzipped file's contents, since some mirrors compress them anew.
    pub unpacked_sha256: Option<&'static str>,
}

impl Download {
    /// The file's name, which ends its URL.
    pub fn name(&self) -> &'static str {
        self.url.rsplit('/').next().unwrap_or(self.url)
    }

    /// Downloads the file from `url` to `path`. Until it is whole and right, it lies in a `.part`
    /// file.
    pub fn fetch(&self, url: &str, path: &Path, ui: &Ui) -> Result<()> {
        let part = path.with_file_name(format!("{}.part", self.name()));
        ui.say(format_args!(
            "Downloading {url} ({:.1} MB)",
            self.bytes as f64 / 1e6
        ));
        (self.receive(url, &part, ui)).with_context(|| format!("cannot download {url}"))?;
        if !self.is_right(&part)? {
            // A server that states no length can end early without an error.
            let received = fs::metadata(&part)?.len();
            fs::remove_file(&part)?;
            bail!(
                "{url} gave {received} bytes with the wrong checksum, where {} with SHA-256 {} \
                 were expected; they are discarded",
                self.bytes,
                self.sha256
            );
        }
        Ok(fs::rename(part, path)?)
    }

    /// Completes the file `part` with what the server has.
    fn receive(&self, url: &str, part: &Path, ui: &Ui) -> Result<()> {
        let mut held = fs::metadata(part).map_or(0, |file| file.len());
        let mut request = agent().get(url);
        if held > 0 {
            request = request.header("Range", format!("bytes={held}-"));
        }
        let response = request.call()?;
        match response.status() {
            StatusCode::OK => held = 0,
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::RANGE_NOT_SATISFIABLE if held > 0 => return Ok(()),
            status => bail!("the server answered {status}"),
        }
        let mut file = File::options().create(true).append(true).open(part)?;
        file.set_len(held)?;
        let bar = ui
            .bar("Downloading", self.bytes as usize)
            .with_position(held);
        // The limit leaves room for another compression, but not for a server that never ends.
        let body = response
            .into_body()
            .into_reader()
            .take((2 * self.bytes).saturating_sub(held));
        let copied = io::copy(&mut bar.wrap_read(body), &mut file);
        let held = file.seek(io::SeekFrom::End(0))?;
        copied.with_context(|| {
            format!(
                "it was cut off after {held} of {} bytes; run this again to resume",
                self.bytes
            )
        })?;
        Ok(file.sync_all()?)
    }

    fn is_right(&self, path: &Path) -> Result<bool> {
        let contents_match = |expected| {
            let contents = unpacked(path).and_then(sha256);
            contents.is_ok_and(|found| found == expected)
        };
        Ok(sha256_of(path)? == self.sha256 || self.unpacked_sha256.is_some_and(contents_match))
    }
}

/// Unpacks the `.tar.gz` file `archive`, whose one folder becomes `folder` only once it is whole.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let staging = archive.with_extension("unpacking");
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    tar::Archive::new(unpacked(archive)?).unpack(&staging)?;
    let mut entries = fs::read_dir(&staging)?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| entry.path().is_dir());
    ensure!(entries.len() == 1, "it does not hold one folder");
    fs::rename(entries[0].path(), folder)?;
    fs::remove_dir_all(staging)?;
    Ok(fs::remove_file(archive)?)
}

/// A client that trusts the system's certificates and honours its proxy variables.
///
/// `ring` is deprecated for lacking post-quantum ciphers. The files are public and have checksums.
#[allow(deprecated)]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_connect(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE));
    config.build().into()
}

/// The SHA-256 of the file `path`, in hexadecimal.
pub fn sha256_of(path: &Path) -> io::Result<String> {
    sha256(File::open(path)?)
}

fn sha256(mut reader: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    while let read @ 1.. = reader.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
    }
    Ok(hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect())
}

#[cfg(test)]
mod tests;
