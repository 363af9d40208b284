//! The layout of a model file, as `docs/model-format.md` specifies it.

use crate::Loss;
use crate::kernel::OutputRange;
use zerocopy::little_endian::{F32, I16, I32, U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub type Tag = [u8; 4];

pub const MAGIC: Tag = *b"CRDL";
/// The newest format version that this library reads. A file gets the lowest that holds its model.
pub const VERSION: u32 = 2;
/// Records start at multiples of this.
pub const ALIGNMENT: usize = 4;

pub const INPUT: Tag = *b"INPT";
pub const IMAGE: Tag = *b"IMAG";
pub const NAMES: Tag = *b"NAME";
pub const FEATURES: Tag = *b"FEAT";
pub const SPECTRUM: Tag = *b"SPEC";
pub const MEL: Tag = *b"MELS";
pub const MEMBER: Tag = *b"MEMB";
pub const OUTSIDE: Tag = *b"OUTS";
pub const DENSE: Tag = *b"DENS";
pub const CONVOLUTION: Tag = *b"CONV";
pub const DEPTHWISE: Tag = *b"DPTH";
pub const MAX_POOL: Tag = *b"MAXP";
pub const AVERAGE_POOL: Tag = *b"AVGP";
pub const MEAN: Tag = *b"MEAN";
pub const LOOKUP: Tag = *b"LOOK";
pub const GUARD: Tag = *b"GARD";
pub const POLICY: Tag = *b"PLCY";
pub const STRICT: Tag = *b"STRC";
pub const NOTES: Tag = *b"NOTE";
/// The layers that are linked only on request.
pub const LAYERS: [Tag; 6] = [CONVOLUTION, DEPTHWISE, MAX_POOL, AVERAGE_POOL, MEAN, LOOKUP];
/// Every other record.
pub const CORE: [Tag; 13] = [
    INPUT, IMAGE, NAMES, FEATURES, SPECTRUM, MEL, MEMBER, OUTSIDE, DENSE, GUARD, POLICY, STRICT,
    NOTES,
];

/// The largest sizes that a model may have. They keep every sum and every size within 32 bits.
pub mod limits {
    /// Channels in a sample.
    pub const CHANNELS: usize = 4096;
    /// Samples in a window.
    pub const WINDOW: usize = 16_384;
    /// Samples from one window to the next.
    pub const HOP: usize = 1 << 24;
    /// Channels times samples in a window.
    pub const WINDOW_VALUES: usize = 1 << 20;
    /// Inputs or outputs of a dense layer, and values under a kernel.
    pub const WIDTH: usize = 32_768;
    /// Values that go into or come out of a convolution or a pool.
    pub const ACTIVATIONS: usize = 1 << 20;
    /// Classes.
    pub const CLASSES: usize = 4096;
    /// Members of the ensemble.
    pub const MEMBERS: usize = 64;
}

pub const FEATURE_SAMPLES: u16 = 0;
pub const FEATURE_LEVELS: u16 = 1;

pub const GUARD_ON_FEATURES: u16 = 0;
pub const GUARD_ON_HIDDEN: u16 = 1;
pub const GUARD_ON_DIRECTION: u16 = 2;

/// A loss's code is its index here.
pub const LOSSES: [Loss; 4] = [Loss::Log, Loss::Brier, Loss::Spherical, Loss::ZeroOne];

/// CRC-32 as in zlib. It runs once, at start-up, so it does without a table.
pub fn checksum(bytes: &[u8]) -> u32 {
    const CRC: crc::Crc<u32, crc::NoTable> =
        crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}

macro_rules! layouts {
    ($($layout:item)*) => {$(
        #[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        $layout
    )*};
}

layouts! {
    pub struct FileHeader {
        pub magic: Tag,
        pub version: U32,
        /// Of the whole file.
        pub length: U32,
        /// Of all that follows this header.
        pub checksum: U32,
    }

    pub struct RecordHeader {
        pub tag: Tag,
        /// Of what follows this header, without padding.
        pub length: U32,
    }

    /// Then each channel's `Scaling`, each channel's `HealthLimits`, and any members' steps.
    pub struct InputHeader {
        pub channels: U32,
        pub window: U32,
        pub hop: U32,
        /// 0 if unknown.
        pub rate_hz: F32,
        /// 1 if the unit of time was guessed, and otherwise 0.
        pub rate_guessed: U32,
    }

    /// Follows the input's record if a window is an image.
    pub struct ImageRecord {
        pub height: U32,
        pub width: U32,
    }

    /// Then texts: the labels, the channels' names, the label column and the group column.
    pub struct NamesHeader {
        pub classes: U32,
    }

    /// Then scales.
    pub struct FeaturesHeader {
        pub kind: U16,
        pub reserved: U16,
    }

    /// Then twiddles, band ends and scales.
    pub struct SpectrumHeader {
        /// 1 if the channels' correlations follow their own features, and otherwise 0.
        pub correlations: U16,
        pub bands: U16,
    }

    /// Then twiddles, the bands' edges and scales.
    pub struct MelHeader {
        pub frame: U16,
        pub frames: U16,
        pub stride: U16,
        pub bands: U16,
    }

    /// Stands in for all the members, where an outside runtime has them.
    pub struct OutsideRecord {
        pub members: U32,
        /// The values of the first member's last hidden layer, or 0 if the guard needs none.
        pub hidden: U32,
        pub logit_scale: U64,
    }

    /// Then a record for each layer.
    pub struct MemberHeader {
        pub logit_scale: U64,
    }

    /// Then tiles, and each row's scale.
    pub struct DenseHeader {
        pub inputs: U32,
        pub outputs: U32,
        pub range: OutputRange,
        pub reserved: U16,
    }

    pub struct AxisHeader {
        pub inputs: U16,
        pub outputs: U16,
        pub size: U16,
        pub stride: U16,
        pub padding: U16,
    }

    /// All of a pool's record. In a convolution's, a dense layer's contents follow; in a depthwise
    /// one's, an `OutputRange`, two zero bytes, the weights and each channel's scale.
    pub struct SweepHeader {
        pub rows: AxisHeader,
        pub columns: AxisHeader,
        pub channels: U16,
        /// What the padding holds; 0 in a pool.
        pub fill: i8,
        pub reserved: u8,
    }

    pub struct MeanRecord {
        pub pixels: U32,
        pub channels: U32,
        pub range: OutputRange,
        pub shift: i8,
        pub reserved: u8,
        pub bias: I32,
        pub multiplier: I32,
    }

    /// Then the table.
    pub struct LookupHeader {
        pub values: U32,
        /// The sample of the table's first entry.
        pub first: I16,
        pub entries: U16,
    }

    /// Then the whitening's tiles and scales, the centres' tiles and their squared lengths.
    pub struct GuardHeader {
        pub input: U16,
        /// 0 unless the input is a direction.
        pub zero_point: I16,
        pub centres: U32,
        pub unit: U32,
        /// The whitening's.
        pub range: OutputRange,
        pub reserved: U16,
    }

    pub struct PolicyRecord {
        pub novelty: U32,
        pub epistemic: U32,
        pub aleatoric: U32,
        pub epistemic_loss: U16,
        pub aleatoric_loss: U16,
    }

    /// The limits for less familiar inputs, in the policy's losses. Since version 2.
    pub struct StrictRecord {
        pub novelty: U32,
        pub epistemic: U32,
        pub aleatoric: U32,
    }
}
