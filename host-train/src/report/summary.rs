//! How a model does on data.

use super::{Table, metrics};
use crate::calibrate::{self, Case, Evidence, Family, estimate};
use crate::data::Grouped;
use crate::infer::{Outcome, Trace};
use crate::ui::{count, percent};
use credal_nostd::{Model, Policy, Reason, Score};
use serde::Serialize;
use std::collections::BTreeMap;

const CONFIDENCE: f64 = 0.95;
/// The bound from fewer groups than this is too wide to be worth printing.
pub const FEWEST_GROUPS: usize = 5;

/// Figures on labelled inputs.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// Windows or rows.
    pub inputs: usize,
    /// The groups that they come from.
    pub groups: usize,
    /// The share whose best guess is right, without abstention.
    pub accuracy: f64,
    /// The share accepted.
    pub coverage: f64,
    /// The share of the accepted that is wrong, if any is accepted.
    pub error_accepted: Option<f64>,
    /// Its [estimated](estimate) upper bound at 95% confidence.
    pub error_accepted_estimated_bound: f64,
    /// The [area under the risk-coverage curve](metrics::aurc) as the threshold moves.
    pub aurc: f64,
    /// The inputs with each verdict.
    pub verdicts: BTreeMap<&'static str, usize>,
}

impl Summary {
    /// The figures of at least one case under `policy`.
    pub fn new(cases: &[Case], policy: &Policy, classes: usize) -> Self {
        let (evidence, family) = (Evidence::of(cases, policy), Family::of(*policy, classes));
        let names = Reason::ALL
            .iter()
            .map(|reason| reason.name())
            .chain(["accept"]);
        let mut verdicts: BTreeMap<_, _> = names.map(|name| (name, 0)).collect();
        for case in cases {
            *verdicts
                .entry(policy.judge(case.scores).verdict.name())
                .or_default() += 1;
        }
        let ranked = cases
            .iter()
            .map(|case| (family.threshold(&case.scores), case.is_wrong()));
        Self {
            inputs: cases.len(),
            groups: evidence.groups() as usize,
            accuracy: cases.iter().filter(|case| !case.is_wrong()).count() as f64
                / cases.len() as f64,
            coverage: evidence.coverage(),
            error_accepted: (evidence.accepted() > 0.0).then(|| evidence.error()),
            error_accepted_estimated_bound: estimate::upper_bound(&evidence, CONFIDENCE),
            aurc: metrics::aurc(ranked.collect()),
            verdicts,
        }
    }

    /// The figures of `model`'s `outcomes` on `data`.
    pub fn of(model: &Model<'_>, data: &Grouped, outcomes: &[Outcome]) -> Self {
        Self::new(
            &calibrate::cases(model, data, outcomes),
            &model.policy(),
            model.classes(),
        )
    }

    /// The main figures, a row each.
    pub fn table(&self) -> Table {
        let groups = count(self.groups, "group");
        let error = match (
            self.error_accepted.map(percent),
            self.error_accepted_estimated_bound,
        ) {
            (None, _) => "nothing is accepted".into(),
            (Some(error), _) if self.groups < FEWEST_GROUPS => {
                format!("{error} (in {groups}, too few to bound it)")
            }
            (Some(error), bound) => {
                format!(
                    "{error} (estimated 95% bound from {groups}: {})",
                    percent(bound)
                )
            }
        };
        let mut table = Table::default();
        table
            .row("error without abstention", percent(1.0 - self.accuracy))
            .row("coverage", percent(self.coverage))
            .row("error among accepted", error)
            .row(
                "accepted",
                format_args!("{} of {}", self.verdicts["accept"], self.inputs),
            );
        for reason in Reason::ALL {
            table.row(
                format_args!("abstained: {reason}"),
                self.verdicts[reason.name()],
            );
        }
        table
    }
}

/// How well the scores tell unfamiliar inputs from familiar ones.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Detection {
    /// The AUROC of EU in the policy's loss.
    pub auroc_eu: Option<f64>,
    /// The AUROC of log-loss EU.
    pub auroc_eu_log: Option<f64>,
    /// The AUROC of novelty.
    pub auroc_novelty: Option<f64>,
    /// The share of the unfamiliar inputs above the guard's limit.
    pub unfamiliar_flagged: Option<f64>,
    /// The share of the unfamiliar inputs that is accepted.
    pub unfamiliar_accepted: Option<f64>,
}

impl Detection {
    /// Both sides have at least one outcome.
    pub fn new(familiar: &[Outcome], unfamiliar: &[Outcome], policy: &Policy) -> Self {
        let auroc = |score: fn(&Trace) -> Score| {
            let scores = |side: &[Outcome]| Vec::from_iter(side.iter().map(|o| score(&o.trace)));
            Some(metrics::auroc(scores(familiar), &scores(unfamiliar)))
        };
        let share = |test: &dyn Fn(&Trace) -> bool| {
            let hits = unfamiliar.iter().filter(|outcome| test(&outcome.trace));
            Some(hits.count() as f64 / unfamiliar.len() as f64)
        };
        Self {
            auroc_eu: auroc(|trace| trace.decision.scores.epistemic),
            auroc_eu_log: auroc(|trace| trace.measures[0].epistemic),
            auroc_novelty: auroc(|trace| trace.decision.scores.novelty),
            unfamiliar_flagged: share(&|trace| trace.decision.scores.novelty > policy.novelty),
            unfamiliar_accepted: share(&|trace| trace.decision.verdict.name() == "accept"),
        }
    }

    /// Adds the figures that there are to `table`.
    pub fn extend(&self, table: &mut Table) {
        let area = |area: Option<f64>| area.map(|area| format!("{area:.3}"));
        let rows = [
            ("AUROC of EU", area(self.auroc_eu)),
            ("AUROC of log-loss EU", area(self.auroc_eu_log)),
            ("AUROC of novelty", area(self.auroc_novelty)),
            (
                "unfamiliar data flagged",
                self.unfamiliar_flagged.map(percent),
            ),
            (
                "unfamiliar data accepted",
                self.unfamiliar_accepted.map(percent),
            ),
        ];
        for (name, value) in rows {
            value.inspect(|value| _ = table.row(name, value));
        }
    }
}
