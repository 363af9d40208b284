//! Tries other windows, features and augmentations, one change at a time, and keeps the changes that
//! are clearly better on held-out groups.

use super::budget;
use super::choice::{Alternative, Part};
use super::design::Design;
use super::features::SHORTEST_SPECTRAL;
use super::split::{FOLDS, Split};
use super::trial::{self, TrialScore, total};
use crate::pipeline::{Arch, FeatureSet, Settings};
use crate::report::{SearchReport, Trial};
use crate::support::ui::Ui;
use anyhow::Result;
use std::mem::discriminant;

/// If the usual choice errs less often than this, no other could be shown to be better.
const LEAST_ERROR: f64 = 0.005;

/// The usual design, and the trials of it and of its alternatives.
pub struct Search<'a> {
    split: &'a Split,
    settings: &'a Settings,
    usual: Design,
    /// The usual design's score in each scored fold; none if there was no search.
    usual_scores: Vec<TrialScore>,
    tried: Vec<Tried>,
}

struct Tried {
    alternative: Alternative,
    design: Design,
    scores: Vec<TrialScore>,
}

impl<'a> Search<'a> {
    /// Fits the `usual` design to the budget, and runs the trials within the training groups.
    pub fn run(usual: Design, split: &'a Split, settings: &'a Settings, ui: &Ui) -> Result<Self> {
        let mut search = Self {
            split,
            settings,
            usual,
            usual_scores: Vec::new(),
            tried: Vec::new(),
        };
        search.usual = search.affordable(ui)?;
        let candidates = search.candidates();
        let groups = &split.training;
        let folds = groups.folds(FOLDS, settings.seed).ok();
        let Some(folds) = folds.filter(|_| !candidates.is_empty()) else {
            return Ok(search);
        };
        let bar = ui.bar("Searching", 1 + candidates.len());
        bar.tick();
        search.usual_scores = trial::run(&search.usual, groups, &folds, settings)?;
        if total(&search.usual_scores, None).error() < LEAST_ERROR {
            return Ok(search);
        }
        for (alternative, design) in candidates {
            bar.inc(1);
            let scores = trial::run(&design, groups, &folds, settings)?;
            search.tried.push(Tried {
                alternative,
                design,
                scores,
            });
        }
        Ok(search)
    }

    /// The design that ships, or with `without`, the one that the scores of all folds but that
    /// scored fold lead to. Cross-validation takes the latter, so that no fold picks its own design.
    pub fn design(&self, without: Option<usize>) -> Design {
        let mut design = self.usual.clone();
        for winner in self.winners(without) {
            // Changes that each suit the data and the budget may not do so together.
            let both = self.changed(&design, winner.alternative.part);
            design = both.unwrap_or(design);
        }
        design
    }

    /// What was tried and chosen; `None` if there was no search.
    pub fn report(&self) -> Option<SearchReport> {
        let chosen = self.design(None);
        let trial = |change: String, scores: &[TrialScore], kept: bool| Trial {
            change,
            error: total(scores, None).error(),
            brier: total(scores, None).brier(),
            kept,
        };
        let others = self.tried.iter().map(|tried| {
            let part = tried.alternative.part;
            let is_kept = chosen.choice.with(part) == chosen.choice;
            trial(describe(part, &tried.design), &tried.scores, is_kept)
        });
        let usual = trial(
            "none".into(),
            &self.usual_scores,
            chosen.choice == self.usual.choice,
        );
        (!self.usual_scores.is_empty()).then(|| SearchReport {
            usual: describe_all(&self.usual),
            trials: [usual].into_iter().chain(others).collect(),
            chosen: describe_all(&chosen),
        })
    }

    /// The usual design within the budget, with plainer features if it takes that.
    fn affordable(&self, ui: &Ui) -> Result<Design> {
        let fitted = budget::fit(self.usual.clone(), self.split, self.settings);
        let may_change =
            self.settings.features.is_none() && self.usual.choice.features != FeatureSet::Word;
        match fitted {
            Err(_) if may_change => {
                let plain = self.usual.choice.with(Part::Features(FeatureSet::Spectral));
                let design = Design::new(&self.split.training.data, plain, self.settings)?;
                let design = budget::fit(design, self.split, self.settings)?;
                let usual = self.usual.choice.features.name();
                ui.say(format_args!(
                    "Nothing fits with {usual} features, so they are spectral"
                ));
                Ok(design)
            }
            fitted => fitted,
        }
    }

    /// The alternatives that suit the data and the budget. Trials of convolutions would take as long
    /// as the training itself, so only features are searched.
    fn candidates(&self) -> Vec<(Alternative, Design)> {
        let choice = self.usual.choice;
        let is_searched = self.settings.search
            && self.usual.arch == Arch::Features
            && choice.window >= SHORTEST_SPECTRAL;
        let sides = [&self.split.training.data, &self.split.calibration.data];
        let lengths = sides.map(|data| data.recordings.iter().map(|r| data.length(r)));
        // Every recording must still hold a window, and those that certify may have no say in it.
        let longest = match self.settings.target.certifies() {
            true => choice.window,
            false => lengths.into_iter().flatten().min().unwrap_or(0),
        };
        let alternatives = choice.alternatives(sides[0], longest, self.settings);
        let designed = |other: Alternative| Some((other, self.changed(&self.usual, other.part)?));
        let alternatives = alternatives.into_iter().filter(|_| is_searched);
        alternatives.filter_map(designed).collect()
    }

    /// `design` with one `part` changed, if that suits the data and the budget.
    fn changed(&self, design: &Design, part: Part) -> Option<Design> {
        let data = &self.split.training.data;
        let choice = Some(design.choice.with(part)).filter(|new| new.suits(data, self.settings))?;
        let design = Design::new(data, choice, self.settings).ok()?;
        budget::fit(design, self.split, self.settings).ok()
    }

    /// The best change to each part, among those that beat the usual choice.
    fn winners(&self, without: Option<usize>) -> Vec<&Tried> {
        let brier = |tried: &Tried| total(&tried.scores, without).brier();
        let wins = |tried: &&Tried| {
            trial::beats(
                &tried.scores,
                &self.usual_scores,
                tried.alternative.margin,
                without,
            )
        };
        let part = |tried: &Tried| discriminant(&tried.alternative.part);
        let rivals = self.tried.chunk_by(|a, b| part(a) == part(b));
        let best = rivals.filter_map(|rivals| {
            (rivals.iter().filter(wins)).min_by(|a, b| brier(a).total_cmp(&brier(b)))
        });
        best.collect()
    }
}

/// Names one `part` of `design`.
fn describe(part: Part, design: &Design) -> String {
    match (part, design.plan.copies.of_members) {
        (Part::Window(window), _) => format!("window {window}"),
        (Part::Features(set), _) => format!("{} features", set.name()),
        (Part::Augmentation(_), Some(augmentation)) => format!("copies with {augmentation}"),
        (Part::Augmentation(_), None) => "no copies".into(),
    }
}

fn describe_all(design: &Design) -> String {
    let choice = design.choice;
    let parts = [
        Part::Window(choice.window),
        Part::Features(choice.features),
        Part::Augmentation(choice.augmentation),
    ];
    parts.map(|part| describe(part, design)).join("; ")
}
