//! Made-up images, and files of them.

use super::logs::random;
use image::GrayImage;
use rand::RngExt;
use std::fs;
use std::path::Path;

/// A noisy grey image whose stripes lie one of four ways, as `class` says.
pub fn stripes(class: usize, [height, width]: [usize; 2], seed: u64) -> Vec<u8> {
    let random = &mut random(seed);
    let shift = random.random_range(0..2);
    let pixel = |index: usize| {
        let y = index / width;
        let x = index % width;
        let along = [y, x, x + y, x + height - y][class % 4] + shift;
        (along / 2 % 2 * 150) as u8 + random.random_range(0..100)
    };
    (0..height * width).map(pixel).collect()
}

/// An IDX file of unsigned bytes.
pub fn idx(shape: &[usize], bytes: &[u8]) -> Vec<u8> {
    let lengths = shape
        .iter()
        .flat_map(|&length| (length as u32).to_be_bytes());
    [
        vec![0, 0, 8, shape.len() as u8],
        lengths.collect(),
        bytes.to_vec(),
    ]
    .concat()
}

/// Writes MNIST's two files for `split`, with `count` images of `classes` in turn.
pub fn split(folder: &Path, split: &str, count: usize, classes: &[usize], size: [usize; 2]) {
    let classes = Vec::from_iter(classes.iter().copied().cycle().take(count));
    let image = |(index, &class)| stripes(class, size, (index + 10_000 * split.len()) as u64);
    let images = Vec::from_iter(classes.iter().enumerate().flat_map(image));
    let labels = Vec::from_iter(classes.iter().map(|&class| class as u8));
    fs::create_dir_all(folder).unwrap();
    let write =
        |name, bytes| fs::write(folder.join(format!("{split}-{name}-ubyte")), bytes).unwrap();
    write("images-idx3", idx(&[count, size[0], size[1]], &images));
    write("labels-idx1", idx(&[count], &labels));
}

/// Writes small stand-ins for Fashion-MNIST, MNIST and KMNIST, in a `--data-dir`.
pub fn sets(root: &Path) {
    for (name, classes) in [
        ("fashion-mnist", [0, 1]),
        ("MNIST/raw", [2, 3]),
        ("kmnist", [3, 3]),
    ] {
        split(&root.join(name), "train", 300, &classes, [28, 28]);
        split(&root.join(name), "t10k", 60, &classes, [28, 28]);
    }
}

/// Saves [`stripes`] as a picture, in the format that `path` names.
pub fn save(path: &Path, class: usize, size @ [height, width]: [usize; 2], seed: u64) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let picture = GrayImage::from_raw(width as u32, height as u32, stripes(class, size, seed));
    picture.unwrap().save(path).unwrap();
}
