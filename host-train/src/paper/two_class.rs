//! The supplement's eight measures of an interval.

use credal_nostd::Score;
use credal_nostd::measure::TwoClass;

/// A measure's name, and where it stands among an interval's measures.
type Measure = (&'static str, fn(&TwoClass) -> Score);

pub const MEASURES: [Measure; 8] = [
    ("AU", |m| m.au),
    ("AL", |m| m.al),
    ("AD", |m| m.ad),
    ("AP", |m| m.ap),
    ("EH", |m| m.eh),
    ("ES", |m| m.es),
    ("TA", |m| m.ta),
    ("TP", |m| m.tp),
];

/// The kind of uncertainty that the measure `name` is of.
pub fn kind(name: &str) -> &'static str {
    match name.chars().next() {
        Some('A') => "aleatoric",
        Some('E') => "epistemic",
        _ => "total",
    }
}
