//! What each command that makes a model does, from its input files to its output files.
//!
//! `train`, `normal`, `import`, `recalibrate` and `export` each read from top to bottom. `steps` holds the
//! stages that they call, and `folder` the files that lie beside a model.

pub mod c_folder;
pub mod enrol;
pub mod export;
pub mod folder;
pub mod import;
pub mod normal;
pub mod outputs;
pub mod recalibrate;
mod settings;
pub(crate) mod steps;
mod stored;
pub mod survey;
pub mod train;
mod window;

pub use settings::{Arch, FeatureSet, Settings, Trunk};
pub use steps::calibration::Trained;
