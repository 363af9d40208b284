//! The rows that a log has lost, and how many it may lose.

use super::LogFile;
use crate::support::ui::{Ui, count};
use anyhow::{Result, ensure};
use std::fmt::Display;

/// A file may lose this many of every hundred rows.
const MOST_PERCENT: usize = 5;
/// So many damaged rows at the end of a file are a footer, and do not count towards its share.
const FOOTER_ROWS: usize = 20;

/// Whether a file of so many `rows` must be refused for its `damaged` ones. One never counts.
pub fn is_too_damaged(damaged: usize, rows: usize) -> bool {
    damaged > 1 && 100 * damaged > MOST_PERCENT * rows
}

impl LogFile {
    /// Notes that a row, perhaps on a `line`, is missing after those so far, because of `cause`.
    pub fn lose_row(&mut self, line: Option<usize>, cause: impl Display) {
        self.skipped.push(self.rows());
        self.damaged_rows += 1;
        let path = self.path.display();
        self.first_damage.get_or_insert_with(|| match line {
            Some(line) => format!("{path}, line {line}: {cause}"),
            None => format!("{path}: {cause}"),
        });
    }

    /// Fails if the file has lost too many rows.
    pub fn check_damage(&self) -> Result<()> {
        let (damaged, rows) = (self.damaged_rows, self.rows());
        let last = self.skipped.iter().rev().take_while(|&&row| row == rows);
        let footer = last.count().min(FOOTER_ROWS).min(rows / 2);
        ensure!(
            !is_too_damaged(damaged - footer, damaged + rows),
            "{}. {damaged} of {} rows are damaged, and at most {MOST_PERCENT}% may be; correct them",
            self.first_damage.as_deref().unwrap_or_default(),
            damaged + rows
        );
        Ok(())
    }
}

/// Gives one warning for the damaged rows of all `logs`.
pub fn warn_of_damage(logs: &[LogFile], ui: &Ui) {
    if let Some(first) = logs.iter().find_map(|log| log.first_damage.clone()) {
        ui.warn_of(logs.iter().map(|log| log.damaged_rows).sum(), move |rows| {
            format!(
                "passing over {}, which no window spans; the first is {first}",
                count(rows, "damaged row")
            )
        });
    }
}
