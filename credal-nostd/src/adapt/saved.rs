//! Saves and restores what enrolment has learnt. `docs/reference/model-format.md` specifies the
//! bytes.

use super::adapter::{ADAPTER_CODE, Adapter};
use super::prototypes::{self, BuiltIn, Counts, StateHeader};
use crate::Error;
use crate::record::{Tag, checksum};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, IntoBytes};

/// The start of a saved state. Its last byte is the format's version.
const MAGIC: Tag = *b"CRE1";
/// The bytes of a saved state that its checksum does not cover.
const UNCHECKED: usize = core::mem::offset_of!(StateHeader, model);

impl Adapter<'_> {
    /// What has been learnt, as checked bytes for the model that has `model_checksum`.
    pub fn save(&mut self, model: &BuiltIn<'_>, model_checksum: u32) -> Option<&[u8]> {
        let mut header = StateHeader {
            magic: MAGIC,
            checksum: U32::ZERO,
            model: model_checksum.into(),
            counts: self.counts,
        };
        let state = self
            .parts(model)?
            .state
            .get_mut(..state_bytes(header.counts, model))?;
        header.write_to_prefix(state).ok()?;
        header.checksum = checksum(state.get(UNCHECKED..)?).into();
        header.write_to_prefix(state).ok()?;
        Some(state)
    }

    /// Takes the state at the start of `saved` in place of what has been learnt.
    pub fn restore(
        &mut self,
        model: &BuiltIn<'_>,
        model_checksum: u32,
        saved: &[u8],
    ) -> Result<(), Error> {
        let (header, _) = StateHeader::read_from_prefix(saved).map_err(|_| Error::DamagedState)?;
        let Counts {
            new_classes,
            prototypes,
        } = header.counts;
        if header.magic != MAGIC {
            return Err(Error::DamagedState);
        }
        // Another model's prototypes may have another size, so its checksum cannot be tested.
        if header.model != model_checksum {
            return Err(Error::ForeignState);
        }
        let classes = model.classes() + usize::from(new_classes);
        let is_intact = |state: &&[u8]| {
            let own = state.get(size_of::<StateHeader>()..).unwrap_or_default();
            header.checksum == checksum(state.get(UNCHECKED..).unwrap_or_default())
                && prototypes::are_valid(header.counts, own, model.width, classes)
                && has_no_gaps(own, model.width)
        };
        let state = saved
            .get(..state_bytes(header.counts, model))
            .filter(is_intact);
        let state = state.ok_or(Error::DamagedState)?;
        if prototypes > self.capacity.prototypes || new_classes > self.capacity.new_classes {
            return Err(Error::NoRoom);
        }
        let room = self.parts(model).ok_or(Error::Internal)?.state;
        state.write_to_prefix(room).map_err(|_| Error::NoRoom)?;
        self.counts = header.counts;
        self.code = Some(&ADAPTER_CODE);
        Ok(())
    }
}

fn state_bytes(counts: Counts, model: &BuiltIn<'_>) -> usize {
    size_of::<StateHeader>() + prototypes::bytes(counts.prototypes.into(), model.width)
}

/// Whether the free places of `list` come after all its prototypes, where the next lessons will go.
fn has_no_gaps(list: &[u8], width: usize) -> bool {
    let places = prototypes::blocks(list, width).flat_map(|block| &block.prototypes);
    places.is_sorted_by_key(|place| place.windows == 0)
}
