//! The 150 reference ensembles, and their measures on the emulated board.

use crate::device::probe;
use anyhow::{Context, Result};
use credal_nostd::Score;
use host_train::device::Firmware;
use serde_json::Value;
use std::collections::BTreeMap;

const VALUES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../credal-nostd/tests/data/measures.json"
);

/// Each measure's value, by the name of its column in `score`.
pub type MeasureValues = BTreeMap<String, f64>;

/// An ensemble and its measures in float64.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The name of the kind of ensemble.
    pub name: String,
    /// The probabilities that each member gives to the classes.
    pub members: Vec<Vec<f32>>,
    /// The measures as computed in float64.
    pub expected: MeasureValues,
}

/// Reads all the reference ensembles.
pub fn cases() -> Result<Vec<Reference>> {
    let cases: Vec<Value> = serde_json::from_str(&std::fs::read_to_string(VALUES)?)?;
    let case = |case: Value| {
        let mut expected = MeasureValues::new();
        let number = |value: &Value| value.as_f64().unwrap_or(f64::INFINITY);
        for (group, value) in case["expected"]
            .as_object()
            .context("a case has no values")?
        {
            match value.as_object() {
                None => expected.extend([(group.clone(), number(value))]),
                Some(values) => expected.extend(
                    values
                        .iter()
                        .map(|(name, value)| (column(&format!("{group}_{name}")), number(value))),
                ),
            }
        }
        // These two values are the interval itself, not measures of it.
        expected.retain(|name, _| name != "binary_a" && name != "binary_b");
        Ok(Reference {
            name: case["name"].to_string(),
            members: serde_json::from_value(case["probs"].clone())?,
            expected,
        })
    };
    cases.into_iter().map(case).collect()
}

/// Each case's measures as `firmware` computes them, with `hull_entropy_instructions`.
pub fn on_device(firmware: &Firmware, cases: &[Reference]) -> Result<Vec<MeasureValues>> {
    let words = cases.iter().flat_map(|case| {
        let sizes = [case.members[0].len() as u32, case.members.len() as u32];
        sizes
            .into_iter()
            .chain(case.members.iter().flatten().map(|p| p.to_bits()))
    });
    let requests = Vec::from_iter(words.flat_map(u32::to_le_bytes));
    let responses = String::from_utf8(probe::run(firmware, "measures", None, &requests)?)?;
    let line = |line| {
        let values: BTreeMap<String, u32> = serde_json::from_str(line)?;
        let real = |(name, bits): (String, u32)| match name.ends_with("instructions") {
            true => (name, bits.into()),
            false => (column(&name), Score::from_bits(bits).to_f64()),
        };
        Ok(values.into_iter().map(real).collect())
    };
    responses.lines().map(line).collect()
}

fn column(name: &str) -> String {
    name.trim_start_matches('_')
        .replace('-', "_")
        .to_lowercase()
}

impl Reference {
    /// Each measure's distance from the right value, over one plus that value.
    pub fn errors<'a>(&'a self, found: &'a MeasureValues) -> impl Iterator<Item = (&'a str, f64)> {
        self.expected.iter().map(|(name, &expected)| {
            let error = match found[name] {
                found if found == expected => 0.0,
                found => ((found - expected).abs() / (1.0 + expected)).min(f64::INFINITY),
            };
            (name.as_str(), error)
        })
    }
}
