//! The stages of training and importing, in the order that they run:
//!
//! 1. `plan` and `layers` choose the window, the features and the architecture.
//! 2. `split` divides the groups, and `overview` says what was understood.
//! 3. `budget` shrinks the ensemble to fit the memory.
//! 4. `cross_validation` scores each group with a model that was made without it.
//! 5. `ensemble` trains and quantises the members.
//! 6. `assemble` adds the guard and makes a model.
//! 7. `calibration` sets the limits, and `recalibration` sets new ones for a finished model.

pub mod assemble;
pub mod budget;
pub mod calibration;
pub mod cross_validation;
pub mod ensemble;
mod layers;
mod overview;
pub mod plan;
pub mod recalibration;
pub mod split;
