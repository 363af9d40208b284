//! Names the features of a model of normal running, so that an alarm can say what is unusual.

use crate::dataset::four_digits;
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::{Meaning, OwnedModel, Quantity};

/// Each feature's channel and quantity, as in `ax: power at 750 to 1500 Hz`. A model with members
/// has no names, since its features have no room to show which is furthest out.
pub fn of(model: &Model<'_>) -> Result<Vec<String>> {
    if model.members() > 0 {
        return Ok(Vec::new());
    }
    let model = OwnedModel::of(model)?;
    let band = |edges: [f64; 2]| {
        let (factor, unit) = model
            .rate_hz
            .map_or((1.0, "cycles a sample"), |rate| (rate, "Hz"));
        let [low, high] = edges.map(|edge| four_digits(edge * f64::from(factor)));
        format!("{low} to {high} {unit}")
    };
    let name = |Meaning { channel, quantity }| {
        let quantity = match quantity {
            Quantity::Value => "value".into(),
            Quantity::Mean => "mean".into(),
            Quantity::Minimum => "minimum".into(),
            Quantity::Maximum => "maximum".into(),
            Quantity::Variance => "variance".into(),
            Quantity::Step => "mean step".into(),
            Quantity::Band(edges) => format!("power at {}", band(edges)),
            Quantity::Correlation(other) => {
                format!("correlation with {}", model.channel_names[other])
            }
            Quantity::Kurtosis => "kurtosis".into(),
            Quantity::Crest => "crest factor".into(),
            Quantity::EnvelopeBand(edges) => format!("envelope at {}", band(edges)),
        };
        format!("{}: {quantity}", model.channel_names[channel])
    };
    Ok(model.meanings().into_iter().map(name).collect())
}
