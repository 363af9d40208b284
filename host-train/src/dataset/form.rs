//! What a command expects of its data.

use super::Rate;

/// What a recording is. In every form but a stream, it is one input, independent of the others.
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
        /// Its rows.
        height: usize,
        /// The pixels in each.
        width: usize,
    },
}

impl Form {
    /// The samples in each recording, unless that varies.
    pub fn item_length(self) -> Option<usize> {
        match self {
            Self::Stream => None,
            Self::Table => Some(1),
            Self::Windows(length) => Some(length),
            Self::Images { height, width } => Some(height * width),
        }
    }

    /// The height and the width, if these are images.
    pub fn image_size(self) -> Option<(usize, usize)> {
        match self {
            Self::Images { height, width } => Some((height, width)),
            _ => None,
        }
    }

    /// Whether these are images.
    pub fn is_image(self) -> bool {
        self.image_size().is_some()
    }

    /// What one input is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Stream | Self::Windows(_) => "window",
            Self::Table => "row",
            Self::Images { .. } => "image",
        }
    }
}

/// What the inputs are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Whatever the files show. Rows are a stream if a time column shows one, and else a table.
    Detect,
    /// Independent rows.
    Table,
    /// Samples, at this rate if one is given and the files show theirs.
    Stream(Option<Rate>),
    /// Images of this height and width. Pictures are scaled to it.
    Images([usize; 2]),
}
