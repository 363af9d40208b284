//! The layout in which each data set is published.

use super::images::{Images, Pixels};
use super::{ImageSet, ImageSplit};
use crate::fit::nn::TensorShape;
use crate::formats::gzip::unpacked;
use crate::formats::idx::Idx;
use anyhow::{Context, Result, anyhow, bail, ensure};
use matfile::{MatFile, NumericData};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The shape of CIFAR-100's and SVHN's images.
const TINY: TensorShape = TensorShape::new(32, 32, 3);
/// Food-101's photographs have many sizes, and are scaled to one.
const PHOTO: TensorShape = TensorShape::new(224, 224, 3);

/// The file `name` in `folder`, or else its gzipped form.
pub fn file(folder: &Path, name: &str) -> PathBuf {
    let plain = folder.join(name);
    match plain.exists() {
        true => plain,
        false => folder.join(format!("{name}.gz")),
    }
}

/// Reads one `split` of `set` from `folder`.
pub fn read(set: ImageSet, split: ImageSplit, folder: &Path) -> Result<Images> {
    let files = Vec::from_iter(set.files(split).iter().map(|name| file(folder, name)));
    let images = match set {
        ImageSet::FashionMnist | ImageSet::Mnist | ImageSet::Kmnist => mnist(&files[0], &files[1]),
        ImageSet::Food101 => food(&files[0], folder),
        ImageSet::Cifar100 => cifar(&files[0]),
        ImageSet::Svhn => svhn(&files[0]),
    };
    images.with_context(|| files[0].display().to_string())
}

fn numbered(classes: usize) -> Vec<String> {
    (0..classes).map(|class| class.to_string()).collect()
}

fn mnist(images: &Path, labels: &Path) -> Result<Images> {
    let images = Idx::read(images)?;
    let [_, height, width] = images.shape[..] else {
        bail!(
            "its shape is {:?}, which is not that of grey images",
            images.shape
        );
    };
    let classes = Idx::read(labels).and_then(Idx::into_bytes);
    let classes = classes.with_context(|| format!("its labels in {}", labels.display()))?;
    let pixels = Pixels::Bytes(TensorShape::new(height, width, 1), images.into_bytes()?);
    Images::new(
        pixels,
        classes.into_iter().map(usize::from).collect(),
        numbered(10),
    )
}

/// Reads CIFAR-100's records of a coarse label, a fine label and three planes of colour.
fn cifar(path: &Path) -> Result<Images> {
    let mut bytes = Vec::new();
    let record = 2 + TINY.values();
    let plane = TINY.height * TINY.width;
    unpacked(path)?.read_to_end(&mut bytes)?;
    ensure!(
        bytes.len().is_multiple_of(record),
        "it is not whole records of {record} bytes; it must be CIFAR-100's binary version"
    );
    let pixels = bytes
        .chunks(record)
        .flat_map(|record| (0..TINY.values()).map(move |i| record[2 + i % 3 * plane + i / 3]));
    let classes = bytes
        .chunks(record)
        .map(|record| record[1].into())
        .collect();
    Images::new(
        Pixels::Bytes(TINY, pixels.collect()),
        classes,
        numbered(100),
    )
}

/// Reads SVHN's MATLAB file. In its images `X`, rows run fastest and colours slowest; its labels
/// `y` have 10 for 0.
fn svhn(path: &Path) -> Result<Images> {
    let file = MatFile::parse(unpacked(path)?)
        .map_err(|_| anyhow!("it is not a whole MATLAB file of level 5"))?;
    let array = |name| (file.find_by_name(name)).with_context(|| format!("it has no array {name}"));
    let images = array("X")?;
    let labels = array("y")?;
    let (NumericData::UInt8 { real: bytes, .. }, [32, 32, 3, ..]) =
        (images.data(), &images.size()[..])
    else {
        bail!("its X is not bytes of shape 32×32×3×N");
    };
    let digits: Vec<usize> = match labels.data() {
        NumericData::UInt8 { real, .. } => real.iter().map(|&y| y.into()).collect(),
        NumericData::Double { real, .. } => real.iter().map(|&y| y as usize).collect(),
        _ => bail!("its y is neither bytes nor doubles"),
    };
    let side = TINY.height;
    let pixels = bytes.chunks_exact(TINY.values()).flat_map(|image| {
        (0..TINY.values())
            .map(move |i| image[i / 3 / side + side * (i / 3 % side + side * (i % 3))])
    });
    let classes = digits
        .into_iter()
        .map(|digit| if digit == 10 { 0 } else { digit });
    Images::new(
        Pixels::Bytes(TINY, pixels.collect()),
        classes.collect(),
        numbered(10),
    )
}

/// Reads Food-101's `list` of lines such as `pizza/1008844`, each of which names a photograph.
fn food(list: &Path, folder: &Path) -> Result<Images> {
    let lines = |path: &Path| {
        let text = io::read_to_string(unpacked(path)?)?;
        anyhow::Ok(Vec::from_iter(text.split_whitespace().map(String::from)))
    };
    let labels = lines(&folder.join("meta/classes.txt")).context("meta/classes.txt")?;
    let mut paths = Vec::new();
    let mut classes = Vec::new();
    for line in lines(list)? {
        let class = labels
            .iter()
            .position(|label| line.split('/').next() == Some(label));
        classes.push(class.with_context(|| format!("{line:?} is of no class in classes.txt"))?);
        let path = folder.join(format!("images/{line}.jpg"));
        ensure!(
            path.is_file(),
            "it lists {}, which is missing",
            path.display()
        );
        paths.push(path);
    }
    Images::new(Pixels::Files(PHOTO, paths), classes, labels)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    /// Checks that the second image has `class`, and is black but for (10, 20, 30) in row 1 and
    /// column 2.
    fn check(images: &Images, class: usize) -> Result<()> {
        let mut expected = vec![0; TINY.values()];
        expected[3 * (32 + 2)..][..3].copy_from_slice(&[10, 20, 30]);
        assert_eq!((images.bytes(1)?, images.classes[1]), (expected, class));
        Ok(())
    }

    #[test]
    fn cifars_planes_become_pixels() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let mut bytes = vec![0; 2 * 3074];
        for (at, byte) in [
            (0, 19),
            (1, 99),
            (2 + 34, 10),
            (2 + 1024 + 34, 20),
            (2 + 2048 + 34, 30),
        ] {
            bytes[3074 + at] = byte;
        }
        let read = |bytes: &[u8]| {
            fs::write(folder.path().join("test.bin"), bytes)?;
            read(ImageSet::Cifar100, ImageSplit::Test, folder.path())
        };
        assert!(format!("{:#}", read(&bytes[1..]).unwrap_err()).contains("whole records"));
        check(&read(&bytes)?, 99)
    }

    /// SciPy's `savemat` wrote the file, with compression.
    #[test]
    fn svhns_columns_become_rows_and_ten_becomes_zero() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let bytes = include_bytes!("svhn-like.mat");
        let read = |bytes: &[u8]| {
            fs::write(folder.path().join("test_32x32.mat"), bytes)?;
            read(ImageSet::Svhn, ImageSplit::Test, folder.path())
        };
        assert!((0..bytes.len()).all(|length| read(&bytes[..length]).is_err()));
        check(&read(bytes)?, 0)
    }
}
