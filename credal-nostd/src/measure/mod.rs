//! Credal sets and their measures of uncertainty.
//!
//! The measures are those of Hofman, Sale and Hüllermeier (2024) and of Hüllermeier, Destercke and
//! Shaker (2022). They are taken over the finite set of the members' distributions, except for
//! the [`Hull`]'s. Each is written once, in integers; [`Score::to_f32`] gives the real number.
//! Logarithms are base 2, and a tie between classes goes to the lowest index.

mod convert;
mod dominance;
mod entropy;
mod hartley;
mod hull;
mod interval;
mod likelihood;
mod loss;
mod member;
mod rounding;
mod score;
mod set;
mod storage;

pub use convert::LogitScale;
pub use dominance::Dominance;
pub use hull::{Hull, hull_words};
pub use interval::{Interval, TwoClass};
pub use likelihood::{Likelihoods, Pooling};
pub use loss::Loss;
pub(crate) use member::argmax;
pub use score::{Bounds, Decomposition, Score};
pub use set::{Credal, CredalSet, CredalSlice, MAX_EXPONENTIAL_CLASSES};
#[doc(hidden)]
pub use storage::{Borrowed, Inline, Storage};
