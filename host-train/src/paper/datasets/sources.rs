//! Finding a data set: in the user's folders, in Debian's package, or in the cache.

use super::catalogue::RESNET_18;
use super::download::{self, Download};
use super::{ImageSet, ImageSplit, Images, formats};
use crate::support::ui::{Ui, list};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// The folder that Debian's `dataset-*` packages install into.
const DEBIAN: &str = "/usr/share/datasets";

/// The places where data sets are looked for, and downloaded from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Folders that have a subfolder named for each data set.
    pub data_dir: Vec<PathBuf>,
    /// The folder that keeps downloads, in place of the user's cache.
    pub cache_dir: Option<PathBuf>,
    /// A URL that serves `SET/FILE`, in place of the publishers' addresses.
    pub mirror: Option<String>,
    /// Whether downloads are forbidden.
    pub offline: bool,
}

impl Sources {
    /// Loads one split of a data set, and downloads it first if need be.
    pub fn load(&self, set: ImageSet, split: ImageSplit, ui: &Ui) -> Result<Images> {
        for folder in &self.data_dir {
            ensure!(
                folder.is_dir(),
                "--data-dir {} is not a folder",
                folder.display()
            );
        }
        let roots = self
            .data_dir
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new(DEBIAN)]);
        let found = roots
            .flat_map(|root| folders(root, set))
            .find(|folder| holds(folder, set, split));
        let folder = found
            .map_or_else(|| self.cached(set, split, ui), Ok)
            .with_context(|| {
                format!(
                    "no --data-dir has a folder {set} with {}",
                    list(set.files(split))
                )
            })?;
        let images = formats::read(set, split, &folder)?;
        ui.say(format_args!(
            "Read {} images of {set} from {}",
            images.classes.len(),
            folder.display()
        ));
        if images.classes.len() != set.images(split) {
            ui.warn(format_args!(
                "that part of {set} is published with {} images",
                set.images(split)
            ));
        }
        Ok(images)
    }

    /// The file of ResNet-18's ImageNet weights.
    pub fn resnet_weights(&self, ui: &Ui) -> Result<PathBuf> {
        let (cache, _lock) = self.lock("resnet18")?;
        (self.file("resnet18", &RESNET_18, &cache, ui)).context("no --weights were given")
    }

    /// The cache's folder that holds `split` of `set`, which is downloaded if need be.
    fn cached(&self, set: ImageSet, split: ImageSplit, ui: &Ui) -> Result<PathBuf> {
        let name = set.to_string();
        let (mut folder, _lock) = self.lock(&name)?;
        for download in set.downloads(split) {
            if !download.name().ends_with(".tar.gz") {
                self.file(&name, download, &folder, ui)?;
                continue;
            }
            let contents = folder.join("contents");
            if !contents.exists() {
                let archive = self.file(&name, download, &folder, ui)?;
                ui.say("Unpacking it");
                download::unpack(&archive, &contents)
                    .with_context(|| format!("cannot unpack {}", archive.display()))?;
            }
            folder = contents;
        }
        Ok(folder)
    }

    /// The cache's folder `name`, and a lock that makes other jobs wait for it.
    fn lock(&self, name: &str) -> Result<(PathBuf, File)> {
        let cache = (self.cache_dir.clone()).or_else(crate::support::files::cache);
        let folder = cache
            .context("this user has no cache folder; pass --cache-dir")?
            .join(name);
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(".lock")));
        let lock = lock.with_context(|| format!("cannot write into {}", folder.display()))?;
        // Some network file systems have no locks; the checksums still guard the files there.
        let _ = lock.lock();
        Ok((folder, lock))
    }

    fn file(&self, set: &str, download: &Download, folder: &Path, ui: &Ui) -> Result<PathBuf> {
        let name = download.name();
        let path = folder.join(download.name());
        if !path.exists() {
            ensure!(
                !self.offline,
                "--offline forbids downloading {}",
                download.url
            );
            let mirrored = (self.mirror.as_ref())
                .map(|url| format!("{}/{set}/{name}", url.trim_end_matches('/')));
            download.fetch(mirrored.as_deref().unwrap_or(download.url), &path, ui)?;
        }
        Ok(path)
    }
}

/// The folders at or just below `root` that are named for `set`, the shortest name first.
///
/// The name matters: MNIST and its two relatives call their files alike.
fn folders(root: &Path, set: ImageSet) -> Vec<PathBuf> {
    let letters = |name: &str| {
        name.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let name = |folder: &Path| {
        let folder = std::path::absolute(folder).unwrap_or_default();
        letters(&folder.file_name().unwrap_or_default().to_string_lossy())
    };
    let below = fs::read_dir(root).into_iter().flatten().flatten();
    let mut named = Vec::from_iter(below.map(|entry| entry.path()).chain([root.into()]));
    let names = ["", "binary", "sample"].map(|suffix| letters(&set.to_string()) + suffix);
    named.retain(|folder| names.contains(&name(folder)));
    named.sort_by_key(|folder| (name(folder).len(), folder.clone()));
    // torchvision keeps IDX files in `raw`, and SVHN's, whose names are their own, in its root.
    let mut folders = Vec::from_iter(
        named
            .into_iter()
            .flat_map(|folder| [folder.clone(), folder.join("raw")]),
    );
    folders.extend((set == ImageSet::Svhn).then(|| root.into()));
    folders
}

fn holds(folder: &Path, set: ImageSet, split: ImageSplit) -> bool {
    (set.files(split).iter()).all(|name| formats::file(folder, name).is_file())
}
