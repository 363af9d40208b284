//! The experiments of Hofman, Sale and Hüllermeier (2024), and of the supplement to Hüllermeier,
//! Destercke and Shaker (2022). Every measure comes from `credal-nostd`.

pub mod active;
pub mod arc;
mod chart;
pub mod coin;
mod ensemble;
mod figure;
mod networks;
pub mod ood;
mod predictions;
mod runs;
mod two_class;
pub mod uci;

pub use ensemble::{Ensembles, Study};
pub use figure::Figure;
pub use networks::Net;
pub use predictions::Predictions;
pub use runs::{Runs, Selection};
