//! The zero-one loss as a game: a mixture against a guess of its class.
//!
//! The linear program maximises Σx subject to Σᵢ xᵢ pᵢ[k] ≤ 1 for each class k and x ≥ 0. Then x
//! is the mixture whose top class is least likely, and the dual is the best random guess.

use super::{HullScratch, floats};
use crate::measure::member::{Distribution, argmax};
use crate::rows::{rows, rows_mut};
use core::mem;
use zerocopy::transmute_mut;

/// The size below which an entry counts as rounding error.
const TINY: f32 = 1e-6;

/// Leaves the mixture in `scratch.weights` and the guess in `scratch.prediction`.
pub fn solve<'a>(
    members: impl Iterator<Item = Distribution<'a>>,
    scratch: &mut HullScratch<'_>,
    max_steps: usize,
) {
    scratch.weights.fill(0.0);
    scratch.prediction.fill(0.0);
    let count = scratch.weights.len();
    let Some(mut tableau) = Tableau::new(members, count, scratch.mixture.len(), scratch.rest)
    else {
        return;
    };
    for _ in 0..max_steps {
        if tableau.improve().is_none() {
            break;
        }
    }

    for (&variable, row) in tableau
        .basic
        .iter()
        .zip(rows(tableau.constraints, count + 1))
    {
        if let (Some(weight), Some(&value)) =
            (scratch.weights.get_mut(variable as usize), row.last())
        {
            *weight = value;
        }
    }
    for (&variable, &price) in tableau.free.iter().zip(&*tableau.objective) {
        let class = (variable as usize).checked_sub(count);
        if let Some(chance) = class.and_then(|class| scratch.prediction.get_mut(class)) {
            *chance = price;
        }
    }
}

/// A condensed tableau. The members are variables 0 to M − 1, and the classes' slacks follow.
struct Tableau<'a> {
    /// A row for each class: a column for each free variable, then the value.
    constraints: &'a mut [f32],
    objective: &'a mut [f32],
    /// The variable of each row.
    basic: &'a mut [u32],
    /// The variable of each column.
    free: &'a mut [u32],
}

impl<'a> Tableau<'a> {
    fn new<'m>(
        members: impl Iterator<Item = Distribution<'m>>,
        count: usize,
        classes: usize,
        words: &'a mut [u32],
    ) -> Option<Self> {
        let (basic, rest) = words.split_at_mut_checked(classes)?;
        let (free, rest) = rest.split_at_mut_checked(count)?;
        let (objective, rest) = rest.split_at_mut_checked(count + 1)?;
        let constraints = rest.get_mut(..classes * (count + 1))?;
        let tableau = Self {
            constraints: transmute_mut!(constraints),
            objective: transmute_mut!(objective),
            basic,
            free,
        };
        let variables = tableau.free.iter_mut().chain(&mut *tableau.basic);
        variables
            .enumerate()
            .for_each(|(index, variable)| *variable = index as u32);
        tableau.objective.fill(-1.0);
        tableau.constraints.fill(1.0);
        for (column, member) in members.enumerate() {
            for (row, p) in rows_mut(tableau.constraints, count + 1).zip(floats(member)) {
                *row.get_mut(column)? = p;
            }
        }
        Some(tableau)
    }

    /// Pivots once. Returns `None` if no pivot raises the objective.
    fn improve(&mut self) -> Option<()> {
        let width = self.objective.len();
        let gains = self
            .objective
            .iter()
            .take(self.free.len())
            .map(|price| -price);
        let (column, _) = argmax(gains).filter(|&(_, gain)| gain > TINY)?;
        // The row that binds first; among near ties, the one with the largest pivot.
        let binding =
            rows(self.constraints, width).map(|row| match (row.get(column), row.last()) {
                (Some(&entry), Some(&value)) if entry > TINY => entry / (value.max(0.0) + TINY),
                _ => 0.0,
            });
        let (row, _) = argmax(binding).filter(|&(_, binding)| binding > 0.0)?;

        let (above, rest) = self.constraints.split_at_mut_checked(row * width)?;
        let (pivot_row, below) = rest.split_at_mut_checked(width)?;
        let pivot = mem::replace(pivot_row.get_mut(column)?, 1.0);
        pivot_row.iter_mut().for_each(|entry| *entry /= pivot);
        let others = rows_mut(above, width).chain(rows_mut(below, width));
        for other in others.chain([&mut *self.objective]) {
            let factor = mem::take(other.get_mut(column)?);
            other
                .iter_mut()
                .zip(&*pivot_row)
                .for_each(|(entry, p)| *entry -= factor * p);
        }
        mem::swap(self.basic.get_mut(row)?, self.free.get_mut(column)?);
        Some(())
    }
}
