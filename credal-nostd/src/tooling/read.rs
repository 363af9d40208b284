//! A model file's parts, owned again.

use super::layers::{Packed, unpack};
use super::{DensePart, LayerPart, LookupPart, MemberPart};
use crate::Model;
use crate::fixed::Rescale;
use crate::model::format::{self, Tag};
use crate::model::layers;
use crate::model::reader::Reader;
use crate::net::Dense;
use alloc::vec::Vec;

/// The scales of the first `count` features; for samples, of so many channels.
pub fn feature_scales(model: &Model<'_>, count: usize) -> Vec<Rescale> {
    unpack(model.features.scales, count)
}

/// The text that the host keeps in the model; perhaps none.
pub fn notes<'a>(model: &Model<'a>) -> &'a [u8] {
    let record = from_record(model, format::NOTES).any_record();
    record.map_or(&[], |contents| contents.0)
}

/// The file from the record `tag` on, which follows the members; empty if there is no such record.
pub(super) fn from_record<'a>(model: &Model<'a>, tag: Tag) -> Reader<'a> {
    let mut rest = model.members;
    while rest.peek_tag() != Some(tag) && rest.any_record().is_some() {}
    rest
}

/// The members; `None` for a model without networks, or with a lookup behind another layer.
pub fn members(model: &Model<'_>) -> Option<Vec<MemberPart>> {
    let members = model.networks().map(|member| {
        let mut records = member.layers.records().peekable();
        let lookup = records.next_if(|(tag, _)| *tag == format::LOOKUP);
        let lookup = lookup.and_then(|(_, mut record)| layers::lookup(&mut record));
        let mut hidden: Vec<_> = records.map(layer).collect::<Option<_>>()?;
        let LayerPart::Dense(last) = hidden.pop()? else {
            return None;
        };
        Some(MemberPart {
            lookup: lookup.map(|lookup| LookupPart {
                values: lookup.values,
                first: lookup.first,
                table: lookup.table.into(),
            }),
            hidden,
            last,
            logit_scale: member.logit_scale,
        })
    });
    model.has_networks().then(|| members.collect())?
}

fn layer((tag, mut record): (Tag, Reader<'_>)) -> Option<LayerPart> {
    let record = &mut record;
    Some(match tag {
        format::DENSE => LayerPart::Dense(dense(layers::dense(record)?)),
        format::CONVOLUTION => {
            let layer = layers::convolution(record)?;
            LayerPart::Convolution {
                sweep: layer.sweep,
                fill: layer.fill,
                filters: dense(layer.filters),
            }
        }
        format::DEPTHWISE => {
            let layer = layers::depthwise(record)?;
            LayerPart::Depthwise {
                sweep: layer.sweep,
                fill: layer.fill,
                weights: layer.weights.into(),
                scales: unpack(layer.requantiser.scales, layer.sweep.channels),
                range: *layer.requantiser.range,
            }
        }
        format::MAX_POOL => LayerPart::MaxPool(layers::pool(record)?),
        format::AVERAGE_POOL => LayerPart::AveragePool(layers::pool(record)?),
        format::MEAN => LayerPart::Mean(layers::mean(record)?),
        _ => return None,
    })
}

fn dense(layer: Dense<'_>) -> DensePart {
    DensePart {
        weights: Packed {
            tiles: layer.weights.tiles().into(),
            rows: layer.weights.rows(),
            columns: layer.weights.columns(),
        },
        scales: layer.requantiser.scales.into(),
        range: *layer.requantiser.range,
    }
}
