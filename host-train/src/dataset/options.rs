//! The options that data is read with, which a model remembers so that later commands need no
//! flags.

use serde::{Deserialize, Serialize};

/// How data is read, beyond its label and group columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    /// The columns that are not channels, although they would be by default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// The decimal mark in a cell such as 1,234.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The encoding of text that is neither UTF-8 nor UTF-16.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    /// The ASCII character between cells. A space stands for any run of spaces and tabs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<u8>,
    /// The patterns that choose the files of a folder. One that starts with `!` leaves files out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The pattern that finds labels and groups in the files' paths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<String>,
    /// The names of the sensors, if a recording has a file for each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sensors: Vec<String>,
    /// Whether the user gave a rate, so that later logs with another one are resampled to it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resamples: bool,
    /// The number of values in a row, if each row held a window of all the channels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_values: Option<usize>,
    /// The name of the time column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// The unit of a time column that states none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_unit: Option<TimeUnit>,
    /// The time column's usual step, if its unit is in doubt. The data then has no rate, and later
    /// data is compared with this step instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_step: Option<f32>,
    /// Whether the rows are samples in time although each input is a single row.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub single_samples: bool,
    /// Whether arrays may have their channels before their samples or pixels, as PyTorch's do.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub channels_first: bool,
    /// If each row of a table is taken as a window of one channel, a checksum of the columns' names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_columns: Option<u32>,
    /// The rate that the training data was recorded at, if it was taken as sound. Later data is then
    /// resampled and padded too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sound_hertz: Option<f32>,
}

impl ReadOptions {
    /// Whether the training data was taken as words or other short sounds.
    pub fn is_sound(&self) -> bool {
        self.sound_hertz.is_some()
    }
}

/// The unit of a time column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    /// An hour, of 3600 seconds.
    H,
    /// A minute, of 60 seconds.
    Min,
    /// A second, the unit that all others are converted to.
    S,
    /// A thousandth of a second.
    Ms,
    /// A millionth of a second.
    Us,
    /// A billionth of a second.
    Ns,
}

impl TimeUnit {
    /// The likeliest unit of a time column that rises by `step`.
    pub(crate) fn likeliest(step: f64) -> Self {
        if step < 0.9 { Self::S } else { Self::Ms }
    }

    /// The seconds in one unit.
    pub(crate) fn seconds(self) -> f64 {
        match self {
            Self::H => 3600.0,
            Self::Min => 60.0,
            Self::S => 1.0,
            Self::Ms => 1e-3,
            Self::Us => 1e-6,
            Self::Ns => 1e-9,
        }
    }
}

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// A decimal point, as in 1,234.5.
    Point,
    /// A decimal comma, as in 1.234,5.
    Comma,
}

/// A legacy encoding, such as Shift JIS. The default is Windows-1252.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::WINDOWS_1252)
    }
}

impl TryFrom<String> for Encoding {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        encoding_rs::Encoding::for_label(name.as_bytes())
            .filter(|encoding| encoding.is_ascii_compatible())
            .map(Self)
            .ok_or("expected an encoding such as shift_jis, gbk, big5, euc-kr or windows-1251")
    }
}

impl From<Encoding> for &'static str {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name()
    }
}
