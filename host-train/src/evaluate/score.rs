//! The measures of a credal set as named columns.

use crate::formats::outputs::OutputReader;
use crate::formats::text::inert;
use crate::support::ui::Ui;
use anyhow::{Result, ensure};
use credal_nostd::measure::{Dominance, MAX_EXPONENTIAL_CLASSES, hull_words};
use credal_nostd::{CredalSlice, Loss, Score};
use std::fmt::Display;
use std::io::Write;

/// Columns that are computed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MeasureGroup {
    /// EU, and lower and upper AU, under each loss.
    Losses,
    /// Upper AU over the convex hull, under each loss.
    Hull,
    /// The Bayesian decomposition of the entropy, as a baseline.
    Bayes,
    /// The generalised Hartley measure (up to 20 classes).
    Hartley,
    /// Upper entropy over the box of intervals.
    BoxUpper,
    /// Lower entropy over the box of intervals (up to 20 classes).
    BoxLower,
    /// Lower and upper TU under each loss.
    Total,
    /// The parts of upper entropy in both classical decompositions (up to 20 classes).
    Classical,
    /// The two-class measures, for class 1.
    Binary,
    /// Each class's lower and upper probability.
    Intervals,
    /// The best guess, and the undominated classes under both rules.
    Sets,
    /// Everything but intervals and sets; binary only for two classes.
    All,
}

impl MeasureGroup {
    /// The groups that are quick to compute for any number of classes.
    pub const DEFAULT: [Self; 4] = [Self::Losses, Self::Hull, Self::Bayes, Self::BoxUpper];

    fn expand(self, classes: usize) -> Vec<Self> {
        use MeasureGroup::*;
        match self {
            All => {
                let always = [
                    Losses, Hull, Bayes, Hartley, BoxUpper, BoxLower, Total, Classical,
                ];
                always
                    .into_iter()
                    .chain((classes == 2).then_some(Binary))
                    .collect()
            }
            _ => vec![self],
        }
    }
}

/// Receives each column's name and value in turn.
type Emit<'a> = &'a mut dyn FnMut(&dyn Display, &dyn Display);

/// Computes the chosen columns for one set after another.
#[derive(Debug)]
pub struct ColumnScorer {
    groups: Vec<MeasureGroup>,
    scratch: Vec<u32>,
}

impl ColumnScorer {
    /// Fails if one of `groups` cannot be computed for this many classes.
    pub fn new(groups: &[MeasureGroup], classes: usize) -> Result<Self> {
        let mut groups = Vec::from_iter(groups.iter().flat_map(|group| group.expand(classes)));
        groups.sort_unstable();
        groups.dedup();
        let exponential = [
            MeasureGroup::Hartley,
            MeasureGroup::BoxLower,
            MeasureGroup::Classical,
        ];
        ensure!(
            classes <= MAX_EXPONENTIAL_CLASSES
                || !groups.iter().any(|group| exponential.contains(group)),
            "there are {classes} classes, but hartley, box-lower and classical take at most \
             {MAX_EXPONENTIAL_CLASSES}, as their time doubles with each; leave --measures out, or \
             list the others"
        );
        ensure!(
            classes == 2 || !groups.contains(&MeasureGroup::Binary),
            "the binary measures need two classes, but there are {classes}"
        );
        Ok(Self {
            groups,
            scratch: Vec::new(),
        })
    }

    /// Writes a row for each input of `reader`, after a header that comes with the first.
    pub fn write_csv(
        &mut self,
        reader: OutputReader,
        out: &mut csv::Writer<impl Write>,
        ui: &Ui,
    ) -> Result<()> {
        let mut header = Some(vec!["input".to_owned()]);
        reader.for_each(ui, |input, set| {
            let mut row = vec![inert(input).into_owned()];
            self.columns(set, &mut |name, value| {
                if let Some(header) = &mut header {
                    header.push(name.to_string());
                }
                row.push(value.to_string());
            })?;
            if let Some(header) = header.take() {
                out.write_record(header)?;
            }
            Ok(out.write_record(row)?)
        })
    }

    /// Gives `emit` each column of `set`.
    pub fn columns(&mut self, set: &CredalSlice<'_>, emit: Emit<'_>) -> Result<()> {
        self.scratch.resize(hull_words(set.classes(), set.len()), 0);
        self.groups
            .iter()
            .try_for_each(|&group| columns(group, set, &mut self.scratch, emit))
    }
}

fn columns(
    group: MeasureGroup,
    set: &CredalSlice<'_>,
    scratch: &mut [u32],
    emit: Emit<'_>,
) -> Result<()> {
    let mut scores = |prefix: &dyn Display, columns: &[(&str, Score)]| {
        columns
            .iter()
            .for_each(|(name, score)| emit(&format_args!("{prefix}{name}"), score));
    };
    match group {
        MeasureGroup::Losses => {
            for &loss in Loss::ALL {
                let aleatoric = set.aleatoric(loss)?;
                let columns = [
                    ("_eu", set.epistemic(loss)?),
                    ("_au_lower", aleatoric.lower),
                    ("_au_upper", aleatoric.upper),
                ];
                scores(&column_prefix(loss), &columns);
            }
        }
        MeasureGroup::Hull => {
            for &loss in Loss::ALL {
                let bracket = set.hull(scratch)?.upper_aleatoric(loss)?;
                let gap = Score::from_bits(bracket.upper.to_bits() - bracket.lower.to_bits());
                let columns = [("_au_upper_hull", bracket.lower), ("_hull_gap", gap)];
                scores(&column_prefix(loss), &columns);
            }
        }
        MeasureGroup::Total => {
            for &loss in Loss::ALL {
                let total = set.total(loss)?;
                let columns = [("_tu_lower", total.lower), ("_tu_upper", total.upper)];
                scores(&column_prefix(loss), &columns);
            }
        }
        MeasureGroup::Bayes => {
            let parts = set.bayesian()?;
            scores(
                &"bayes_",
                &[
                    ("total", parts.total),
                    ("aleatoric", parts.aleatoric),
                    ("epistemic", parts.epistemic),
                ],
            );
        }
        MeasureGroup::Hartley => scores(&"", &[("hartley", set.hartley()?)]),
        MeasureGroup::BoxUpper => scores(&"", &[("box_upper_entropy", set.box_upper_entropy()?)]),
        MeasureGroup::BoxLower => scores(&"", &[("box_lower_entropy", set.box_lower_entropy()?)]),
        MeasureGroup::Classical => {
            let mut hull = set.hull(scratch)?;
            let conflict = hull.split_by_hartley()?.aleatoric;
            let range = hull.split_by_lower_entropy()?.epistemic;
            scores(
                &"upper_entropy_less_",
                &[("hartley", conflict), ("lower", range)],
            );
        }
        MeasureGroup::Binary => {
            let m = set.interval(1)?.measures();
            let aleatoric = [("al", m.al), ("au", m.au), ("ad", m.ad), ("ap", m.ap)];
            scores(
                &"binary_",
                &[
                    aleatoric,
                    [("eh", m.eh), ("es", m.es), ("ta", m.ta), ("tp", m.tp)],
                ]
                .concat(),
            );
        }
        MeasureGroup::Intervals => {
            for class in 0..set.classes() {
                let bounds = set.interval(class)?.bounds();
                scores(
                    &format_args!("p{class}"),
                    &[("_lower", bounds.lower), ("_upper", bounds.upper)],
                );
            }
        }
        MeasureGroup::Sets => {
            emit(&"class", &set.best_class()?);
            for (name, rule) in [
                ("interval_set", Dominance::Interval),
                ("maximal_set", Dominance::Maximality),
            ] {
                emit(
                    &name,
                    &Vec::from_iter(set.undominated(rule)?.map(|class| class.to_string()))
                        .join(" "),
                );
            }
        }
        MeasureGroup::All => {}
    }
    Ok(())
}

/// The name of `loss` as it starts a column's name.
fn column_prefix(loss: Loss) -> &'static str {
    if loss == Loss::ZeroOne {
        "zero_one"
    } else {
        loss.name()
    }
}
