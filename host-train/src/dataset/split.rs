//! Splits data by group.
//!
//! Neighbouring windows are nearly the same, so a split by window would calibrate on what the
//! members were trained on.

use super::Grouped;
use crate::support::seed::{self, Purpose};
use crate::support::ui::list;
use anyhow::{Context, Result, ensure};
use rand::seq::SliceRandom;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The groups dealt into folds, each with about the same share of every class.
pub struct Folds<'a> {
    all: &'a Grouped,
    fold_of_group: Vec<usize>,
    /// The classes that can be scored in each fold: those that other folds have too.
    scorable: Vec<BTreeSet<&'a str>>,
}

impl Grouped {
    /// Splits the groups at random, without a look at their data. The second part has about `share`
    /// of them.
    pub fn split_blind(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let order = self.shuffled(seed)?;
        let drawn = ((share * order.len() as f64).round() as usize).clamp(1, order.len() - 1);
        // A random order of the groups also serves as a random rank for each.
        Ok((
            self.filter(|_, g| order[g] >= drawn),
            self.filter(|_, g| order[g] < drawn),
        ))
    }

    /// Splits the groups into training groups, which have every class, and calibration groups with
    /// about `share` of the samples, or as near to that as whole groups allow.
    pub fn split_by_class(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let folds = self.folds(share.recip().round() as usize, seed)?;
        // A group stays in training if its fold holds all that there is of one of its classes.
        let mut calibrates = vec![true; self.count()];
        for (recording, &group) in self.data.recordings.iter().zip(&self.groups) {
            let label = recording.label.as_deref().unwrap_or_default();
            calibrates[group] &= folds.scorable[folds.fold_of_group[group]].contains(label);
        }
        let mut sizes = vec![0; folds.scorable.len()];
        let mut total = 0;
        for (recording, &group) in self.data.recordings.iter().zip(&self.groups) {
            let length = self.data.length(recording);
            sizes[folds.fold_of_group[group]] += usize::from(calibrates[group]) * length;
            total += length;
        }
        let wanted = (share * total as f64) as usize;
        let chosen = (0..sizes.len())
            .filter(|&fold| sizes[fold] > 0)
            .min_by_key(|&fold| sizes[fold].abs_diff(wanted))
            .with_context(|| self.nothing_to_hold_out())?;
        let is_held = |group: usize| calibrates[group] && folds.fold_of_group[group] == chosen;
        Ok((
            self.filter(|_, group| !is_held(group)),
            self.filter(|_, group| is_held(group)),
        ))
    }

    /// Deals the groups into up to `count` folds. Fails unless at least one can be scored.
    pub fn folds(&self, count: usize, seed: u64) -> Result<Folds<'_>> {
        let mut order = self.shuffled(seed)?;
        let count = count.min(order.len());
        let mut samples = vec![BTreeMap::<&str, usize>::new(); order.len()];
        let mut totals = BTreeMap::<&str, usize>::new();
        for (recording, &group) in self.data.recordings.iter().zip(&self.groups) {
            let label = recording.label.as_deref().unwrap_or_default();
            *samples[group].entry(label).or_default() += self.data.length(recording);
            *totals.entry(label).or_default() += self.data.length(recording);
        }

        // The largest groups go first, each to the fold that has least of its classes.
        order.sort_by_cached_key(|&group| Reverse(samples[group].values().sum::<usize>()));
        let mut shares = vec![BTreeMap::<&str, f64>::new(); count];
        let mut sizes = vec![0; count];
        let mut fold_of_group = vec![0; order.len()];
        for group in order {
            let group_shares = (samples[group].iter())
                .map(|(&label, &length)| (label, length as f64 / totals[label] as f64));
            let overlap = |fold: usize| {
                let products = (group_shares.clone())
                    .map(|(label, share)| share * shares[fold].get(label).unwrap_or(&0.0));
                products.sum::<f64>()
            };
            let fold = (0..count)
                .min_by(|&a, &b| {
                    overlap(a)
                        .total_cmp(&overlap(b))
                        .then(sizes[a].cmp(&sizes[b]))
                })
                .unwrap_or(0);
            for (label, share) in group_shares {
                *shares[fold].entry(label).or_default() += share;
            }
            sizes[fold] += samples[group].values().sum::<usize>();
            fold_of_group[group] = fold;
        }

        let is_shared = |label: &&str| {
            let folds = shares.iter().filter(|fold| fold.contains_key(label));
            folds.count() > 1
        };
        let scorable = (shares.iter()).map(|fold| fold.keys().copied().filter(is_shared).collect());
        let scorable: Vec<BTreeSet<_>> = scorable.collect();
        ensure!(
            scorable.iter().any(|classes| !classes.is_empty()),
            self.nothing_to_hold_out()
        );
        Ok(Folds {
            all: self,
            fold_of_group,
            scorable,
        })
    }

    fn nothing_to_hold_out(&self) -> String {
        format!(
            "no group can be spared for calibration, since each is the only one with some class \
             ({}); record each class in at least two groups",
            list(self.single_group_classes())
        )
    }

    fn shuffled(&self, seed: u64) -> Result<Vec<usize>> {
        ensure!(
            self.count() >= 2,
            "all the data is one group, and calibration needs another; record more, or name a \
             finer --group column"
        );
        let mut order: Vec<usize> = (0..self.count()).collect();
        order.shuffle(&mut seed::stream(seed, Purpose::Split, 0));
        Ok(order)
    }
}

impl Folds<'_> {
    /// The folds that have something to score.
    pub fn scored(&self) -> Vec<usize> {
        let folds = 0..self.scorable.len();
        folds
            .filter(|&fold| !self.scorable[fold].is_empty())
            .collect()
    }

    /// The fold that `group` lies in.
    pub fn of_group(&self, group: usize) -> usize {
        self.fold_of_group[group]
    }

    /// Whether `fold` can be scored on the class `label`, which other folds must have too.
    pub fn can_score(&self, fold: usize, label: &str) -> bool {
        self.scorable[fold].contains(label)
    }

    /// Holds out `fold`. Returns the other folds, and the fold's recordings of the classes that
    /// those have.
    pub fn split(&self, fold: usize) -> (Grouped, Grouped) {
        let rest = (self.all).filter(|_, group| self.fold_of_group[group] != fold);
        let held = self.all.filter(|recording, group| {
            let label = recording.label.as_deref().unwrap_or_default();
            self.fold_of_group[group] == fold && self.scorable[fold].contains(label)
        });
        (rest, held)
    }
}
