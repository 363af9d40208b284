//! The model as a whole.

use super::format::{self, FileHeader, limits};
use super::member::{Member, Needs};
use super::operator::{Code, Operator, Scorer, find};
use super::reader::Reader;
use super::records::{self, Input, Names, Outside};
use super::scratch::Plan;
use crate::decide::Guard;
use crate::kernel::LANES;
use crate::signal::{self, Checkup, Features, Window};
use crate::{CredalSlice, Error, ModelError, Policy, Scaling, Scores};
use core::{fmt, iter};

/// A trained ensemble with its features, guard and policy, borrowed from a model file's bytes.
#[derive(Clone)]
pub struct Model<'a> {
    header: &'a FileHeader,
    /// The file from the members' records on.
    pub(crate) members: Reader<'a>,
    member_count: usize,
    /// The words that the hungriest stage works in.
    arena: usize,
    pub(crate) scorer: Scorer,
    pub(crate) operators: &'a [Operator],
    pub(crate) policy: Policy,
    image: Option<(usize, usize)>,
    pub(crate) names: Names<'a>,
    pub(crate) input: Input<'a>,
    pub(crate) features: Features<'a>,
    pub(crate) guard: Guard<'a>,
}

impl<'a> Model<'a> {
    /// Checks the checksum and all that inference relies on, and copies nothing.
    ///
    /// `bytes` may have any alignment and may go on past the file's end, as a flash region does.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ModelError> {
        Self::parse_with(bytes, Operator::ALL)
    }

    /// As [`parse`](Self::parse), but of the optional code links only `operators`, which saves flash.
    ///
    /// `host-train export` writes this call for a model. One that needs more is refused with
    /// [`ModelError::NotLinked`].
    pub fn parse_with(bytes: &'a [u8], operators: &'a [Operator]) -> Result<Self, ModelError> {
        let (header, mut file) = open(bytes)?;
        let input = file.parse(format::INPUT, records::input)?;
        let image = (file.peek_tag() == Some(format::IMAGE))
            .then(|| file.parse(format::IMAGE, |r| records::image(r, &input)))
            .transpose()?;
        let channels = input.scalings.len();
        let names = file.parse(format::NAMES, |r| records::names(r, channels))?;
        let features = read_features(&mut file, operators, &input)?;
        let width = features.kind.count(channels, input.window);

        let (members, samples) = (file, channels * input.window);
        let (mut member_count, mut arena, mut first) = (0, 0, Needs::default());
        if file.peek_tag() == Some(format::OUTSIDE) {
            let outside = file.parse(format::OUTSIDE, records::outside)?;
            member_count = outside.members;
            (first.outputs, first.room) = (outside.hidden, outside.hidden.div_ceil(LANES));
        } else {
            while member_count == 0
                || (file.peek_tag() == Some(format::MEMBER) && member_count < limits::MEMBERS)
            {
                let record = format::MEMBER;
                let member =
                    Member::new(file.record(record)?).ok_or(ModelError::Invalid { record })?;
                let needs = member
                    .layers
                    .check(operators, width, names.classes, samples)?;
                if member_count == 0 {
                    first = needs;
                }
                (member_count, arena) = (member_count + 1, arena.max(needs.words));
            }
        }

        let guard = file.parse(format::GUARD, |r| records::guard(r, width, first.outputs))?;
        let mut policy = file.parse(format::POLICY, records::policy)?;
        if header.version.get() >= 2 {
            if file.peek_tag() == Some(format::STRICT) {
                policy.strict = file.parse(format::STRICT, records::strict_limits)?;
            }
            // The notes are for the host, and have no part in a decision.
            if file.peek_tag() == Some(format::NOTES) {
                file.record(format::NOTES)?;
            }
        }
        let mut scorer: Scorer = |_, set| Scores::zero_one(set);
        if !policy.is_zero_one()
            && let Code::Scores(any) = find(operators, format::POLICY)?
        {
            scorer = *any;
        }
        if !file.is_empty() {
            let record = file.known_tag()?.unwrap_or(format::POLICY);
            return Err(ModelError::Invalid { record });
        }
        Ok(Self {
            header,
            members,
            member_count,
            arena: (arena.max(guard.words(first.room)))
                .max(features.kind.work(channels, input.window)),
            scorer,
            operators,
            policy,
            image,
            names,
            input,
            features,
            guard,
        })
    }

    /// The file's CRC-32, which identifies the model.
    pub fn checksum(&self) -> u32 {
        self.header.checksum.get()
    }

    /// The file's format version.
    pub fn format_version(&self) -> u32 {
        self.header.version.get()
    }

    /// The file's length.
    pub fn file_bytes(&self) -> usize {
        self.header.length.get() as usize
    }

    /// The scratch memory that a [`Classifier`](crate::Classifier) or a [`Seam`](crate::Seam)
    /// needs, at any alignment.
    pub fn scratch_bytes(&self) -> usize {
        self.plan().bytes()
    }

    /// The values in a sample.
    pub fn channels(&self) -> usize {
        self.input.scalings.len()
    }

    /// The samples in a window; 1 for a model of a table's rows.
    pub fn window(&self) -> usize {
        self.input.window
    }

    /// The height and the width, if a window is an image. Its pixels are the samples, row by row.
    pub fn image_size(&self) -> Option<(usize, usize)> {
        self.image
    }

    /// The samples from one decision to the next.
    pub fn hop(&self) -> usize {
        self.input.hop
    }

    /// The training data's sample rate in hertz, if it had a time column.
    pub fn rate_hz(&self) -> Option<f32> {
        Some(self.input.rate_hz).filter(|rate| rate.to_bits() != 0)
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.names.classes
    }

    /// The number of members.
    pub fn members(&self) -> usize {
        self.member_count
    }

    /// The calibrated limits.
    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// Each class's label, as it stood in the training data.
    pub fn labels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.names.texts().take(self.classes())
    }

    /// Each channel's name, in the order that samples must have.
    pub fn channel_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.names
            .texts()
            .skip(self.classes())
            .take(self.channels())
    }

    /// The sample for a `channel`'s `value` in the training data's units.
    ///
    /// It saturates, which the classifier takes for bad input. NaN and infinity are errors, and so
    /// is a channel that the model lacks.
    pub fn sample(&self, channel: usize, value: f32) -> Result<i16, Error> {
        let scaling = self.input.scalings.get(channel).ok_or(Error::OutOfRange)?;
        signal::sample(scaling, self.input.steps, value)
    }

    /// What each channel's samples stand for.
    pub fn scalings(&self) -> &'a [Scaling] {
        self.input.scalings
    }

    pub(crate) fn feature_count(&self) -> usize {
        self.features.kind.count(self.channels(), self.window())
    }

    /// Fills `features` with those of `window`, and tells whether the sensor was healthy.
    #[inline(always)]
    pub(crate) fn extract(
        &self,
        window: Window<'_>,
        arena: &mut [i32],
        features: &mut [i8],
    ) -> Option<bool> {
        let mut checkup = Checkup::new(self.input.health);
        let work = arena.get_mut(..self.features.kind.work(self.channels(), self.window()))?;
        (self.features.compute)(&self.features, window, &mut checkup, work, features)?;
        Some(checkup.is_healthy())
    }

    #[inline]
    pub(crate) fn has_networks(&self) -> bool {
        self.members.peek_tag() == Some(format::MEMBER)
    }

    /// What it has in place of networks, if it has none.
    pub(crate) fn outside(&self) -> Option<Outside> {
        let mut members = self.members;
        members.parse(format::OUTSIDE, records::outside).ok()
    }

    /// For a model that [has](Self::has_networks) them.
    pub(crate) fn networks(&self) -> impl Iterator<Item = Member<'a>> + use<'a> {
        let mut members = self.members;
        iter::from_fn(move || Member::new(members.any_record()?)).take(self.member_count)
    }

    pub(crate) fn plan(&self) -> Plan {
        Plan {
            window: size_of::<i16>() * self.channels() * self.window(),
            features: self.feature_count(),
            logits: size_of::<i16>()
                * self.classes()
                * self.members()
                * usize::from(self.has_networks()),
            set: size_of::<u32>() * CredalSlice::words(self.classes(), self.members()),
            arena: size_of::<i32>() * self.arena,
        }
    }
}

impl fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("checksum", &self.checksum())
            .finish_non_exhaustive()
    }
}

/// The header, and the records that its checksum covers.
fn open(bytes: &[u8]) -> Result<(&FileHeader, Reader<'_>), ModelError> {
    if bytes.iter().zip(format::MAGIC).any(|(&a, b)| a != b) {
        return Err(ModelError::NotAModel);
    }
    let mut file = Reader(bytes);
    let header: &FileHeader = file.value().ok_or(ModelError::Truncated)?;
    match header.version.get() {
        0 => return Err(ModelError::NotAModel),
        1..=format::VERSION => {}
        version => return Err(ModelError::Newer { version }),
    }
    let length = (header.length.get() as usize)
        .checked_sub(size_of::<FileHeader>())
        .ok_or(ModelError::Damaged)?;
    let records = file.slice(length).ok_or(ModelError::Truncated)?;
    if format::checksum(records) != header.checksum.get() {
        return Err(ModelError::Damaged);
    }
    Ok((header, Reader(records)))
}

fn read_features<'a>(
    file: &mut Reader<'a>,
    operators: &[Operator],
    input: &Input<'_>,
) -> Result<Features<'a>, ModelError> {
    let tag = match file.peek_tag() {
        Some(tag @ (format::SPECTRUM | format::MEL)) => tag,
        _ => format::FEATURES,
    };
    let code = find(operators, tag)?;
    file.parse(tag, |record| match code {
        Code::Features(read) => read(record, input),
        _ => None,
    })
}
