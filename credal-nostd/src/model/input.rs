//! The records that describe a model's input: the sensor, the size of an image, and the names.

use crate::record::{Reader, Tag, file_layout, limits, size};
use crate::signal::{HealthLimits, Scaling, WindowShape};
use core::iter;
use zerocopy::little_endian::{F32, U32};

pub const INPUT_TAG: Tag = *b"INPT";
pub const IMAGE_TAG: Tag = *b"IMAG";
pub const NAMES_TAG: Tag = *b"NAME";

file_layout! {
    /// The start of the input's record. Each channel's `Scaling` follows, then each channel's
    /// `HealthLimits`, and then any steps of imported members.
    pub struct InputHeader {
        pub channels: U32,
        pub window: U32,
        pub hop: U32,
        /// The sample rate, or 0 if it is unknown.
        pub rate_hz: F32,
        /// 1 if the unit of time was guessed, and otherwise 0.
        pub rate_guessed: U32,
    }

    pub struct ImageRecord {
        pub height: U32,
        pub width: U32,
    }

    /// The start of the names' record. The texts follow.
    pub struct NamesHeader {
        pub classes: U32,
    }
}

/// The sensor's side of a model.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub window: usize,
    pub hop: usize,
    pub rate_hz: f32,
    pub rate_guessed: bool,
    pub scalings: &'a [Scaling],
    pub health: &'a [HealthLimits],
    /// The steps of imported members' inputs, if they differ.
    pub steps: &'a [F32],
}

impl<'a> Input<'a> {
    pub fn read(record: &mut Reader<'a>) -> Option<Self> {
        let header: &InputHeader = record.value()?;
        let channels = size(header.channels, limits::CHANNELS)?;
        let input = Self {
            window: size(header.window, limits::WINDOW)?,
            hop: size(header.hop, limits::HOP)?,
            rate_hz: header.rate_hz.get(),
            rate_guessed: header.rate_guessed != 0,
            scalings: record.slice(channels)?,
            health: record.slice(channels)?,
            steps: record.slice((record.0.len() / size_of::<F32>()).min(limits::MEMBERS))?,
        };
        let is_valid = channels * input.window <= limits::WINDOW_VALUES
            && header.rate_guessed == u32::from(input.rate_guessed)
            && input.rate_hz.to_bits() < f32::INFINITY.to_bits()
            && input.scalings.iter().all(Scaling::is_valid)
            && input.health.iter().all(HealthLimits::is_valid);
        is_valid.then_some(input)
    }

    /// Reads the height and the width of the image that a window is.
    pub fn read_image(&self, record: &mut Reader<'_>) -> Option<(usize, usize)> {
        let fields: &ImageRecord = record.value()?;
        let height = size(fields.height, limits::WINDOW)?;
        let width = size(fields.width, limits::WINDOW)?;
        (height * width == self.window && self.hop == self.window).then_some((height, width))
    }

    pub fn shape(&self) -> WindowShape {
        WindowShape {
            channels: self.scalings.len(),
            length: self.window,
        }
    }
}

/// The labels, the channels' names, and the names of the label and group columns.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub classes: usize,
    texts: Reader<'a>,
}

impl<'a> Names<'a> {
    pub fn read(record: &mut Reader<'a>, channels: usize) -> Option<Self> {
        let header: &NamesHeader = record.value()?;
        let names = Self {
            classes: size(header.classes, limits::CLASSES)?,
            texts: *record,
        };
        for _ in 0..names.classes + channels + 2 {
            record.text()?;
        }
        Some(names)
    }

    /// Every text, in order. One that is not UTF-8 reads as U+FFFD. The encoding is checked here
    /// rather than in parsing, so that only firmware that prints names links the check.
    pub fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut texts = self.texts;
        iter::from_fn(move || Some(str::from_utf8(texts.text()?).unwrap_or("\u{FFFD}")))
    }
}
