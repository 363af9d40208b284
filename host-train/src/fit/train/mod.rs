//! Trains float members with candle.

mod balance;
mod examples;
mod recipe;
mod schedule;
mod trainer;

pub(crate) use balance::{Mix, resample};
pub use examples::{Examples, FeatureRows, TrainingExamples};
pub(crate) use recipe::{Recipe, Task, fit};
pub use schedule::{RateCurve, Schedule};
pub use trainer::{Inputs, Trainer, TrainingSet, logits};
