//! Decodes PNG and JPEG files to pixels.

use crate::support::files::has_extension;
use anyhow::{Result, anyhow};
use image::imageops::FilterType;
use image::metadata::Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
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
        let size = match decoder.orientation()? {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => [width, height],
            _ => [height, width],
        };
        Ok(PictureHeader {
            size: size.map(|length| length as usize),
            is_grey: !decoder.color_type().has_color(),
        })
    })
}

/// Decodes the picture at `path`, and turns it upright if a camera noted that it is not.
pub fn open(path: &Path) -> Result<DynamicImage> {
    read(path, |mut decoder| {
        let orientation = decoder.orientation()?;
        Limits::default().reserve(decoder.total_bytes())?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok(picture)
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

/// Describes what [`pixels`] would lose of `picture`, apart from size and colour.
pub fn loss(picture: &DynamicImage) -> Option<&'static str> {
    let colour = picture.color();
    if colour.bytes_per_pixel() > colour.channel_count() {
        return Some("only the upper 8 of 16 bits are read; save an array to keep them all");
    }
    let is_seen_through =
        colour.has_alpha() && picture.pixels().any(|(.., pixel)| pixel[3] < u8::MAX);
    is_seen_through.then_some("transparency is dropped; paint the background if it matters")
}

/// The bytes of `picture`, stretched to this height and width: grey, or red, green and blue.
pub fn pixels(mut picture: DynamicImage, [height, width]: [usize; 2], is_grey: bool) -> Vec<u8> {
    let height = height as u32;
    let width = width as u32;
    if (picture.height(), picture.width()) != (height, width) {
        picture = picture.resize_exact(width, height, FilterType::Triangle);
    }
    match is_grey {
        true => picture.into_luma8().into_raw(),
        false => picture.into_rgb8().into_raw(),
    }
}
