//! Labelled images, as networks and as the device take them.

use crate::dataset::{Dataset, Form, Recording};
use crate::fit::nn::TensorShape;
use crate::fit::train::Inputs;
use crate::formats::picture;
use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor};
use image::{DynamicImage, GrayImage, RgbImage};
use rayon::prelude::*;
use std::path::PathBuf;

/// The storage of a data set's pixels.
#[derive(Debug)]
pub(super) enum Pixels {
    /// Pixels in memory, with one or three channels.
    Bytes(TensorShape, Vec<u8>),
    /// Picture files, which are read when needed. The shape is the default to scale them to.
    Files(TensorShape, Vec<PathBuf>),
}

/// One or more images, each with its class.
#[derive(Debug)]
pub struct Images {
    pixels: Pixels,
    /// The size and the channels that the images are converted to.
    pub shape: TensorShape,
    /// Each image's index in `labels`.
    pub classes: Vec<usize>,
    /// The names of the classes.
    pub labels: Vec<String>,
}

impl Images {
    pub(super) fn new(pixels: Pixels, classes: Vec<usize>, labels: Vec<String>) -> Result<Self> {
        let (shape, count) = match &pixels {
            Pixels::Bytes(shape, bytes) => (*shape, bytes.len() / shape.values()),
            Pixels::Files(shape, paths) => (*shape, paths.len()),
        };
        ensure!(count > 0, "it holds no images");
        ensure!(
            count == classes.len(),
            "it has {count} images but {} labels",
            classes.len()
        );
        if let Some(class) = classes.iter().find(|&&class| class >= labels.len()) {
            anyhow::bail!(
                "it has the label {class}, but there are {} classes",
                labels.len()
            );
        }
        Ok(Self {
            pixels,
            shape,
            classes,
            labels,
        })
    }

    /// The same images in another shape.
    pub fn shaped(self, shape: TensorShape) -> Self {
        Self { shape, ..self }
    }

    /// The indices of at most `most` images, evenly spread, since some data sets are sorted by
    /// class.
    pub fn spread(&self, most: usize) -> Vec<usize> {
        let count = self.classes.len();
        let taken = most.min(self.classes.len());
        (0..taken).map(|index| index * count / taken).collect()
    }

    /// A checksum that tells these images from others, wherever they are stored. Picture files
    /// count by their names alone.
    pub fn checksum(&self) -> String {
        let mut sum = flate2::Crc::new();
        match &self.pixels {
            Pixels::Bytes(_, bytes) => sum.update(bytes),
            Pixels::Files(_, paths) => {
                let names = paths.iter().filter_map(|path| path.file_name());
                names.for_each(|name| sum.update(name.as_encoded_bytes()));
            }
        }
        (self.classes.iter()).for_each(|&class| sum.update(&(class as u32).to_le_bytes()));
        format!("{:08x}", sum.sum())
    }

    /// The pixels of the image at `index`, converted to `shape`.
    pub fn bytes(&self, index: usize) -> Result<Vec<u8>> {
        let size = [self.shape.height, self.shape.width];
        let picture = match &self.pixels {
            Pixels::Files(_, paths) => picture::open(&paths[index], size)?.0,
            Pixels::Bytes(stored, bytes) => {
                let bytes = bytes[index * stored.values()..][..stored.values()].to_vec();
                let width = stored.width as u32;
                let height = stored.height as u32;
                let picture = match stored.channels {
                    _ if *stored == self.shape => return Ok(bytes),
                    1 => GrayImage::from_raw(width, height, bytes).map(DynamicImage::from),
                    _ => RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
                };
                picture.context("an image has the wrong size")?
            }
        };
        Ok(picture::pixels(picture, size, self.shape.channels == 1))
    }

    /// The images at `indices`, as `train` would read them.
    pub fn dataset(&self, indices: &[usize]) -> Result<Dataset> {
        let TensorShape {
            height,
            width,
            channels,
        } = self.shape;
        let recording = |&index: &usize| {
            let values = self.bytes(index)?.into_iter().map(f32::from).collect();
            let label = &self.labels[self.classes[index]];
            Ok(Recording::item(
                "the data set".into(),
                index,
                Some(label.as_str().into()),
                values,
            ))
        };
        let recordings = indices.iter().map(recording).collect::<Result<_>>()?;
        Ok(Dataset::of_items(
            Form::Images { height, width },
            channels,
            recordings,
        ))
    }
}

/// Each byte is divided by 255, as for the 2024 paper's networks.
impl Inputs for Images {
    fn values(&self) -> usize {
        self.shape.values()
    }

    fn batch(&self, indices: &[usize]) -> Result<Tensor> {
        let bytes = |&index: &usize| self.bytes(index);
        let images: Vec<_> = match self.pixels {
            // Decoding is slow enough to keep a GPU waiting.
            Pixels::Files(..) => indices.par_iter().map(bytes).collect::<Result<_>>()?,
            Pixels::Bytes(..) => indices.iter().map(bytes).collect::<Result<_>>()?,
        };
        let values = images
            .concat()
            .into_iter()
            .map(|byte| f32::from(byte) / 255.0);
        Ok(Tensor::from_vec(
            values.collect(),
            self.shape.batch(indices.len()),
            &Device::Cpu,
        )?)
    }
}
