//! The experiments of Hofman, Sale and Hüllermeier (2024), and of the supplement to Hüllermeier,
//! Destercke and Shaker (2022). Every measure comes from `credal-nostd`.

pub mod active;
mod adopt;
mod arc;
mod chart;
mod checkpoint;
mod coin;
pub mod datasets;
mod ensemble;
mod experiment;
mod figure;
mod networks;
mod ood;
mod predictions;
mod resnet;
mod runs;
mod study;
mod two_class;
pub mod uci;

pub use ensemble::Ensembles;
pub use experiment::{Experiment, WrittenFigure};
pub use figure::PaperFigure;
pub use networks::PaperNetwork;
pub use predictions::{Predictions, Rank};
pub use runs::{Runs, Selection};
pub use study::EnsembleStudy;
