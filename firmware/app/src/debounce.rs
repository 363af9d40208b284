//! Steadies the verdicts of single windows.

use credal_nostd::{Reason, Verdict};

const MAX_WINDOWS: usize = 16;

/// The debounced verdict, which the pins show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// Too few windows agree yet. Both pins are low.
    Undecided,
    /// Act on this class.
    Accept(usize),
    /// Do not act, for this reason.
    Abstain(Reason),
}

/// Accepts a class once enough of the latest windows have.
#[derive(Clone, Debug)]
pub struct Debounce {
    needed: usize,
    windows: usize,
    /// The class that each window accepted, from the latest back.
    accepted: [Option<usize>; MAX_WINDOWS],
}

impl Debounce {
    /// Requires `NEEDED` of the last `WINDOWS` windows to agree. `WINDOWS` is at most 16.
    pub const fn new<const NEEDED: usize, const WINDOWS: usize>() -> Self {
        const { assert!(0 < NEEDED && NEEDED <= WINDOWS && WINDOWS <= MAX_WINDOWS) };
        Self {
            needed: NEEDED,
            windows: WINDOWS,
            accepted: [None; _],
        }
    }

    /// Takes a window's verdict and returns the status. If two classes qualify, the later one wins.
    pub fn push(&mut self, verdict: Verdict) -> Status {
        let (mut class, otherwise) = match verdict {
            Verdict::Accept { class } => (Some(class), Status::Undecided),
            Verdict::Abstain {
                reason: Reason::BadInput,
                ..
            } => return self.fault(),
            Verdict::Abstain { reason, .. } => (None, Status::Abstain(reason)),
            _ => (None, Status::Undecided),
        };
        for place in &mut self.accepted {
            class = core::mem::replace(place, class);
        }
        let classes = self.accepted.iter().take(self.windows).flatten();
        let has_enough =
            |class: &&usize| classes.clone().filter(|other| other == class).count() >= self.needed;
        (classes.clone().find(has_enough)).map_or(otherwise, |&class| Status::Accept(class))
    }

    /// Reports bad input, which ends an accept at once. No earlier window counts again.
    pub fn fault(&mut self) -> Status {
        self.accepted = [None; _];
        Status::Abstain(Reason::BadInput)
    }
}
