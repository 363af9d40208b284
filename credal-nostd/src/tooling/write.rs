//! Writing a model file: the mirror of `model::records`.

use super::layers::pack;
use super::read::{from_record, notes};
use super::{DensePart, FeaturePart, GuardPart, LayerPart, MemberPart};
use crate::decide::GuardInput;
use crate::fixed::Rescale;
use crate::model::format::{self, FileHeader, PolicyRecord, Tag};
use crate::net::{Axis, Sweep};
use crate::signal::{FeatureKind, HealthLimits, Spectrum};
use crate::{LogitScale, Loss, Model, ModelError, Policy, Scaling, StrictLimits};
use alloc::{string::String, vec::Vec};
use zerocopy::little_endian::{F32, U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// All that goes into a model file.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Samples in a window.
    pub window: usize,
    /// Samples from one window to the next.
    pub hop: usize,
    /// The sample rate, if known.
    pub rate_hz: Option<f32>,
    /// Whether the unit of time behind that rate was guessed.
    pub rate_guessed: bool,
    /// The height and the width, if a window is an image.
    pub image: Option<(usize, usize)>,
    /// Each channel's name.
    pub channel_names: Vec<String>,
    /// Each channel's scaling.
    pub scalings: Vec<Scaling>,
    /// The steps of imported members' inputs, if they differ.
    pub steps: Vec<f32>,
    /// Each channel's health limits.
    pub health: Vec<HealthLimits>,
    /// Each class's label.
    pub labels: Vec<String>,
    /// The training data's label column.
    pub label_column: String,
    /// The training data's group column, or nothing.
    pub group_column: String,
    /// Which features.
    pub features: FeaturePart,
    /// The features' scales.
    pub feature_scales: Vec<Rescale>,
    /// The ensemble.
    pub members: Vec<MemberPart>,
    /// The novelty guard.
    pub guard: GuardPart,
    /// The limits.
    pub policy: Policy,
    /// Text for the host, which a device passes over; perhaps none.
    pub notes: String,
}

impl Draft {
    /// The model file, provided that it parses.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        let mut file = Writer::default();
        file.put(&FileHeader {
            magic: format::MAGIC,
            version: U32::ZERO,
            length: U32::ZERO,
            checksum: U32::ZERO,
        });
        file.record(format::INPUT, |out| self.input(out));
        if let Some((height, width)) = self.image {
            let (height, width) = (size(height), size(width));
            file.record(format::IMAGE, |out| {
                out.put(&format::ImageRecord { height, width })
            });
        }
        file.record(format::NAMES, |out| self.names(out));
        self.features(&mut file);
        file.members(&self.members);
        file.record(format::GUARD, |out| out.guard(&self.guard));
        file.finish(self.policy, self.notes.as_bytes());
        Model::parse(&file.0)?;
        Ok(file.0)
    }

    fn input(&self, out: &mut Writer) {
        out.put(&format::InputHeader {
            channels: size(self.scalings.len()),
            window: size(self.window),
            hop: size(self.hop),
            rate_hz: self.rate_hz.unwrap_or(0.0).into(),
            rate_guessed: u32::from(self.rate_guessed).into(),
        });
        out.put(self.scalings.as_slice());
        out.put(self.health.as_slice());
        self.steps.iter().for_each(|&step| out.put(&F32::new(step)));
    }

    fn names(&self, out: &mut Writer) {
        out.put(&format::NamesHeader {
            classes: size(self.labels.len()),
        });
        let columns = [&self.label_column, &self.group_column];
        for text in self.labels.iter().chain(&self.channel_names).chain(columns) {
            // Text that is too long leaves bytes over, which parsing refuses.
            out.put(&U16::new(text.len() as u16));
            out.put(text.as_bytes());
        }
    }

    fn features(&self, file: &mut Writer) {
        let kind = self.features.kind();
        let tag = match kind {
            FeatureKind::Samples | FeatureKind::Levels => format::FEATURES,
            FeatureKind::Spectral { .. } => format::SPECTRUM,
            FeatureKind::Mel(_) => format::MEL,
        };
        let plain = |kind: u16| format::FeaturesHeader {
            kind: kind.into(),
            reserved: U16::ZERO,
        };
        file.record(tag, |out| {
            match kind {
                FeatureKind::Samples => out.put(&plain(format::FEATURE_SAMPLES)),
                FeatureKind::Levels => out.put(&plain(format::FEATURE_LEVELS)),
                FeatureKind::Spectral {
                    spectrum,
                    correlations,
                } => {
                    out.put(&format::SpectrumHeader {
                        correlations: u16::from(correlations).into(),
                        bands: short(spectrum.band_ends.len()),
                    });
                    out.spectrum(spectrum);
                }
                FeatureKind::Mel(mel) => {
                    out.put(&format::MelHeader {
                        frame: short(mel.frame()),
                        frames: mel.frames.into(),
                        stride: mel.stride.into(),
                        bands: short(mel.bands()),
                    });
                    out.spectrum(mel.spectrum);
                }
            }
            out.put(pack(&self.feature_scales).as_slice());
        });
    }
}

/// The records of `layers`, as a member holds them.
pub fn records(layers: &[LayerPart]) -> Vec<u8> {
    let mut records = Writer::default();
    layers.iter().for_each(|layer| records.layer(layer));
    records.0
}

/// The same model file with another policy.
pub fn with_policy(file: &[u8], policy: Policy) -> Result<Vec<u8>, ModelError> {
    with_policy_and_notes(file, policy, notes(&Model::parse(file)?))
}

/// The same model file with another policy and other notes.
pub fn with_policy_and_notes(
    file: &[u8],
    policy: Policy,
    notes: &[u8],
) -> Result<Vec<u8>, ModelError> {
    let model = Model::parse(file)?;
    let replaced = from_record(&model, format::POLICY).0.len();
    let kept = file.iter().take(model.file_bytes() - replaced);
    let mut file = Writer(kept.copied().collect());
    file.finish(policy, notes);
    Ok(file.0)
}

/// The same model file with other members.
pub fn with_members(file: &[u8], members: &[MemberPart]) -> Result<Vec<u8>, ModelError> {
    in_place_of_members(file, |out| out.members(members))
}

/// The same model file for a [`Seam`](crate::Seam), whose runtime's logits all have `logit_scale`.
pub fn without_networks(file: &[u8], logit_scale: LogitScale) -> Result<Vec<u8>, ModelError> {
    let model = Model::parse(file)?;
    let is_hidden = model.guard.input != GuardInput::Features;
    let record = format::OutsideRecord {
        members: size(model.members()),
        hidden: size(usize::from(is_hidden) * model.guard.whitening.width),
        logit_scale: logit_scale.to_bits().into(),
    };
    in_place_of_members(file, |out| {
        out.record(format::OUTSIDE, |out| out.put(&record))
    })
}

fn in_place_of_members(
    file: &[u8],
    write: impl FnOnce(&mut Writer),
) -> Result<Vec<u8>, ModelError> {
    let model = Model::parse(file)?;
    let before = file.iter().take(model.file_bytes() - model.members.0.len());
    let mut file = Writer(before.copied().collect());
    write(&mut file);
    file.put(from_record(&model, format::GUARD).0);
    reseal(&mut file.0);
    Model::parse(&file.0)?;
    Ok(file.0)
}

/// Makes the header's length and checksum match the rest of `file`.
pub fn reseal(file: &mut [u8]) {
    let length = size(file.len());
    if let Ok((header, records)) = FileHeader::mut_from_prefix(file) {
        header.length = length;
        header.checksum = format::checksum(records).into();
    }
}

fn policy_record(policy: Policy) -> PolicyRecord {
    let code = |loss: Loss| format::LOSSES.iter().take_while(|&&l| l != loss).count() as u16;
    PolicyRecord {
        novelty: policy.novelty.to_bits().into(),
        epistemic: policy.epistemic.max.to_bits().into(),
        aleatoric: policy.aleatoric.max.to_bits().into(),
        epistemic_loss: code(policy.epistemic.loss).into(),
        aleatoric_loss: code(policy.aleatoric.loss).into(),
    }
}

/// Saturates, so that parsing refuses a size that does not fit.
fn size(value: usize) -> U32 {
    u32::try_from(value).unwrap_or(u32::MAX).into()
}

fn short(value: usize) -> U16 {
    u16::try_from(value).unwrap_or(u16::MAX).into()
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn put<T: IntoBytes + Immutable + ?Sized>(&mut self, value: &T) {
        self.0.extend_from_slice(value.as_bytes());
    }

    fn record(&mut self, tag: Tag, write: impl FnOnce(&mut Self)) {
        let mut contents = Self::default();
        write(&mut contents);
        let length = size(contents.0.len());
        self.put(&format::RecordHeader { tag, length });
        self.put(contents.0.as_slice());
        self.0
            .resize(self.0.len().next_multiple_of(format::ALIGNMENT), 0);
    }

    /// Ends a file with the records from the policy's on, and completes its header.
    fn finish(&mut self, policy: Policy, notes: &[u8]) {
        self.record(format::POLICY, |out| out.put(&policy_record(policy)));
        let end_of_version_1 = self.0.len();
        if policy.strict != StrictLimits::NONE {
            self.record(format::STRICT, |out| {
                out.put(&format::StrictRecord {
                    novelty: policy.strict.novelty.to_bits().into(),
                    epistemic: policy.strict.epistemic.to_bits().into(),
                    aleatoric: policy.strict.aleatoric.to_bits().into(),
                })
            });
        }
        if !notes.is_empty() {
            self.record(format::NOTES, |out| out.put(notes));
        }
        let version = if self.0.len() > end_of_version_1 {
            2
        } else {
            1
        };
        if let Ok((header, _)) = FileHeader::mut_from_prefix(&mut self.0) {
            header.version = U32::new(version);
        }
        reseal(&mut self.0);
    }

    fn spectrum(&mut self, spectrum: Spectrum<'_>) {
        self.put(spectrum.twiddles);
        self.put(spectrum.band_ends);
    }

    fn members(&mut self, members: &[MemberPart]) {
        for member in members {
            self.record(format::MEMBER, |out| out.member(member));
        }
    }

    fn member(&mut self, member: &MemberPart) {
        self.put(&format::MemberHeader {
            logit_scale: member.logit_scale.to_bits().into(),
        });
        if let Some(lookup) = &member.lookup {
            self.record(format::LOOKUP, |out| {
                out.put(&format::LookupHeader {
                    values: size(lookup.values),
                    first: lookup.first.into(),
                    entries: short(lookup.table.len()),
                });
                out.put(lookup.table.as_slice());
            });
        }
        for layer in &member.hidden {
            self.layer(layer);
        }
        self.record(format::DENSE, |out| out.dense(&member.last));
    }

    fn layer(&mut self, layer: &LayerPart) {
        match layer {
            LayerPart::Dense(layer) => self.record(format::DENSE, |out| out.dense(layer)),
            LayerPart::Convolution {
                sweep,
                fill,
                filters,
            } => self.record(format::CONVOLUTION, |out| {
                out.sweep(sweep, *fill);
                out.dense(filters);
            }),
            LayerPart::Depthwise {
                sweep,
                fill,
                weights,
                scales,
                range,
            } => self.record(format::DEPTHWISE, |out| {
                out.sweep(sweep, *fill);
                out.put(range);
                out.put(&U16::ZERO);
                out.put(weights.as_slice());
                out.put(pack(scales).as_slice());
            }),
            LayerPart::MaxPool(sweep) => self.record(format::MAX_POOL, |out| out.sweep(sweep, 0)),
            LayerPart::AveragePool(sweep) => {
                self.record(format::AVERAGE_POOL, |out| out.sweep(sweep, 0))
            }
            LayerPart::Mean(mean) => self.record(format::MEAN, |out| {
                out.put(&format::MeanRecord {
                    pixels: size(mean.pixels),
                    channels: size(mean.channels),
                    range: mean.range,
                    shift: mean.scale.shift,
                    reserved: 0,
                    bias: mean.scale.bias.into(),
                    multiplier: mean.scale.multiplier.into(),
                })
            }),
        }
    }

    fn sweep(&mut self, sweep: &Sweep, fill: i8) {
        let axis = |axis: Axis| format::AxisHeader {
            inputs: short(axis.inputs),
            outputs: short(axis.outputs),
            size: short(axis.size),
            stride: short(axis.stride),
            padding: short(axis.padding),
        };
        self.put(&format::SweepHeader {
            rows: axis(sweep.rows),
            columns: axis(sweep.columns),
            channels: short(sweep.channels),
            fill,
            reserved: 0,
        });
    }

    fn dense(&mut self, layer: &DensePart) {
        self.put(&format::DenseHeader {
            inputs: size(layer.weights.columns),
            outputs: size(layer.weights.rows),
            range: layer.range,
            reserved: U16::ZERO,
        });
        self.put(layer.weights.tiles.as_slice());
        self.put(layer.scales.as_slice());
    }

    fn guard(&mut self, guard: &GuardPart) {
        let (input, zero_point) = match guard.input {
            GuardInput::Features => (format::GUARD_ON_FEATURES, 0),
            GuardInput::Hidden => (format::GUARD_ON_HIDDEN, 0),
            GuardInput::Direction(zero_point) => (format::GUARD_ON_DIRECTION, zero_point),
        };
        self.put(&format::GuardHeader {
            input: input.into(),
            zero_point: i16::from(zero_point).into(),
            centres: size(guard.centres.rows),
            unit: guard.unit.into(),
            range: guard.whitening.range,
            reserved: U16::ZERO,
        });
        self.put(guard.triangle.as_slice());
        self.put(guard.whitening.scales.as_slice());
        self.put(guard.centres.tiles.as_slice());
        self.put(guard.lengths.as_slice());
    }
}
