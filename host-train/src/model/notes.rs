//! What the host keeps in a model file for its later commands, as JSON. A device passes over it.

use super::target::Target;
use crate::dataset::ReadOptions;
use anyhow::{Context, Result};
use credal_nostd::{Model, Policy, tooling};
use serde::{Deserialize, Serialize};

/// The contents of a model's `NOTE` record. Defaults are left out, since they would cost flash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// How the training data was read.
    #[serde(skip_serializing_if = "is_default")]
    pub reading: ReadOptions,
    /// What the limits were set for.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Target,
    /// Whether that target was not met, so that the model has no limits on uncertainty.
    #[serde(skip_serializing_if = "is_default")]
    pub unmet: bool,
    /// A [sketch](crate::dataset::Seen::sketch) of what the members learnt from.
    #[serde(skip_serializing_if = "is_default")]
    pub seen: String,
}

impl Notes {
    /// The notes in `model`, or the defaults if it has none.
    pub fn of(model: &Model<'_>) -> Result<Self> {
        match tooling::notes(model) {
            [] => Ok(Self::default()),
            text => serde_json::from_slice(text).context("the model's notes cannot be read"),
        }
    }

    /// The record's text, which is empty if there is nothing to keep.
    pub fn to_text(&self) -> String {
        match is_default(self) {
            true => String::new(),
            false => serde_json::to_string(self).expect("notes have only text as keys"),
        }
    }

    /// The model `file` with `policy` and these notes.
    pub fn write(&self, file: &[u8], policy: Policy) -> Result<Vec<u8>> {
        Ok(tooling::with_policy_and_notes(
            file,
            policy,
            self.to_text().as_bytes(),
        )?)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
