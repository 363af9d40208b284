//! Decodes PNG and JPEG files to pixels.

use crate::support::files::has_extension;
use anyhow::{Result, anyhow};
use image::imageops::FilterType;
use image::metadata::Orientation::{self, Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader, ImageResult, Limits};
use std::path::Path;

/// Whether `path` is named as a picture that can be read.
pub fn is_picture(path: &Path) -> bool {
    ["png", "jpg", "jpeg"]
        .iter()
        .any(|extension| has_extension(path, extension))
}

/// What can be told of a picture without decoding it.
pub struct PictureHeader {
    /// The picture's height and width, once it is upright.
    pub size: [usize; 2],
    pub is_grey: bool,
}

pub fn header(path: &Path) -> Result<PictureHeader> {
    read(path, |mut decoder| {
        let (width, height) = decoder.dimensions();
        let size = turned([height, width], decoder.orientation()?);
        Ok(PictureHeader {
            size: size.map(|length| length as usize),
            is_grey: !decoder.color_type().has_color(),
        })
    })
}

/// The height and the width of a picture of `size` after it is turned to or from `orientation`.
fn turned<T>([height, width]: [T; 2], orientation: Orientation) -> [T; 2] {
    match orientation {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [width, height],
        _ => [height, width],
    }
}

/// Decodes the picture at `path`, stretches it to `size`, and turns it upright if a camera noted that
/// it is not. Also describes what [`pixels`] will lose of it, apart from size and colour.
pub fn open(path: &Path, size: [usize; 2]) -> Result<(DynamicImage, Option<&'static str>)> {
    read(path, |mut decoder| {
        let orientation = decoder.orientation()?;
        Limits::default().reserve(decoder.total_bytes())?;
        let picture = DynamicImage::from_decoder(decoder)?;
        let loss = loss(&picture);
        // Turning is quicker after scaling, which leaves a photograph far fewer pixels.
        let mut picture = scaled(picture, turned(size, orientation));
        picture.apply_orientation(orientation);
        Ok((picture, loss))
    })
}

fn read<T>(path: &Path, work: impl FnOnce(Box<dyn ImageDecoder>) -> ImageResult<T>) -> Result<T> {
    let decoder = || {
        ImageReader::open(path)?
            .with_guessed_format()?
            .into_decoder()
    };
    // The error is kept as text, since the `image` crate's errors repeat their causes.
    (decoder().and_then(|decoder| work(Box::new(decoder))))
        .map_err(|error| anyhow!("cannot read the picture {}: {error}", path.display()))
}

fn loss(picture: &DynamicImage) -> Option<&'static str> {
    let colour = picture.color();
    if colour.bytes_per_pixel() > colour.channel_count() {
        return Some("only the upper 8 of 16 bits are read; save an array to keep them all");
    }
    let mut pixels = picture.as_bytes().chunks(colour.channel_count().into());
    let is_seen_through = colour.has_alpha() && pixels.any(|pixel| pixel.last() < Some(&u8::MAX));
    is_seen_through.then_some("transparency is dropped; paint the background if it matters")
}

/// The bytes of `picture`, stretched to `size`: grey, or red, green and blue.
pub fn pixels(picture: DynamicImage, size: [usize; 2], is_grey: bool) -> Vec<u8> {
    match is_grey {
        true => scaled(picture, size).into_luma8().into_raw(),
        false => scaled(picture, size).into_rgb8().into_raw(),
    }
}

/// `picture`, stretched to this height and width.
fn scaled(picture: DynamicImage, size: [usize; 2]) -> DynamicImage {
    let [height, width] = size.map(|length| length as u32);
    match picture.dimensions() == (width, height) {
        true => picture,
        false => picture.resize_exact(width, height, FilterType::Triangle),
    }
}
