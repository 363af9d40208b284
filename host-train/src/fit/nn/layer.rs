//! Hidden layers as users write them, such as `conv:16:k3:s2:p1`.

use anyhow::{Context, Error, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::str::FromStr;

/// The largest number that a layer's description may hold.
const LARGEST: usize = 4096;

/// A square kernel, or on a stream one along time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub size: usize,
    pub stride: usize,
    /// The padding on every side of the input.
    pub padding: usize,
}

impl Kernel {
    /// A kernel without padding.
    pub const fn new(size: usize, stride: usize) -> Self {
        Self {
            size,
            stride,
            padding: 0,
        }
    }

    /// A kernel padded so that an odd size keeps the input's length at a stride of 1.
    pub const fn padded(size: usize, stride: usize) -> Self {
        Self {
            size,
            stride,
            padding: size / 2,
        }
    }
}

/// A hidden layer as `--layers` describes it. A ReLU follows each layer that has weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum LayerSpec {
    /// A fully connected layer with this many units.
    Dense(usize),
    /// A convolution with this many filters.
    Convolution(usize, Kernel),
    /// A convolution with one filter for each channel.
    Depthwise(Kernel),
    /// Max pooling; without a kernel, over the whole input.
    MaxPool(Option<Kernel>),
    /// Average pooling; without a kernel, over the whole input.
    AveragePool(Option<Kernel>),
}

impl FromStr for LayerSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = Vec::from_iter(text.trim().split(':'));
        let pool = |options: &[&str]| {
            (!options.is_empty())
                .then(|| kernel(options, true))
                .transpose()
        };
        Ok(match parts[..] {
            ["dense", units] => Self::Dense(number(units, 1)?),
            ["conv", filters, ref options @ ..] => {
                Self::Convolution(number(filters, 1)?, kernel(options, false)?)
            }
            ["depthwise", ref options @ ..] => Self::Depthwise(kernel(options, false)?),
            ["max", ref options @ ..] => Self::MaxPool(pool(options)?),
            ["avg", ref options @ ..] => Self::AveragePool(pool(options)?),
            _ => bail!(
                "expected conv:FILTERS:kN, depthwise:kN, max, max:kN, avg, avg:kN or dense:UNITS"
            ),
        })
    }
}

fn kernel(options: &[&str], is_pool: bool) -> Result<Kernel> {
    let mut size = None;
    let mut stride = None;
    let mut padding = None;
    for option in options {
        let (place, least, digits) = match option.split_at_checked(1) {
            Some(("k", digits)) => (&mut size, 1, digits),
            Some(("s", digits)) => (&mut stride, 1, digits),
            Some(("p", digits)) => (&mut padding, 0, digits),
            _ => bail!("{option:?} is not a size (k3), a stride (s2) or a padding (p1)"),
        };
        let earlier = place.replace(number(digits, least)?);
        ensure!(earlier.is_none(), "{option:?} repeats an option");
    }
    let size = size.context("the kernel needs a size, such as k3")?;
    let padding = padding.unwrap_or(0);
    ensure!(padding < size, "the padding must be less than the size");
    Ok(Kernel {
        size,
        stride: stride.unwrap_or(if is_pool { size } else { 1 }),
        padding,
    })
}

fn number(text: &str, least: usize) -> Result<usize> {
    let number = text.parse().ok().filter(|n| (least..=LARGEST).contains(n));
    number.with_context(|| format!("{text:?} is not a number from {least} to {LARGEST}"))
}

impl Display for LayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, kernel, is_pool) = match *self {
            Self::Dense(units) => (format!("dense:{units}"), None, false),
            Self::Convolution(filters, kernel) => (format!("conv:{filters}"), Some(kernel), false),
            Self::Depthwise(kernel) => ("depthwise".into(), Some(kernel), false),
            Self::MaxPool(kernel) => ("max".into(), kernel, true),
            Self::AveragePool(kernel) => ("avg".into(), kernel, true),
        };
        f.write_str(&name)?;
        if let Some(kernel) = kernel {
            write!(f, ":k{}", kernel.size)?;
            if kernel.stride != if is_pool { kernel.size } else { 1 } {
                write!(f, ":s{}", kernel.stride)?;
            }
            if kernel.padding > 0 {
                write!(f, ":p{}", kernel.padding)?;
            }
        }
        Ok(())
    }
}

impl From<LayerSpec> for String {
    fn from(layer: LayerSpec) -> Self {
        layer.to_string()
    }
}

impl TryFrom<String> for LayerSpec {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layers_read_as_they_print() {
        let cases = [
            ("dense:48", LayerSpec::Dense(48)),
            ("conv:8:k5", LayerSpec::Convolution(8, Kernel::new(5, 1))),
            (
                "depthwise:k3:s2:p1",
                LayerSpec::Depthwise(Kernel::padded(3, 2)),
            ),
            ("max:k2", LayerSpec::MaxPool(Some(Kernel::new(2, 2)))),
            ("avg:k3:s1", LayerSpec::AveragePool(Some(Kernel::new(3, 1)))),
            ("avg", LayerSpec::AveragePool(None)),
        ];
        for (text, layer) in cases {
            assert_eq!(text.parse::<LayerSpec>().unwrap(), layer);
            assert_eq!(layer.to_string(), text);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("conv:8", "needs a size"),
            ("conv:0:k3", "\"0\" is not a number"),
            ("max:k2:p2", "less than the size"),
            ("max:k2:k3", "repeats"),
            ("max:é", "is not a size"),
            ("relu", "expected conv"),
        ] {
            let error = text.parse::<LayerSpec>().unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
