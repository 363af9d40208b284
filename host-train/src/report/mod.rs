//! Figures about a model, for people and as JSON.

mod alarms;
mod breakdown;
mod calibration;
mod data_facts;
mod evaluation;
mod events;
mod facts;
mod html;
mod normal;
mod quantisation;
mod search;
mod smoothing;
mod summary;
mod table;
mod time;
mod training;
mod verification;

pub use alarms::Alarms;
pub use breakdown::{ClassResult, ReportNames, WorstGroup};
pub use calibration::{ASSUMPTION, Calibration, Limits};
pub use data_facts::DataFacts;
pub use evaluation::Evaluation;
pub use events::{EventCounts, EventSummary};
pub use facts::Facts;
pub use html::{NormalPage, Page};
pub use normal::NormalReport;
pub use quantisation::Quantisation;
pub use search::{SearchReport, Trial};
pub use smoothing::SmoothingGain;
pub use summary::{Detection, Summary};
pub use table::{Real, TextTable};
pub use time::TimeFacts;
pub use training::{Training, TrainingReport, UnseenClass};
pub use verification::{Site, Verification};

/// The advice for data that is mostly unfamiliar.
const ENROL: &str =
    "if it is from a new wearer or machine, `enrol` a few seconds of it, or train on it too";
