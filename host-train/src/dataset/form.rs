//! The forms that data takes: streams, tables, windows and images.

use super::Rate;

/// The form of a data set. Unless it is a stream, each recording is one input, independent of the
/// others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Samples in time, to be cut into windows.
    #[default]
    Stream,
    /// A row of a table.
    Table,
    /// A window of this many samples.
    Windows(usize),
    /// An image, whose samples are its pixels, row by row.
    Images {
        /// The number of rows of pixels.
        height: usize,
        /// The number of pixels in a row.
        width: usize,
    },
}

impl Form {
    /// The number of samples in each recording; `None` for a stream, where it varies.
    pub fn item_length(self) -> Option<usize> {
        match self {
            Self::Stream => None,
            Self::Table => Some(1),
            Self::Windows(length) => Some(length),
            Self::Images { height, width } => Some(height * width),
        }
    }

    /// The height and the width of the images; `None` for other forms.
    pub fn image_size(self) -> Option<(usize, usize)> {
        match self {
            Self::Images { height, width } => Some((height, width)),
            _ => None,
        }
    }

    /// Whether the recordings are images.
    pub fn is_image(self) -> bool {
        self.image_size().is_some()
    }

    /// The word for one input in a message.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Stream | Self::Windows(_) => "window",
            Self::Table => "row",
            Self::Images { .. } => "image",
        }
    }
}

/// The form that a command or a model expects its data to have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExpectedForm {
    /// The files decide the form. Rows are a stream if a time column shows one, and else a table.
    Detect,
    /// A table of independent rows.
    Table,
    /// Samples in time. If a rate is given, files that show their rate must agree with it.
    Stream(Option<Rate>),
    /// Images of this height and width. Pictures are scaled to it.
    Images([usize; 2]),
}

impl ExpectedForm {
    /// The rate that a stream is expected to have.
    pub fn rate(self) -> Option<Rate> {
        match self {
            Self::Stream(rate) => rate,
            _ => None,
        }
    }
}
