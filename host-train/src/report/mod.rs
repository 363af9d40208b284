//! Figures about a model, for people and as JSON.

mod breakdown;
mod calibration;
mod evaluation;
mod facts;
mod html;
mod quantisation;
mod summary;
mod table;
mod training;
mod verification;

pub use breakdown::{ClassResult, ReportNames, WorstGroup};
pub use calibration::{ASSUMPTION, Calibration, Limits};
pub use evaluation::Evaluation;
pub use facts::Facts;
pub use html::Page;
pub use quantisation::Quantisation;
pub use summary::{Detection, Summary};
pub use table::{Real, TextTable};
pub use training::{Training, TrainingReport};
pub use verification::{Site, Verification};
