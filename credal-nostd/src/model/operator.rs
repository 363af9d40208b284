//! The code that firmware links only if it names it.

use super::format::{self, Tag};
use super::reader::Reader;
use super::records::Input;
use super::{layers, records};
use crate::net::{Arena, AveragePool, Convolution, Layer, MaxPool, Sizes};
use crate::signal::Features;
use crate::{CredalSlice, Error, ModelError, Policy, Scores};
use core::fmt;

/// The code for one optional part of a model, for [`Model::parse_with`](crate::Model::parse_with).
#[derive(Clone, Copy)]
pub struct Operator {
    /// Of the record that needs it.
    tag: Tag,
    code: Code,
}

#[derive(Clone, Copy)]
pub enum Code {
    /// Both take a layer's record, and the member's records after it.
    Layer {
        check: for<'a> fn(&mut Reader<'a>, &mut Reader<'a>) -> Option<Sizes>,
        run: for<'a> fn(&mut Reader<'a>, &mut Reader<'a>, &mut Arena<'_>) -> Option<()>,
    },
    Features(ReadFeatures),
    Scores(Scorer),
}

/// Reads and checks a record of features.
pub type ReadFeatures = for<'a> fn(&mut Reader<'a>, &Input<'_>) -> Option<Features<'a>>;

/// A policy's scores of a credal set.
pub type Scorer = fn(&Policy, &CredalSlice<'_>) -> Result<Scores, Error>;

impl Operator {
    /// Convolution in one or two dimensions.
    pub const CONVOLUTION: Self = Self {
        tag: format::CONVOLUTION,
        code: Code::Layer {
            check: |record, rest| {
                let layer = pooled_convolution(record, rest)?;
                let filters = layer.filters;
                (filters.is_valid() && filters.requantiser.range.fits_i8()).then(|| layer.sizes())
            },
            run: |record, rest, arena| pooled_convolution(record, rest)?.run(arena),
        },
    };

    /// Depthwise convolution.
    pub const DEPTHWISE: Self = Self {
        tag: format::DEPTHWISE,
        code: Code::Layer {
            check: |record, _| {
                let layer = layers::depthwise(record)?;
                let requantiser = layer.requantiser;
                (requantiser.is_valid() && requantiser.range.fits_i8()).then(|| layer.sizes())
            },
            run: |record, _, arena| layers::depthwise(record)?.run(arena),
        },
    };

    /// Max pooling.
    pub const MAX_POOL: Self = Self {
        tag: format::MAX_POOL,
        code: Code::Layer {
            check: |record, _| Some(MaxPool(layers::pool(record)?).sizes()),
            run: |record, _, arena| MaxPool(layers::pool(record)?).run(arena),
        },
    };

    /// Average pooling.
    pub const AVERAGE_POOL: Self = Self {
        tag: format::AVERAGE_POOL,
        code: Code::Layer {
            check: |record, _| Some(AveragePool(layers::pool(record)?).sizes()),
            run: |record, _, arena| AveragePool(layers::pool(record)?).run(arena),
        },
    };

    /// The mean over a whole image or window, in an imported member.
    pub const MEAN: Self = Self {
        tag: format::MEAN,
        code: Code::Layer {
            check: |record, _| Some(layers::mean(record)?.sizes()),
            run: |record, _, arena| layers::mean(record)?.run(arena),
        },
    };

    /// The input of an imported member.
    pub const LOOKUP: Self = Self {
        tag: format::LOOKUP,
        code: Code::Layer {
            check: |record, _| Some(layers::lookup(record)?.sizes()),
            run: |record, _, arena| layers::lookup(record)?.run(arena),
        },
    };

    /// Features that are the samples themselves or their levels, as for tables and images.
    pub const SAMPLES: Self = Self {
        tag: format::FEATURES,
        code: Code::Features(records::plain),
    };

    /// Spectral features, which a model of a stream has by default.
    pub const SPECTRUM: Self = Self {
        tag: format::SPECTRUM,
        code: Code::Features(records::spectral),
    };

    /// A log-mel spectrogram, which a model of sound has by default.
    pub const MEL: Self = Self {
        tag: format::MEL,
        code: Code::Features(records::mel),
    };

    /// A policy in any loss but the zero-one.
    pub const LOSSES: Self = Self {
        tag: format::POLICY,
        code: Code::Scores(|policy, set| policy.scores(set)),
    };

    /// Every operator of this release.
    pub const ALL: &[Self] = &[
        Self::CONVOLUTION,
        Self::DEPTHWISE,
        Self::MAX_POOL,
        Self::AVERAGE_POOL,
        Self::SPECTRUM,
        Self::LOSSES,
        Self::MEAN,
        Self::LOOKUP,
        Self::MEL,
        Self::SAMPLES,
    ];
}

/// The code for a `record`, if it is among `operators`.
#[inline]
pub fn find(operators: &[Operator], record: Tag) -> Result<&Code, ModelError> {
    let found = operators.iter().find(|operator| operator.tag == record);
    Ok(&found.ok_or(ModelError::NotLinked { record })?.code)
}

/// The convolution in `record`. If it takes in a max pool, `rest` moves past that.
fn pooled_convolution<'a>(
    record: &mut Reader<'a>,
    rest: &mut Reader<'a>,
) -> Option<Convolution<'a>> {
    let (mut layer, mut ahead) = (layers::convolution(record)?, *rest);
    if ahead.peek_tag() == Some(format::MAX_POOL)
        && let Ok(pool) = ahead.parse(format::MAX_POOL, layers::pool)
        && layer.absorb(&pool)
    {
        *rest = ahead;
    }
    Some(layer)
}

impl fmt::Debug for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operator({})", self.tag.escape_ascii())
    }
}
