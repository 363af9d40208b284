//! The flags that data was read with, which a model remembers so that later commands need none.

use serde::{Deserialize, Serialize};

/// What the user said about reading the training data, beyond its label and group columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {}
