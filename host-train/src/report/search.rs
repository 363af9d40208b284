//! What the search for better defaults tried, and what it chose.

use super::TextTable;
use crate::support::ui::percent;
use serde::{Deserialize, Serialize};

/// The trials of a search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchReport {
    /// The window, the features and the augmentation that the search started from.
    pub usual: String,
    /// The trial of the usual choice, and then one for each change to it.
    pub trials: Vec<Trial>,
    /// The window, the features and the augmentation of the model.
    pub chosen: String,
}

/// One briefly trained member's figures on held-out groups.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    /// What differs from the usual choice.
    pub change: String,
    /// The share of the best guesses that is wrong.
    pub error: f64,
    /// The mean Brier score, which decides.
    pub brier: f64,
    /// Whether the model has this change.
    pub kept: bool,
}

impl SearchReport {
    /// A row for each trial.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::default();
        for (index, trial) in self.trials.iter().enumerate() {
            let name = if index == 0 {
                "the usual choice"
            } else {
                &trial.change
            };
            let mark = if trial.kept { ", kept" } else { "" };
            let error = percent(trial.error);
            table.row(
                name,
                format_args!("Brier score {:.3}, {error} wrong{mark}", trial.brier),
            );
        }
        table
    }

    /// The choice, and the reason for it.
    pub fn conclusion(&self) -> String {
        let reason = match (self.trials.len(), self.chosen == self.usual) {
            (1, _) => "It is so seldom wrong that nothing else was tried",
            (_, true) => "No change was clearly better in most folds",
            (_, false) => "The changes that were kept were clearly better in most folds",
        };
        format!("Chose {}. {reason}", self.chosen)
    }
}
