//! Steadies the verdicts of single windows.

use credal_nostd::{Reason, Verdict};

const MOST_WINDOWS: usize = 16;

/// What the pins show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// Too few windows agree yet. Both pins are low.
    Undecided,
    /// Act on this class.
    Accept(usize),
    /// Do not act.
    Abstain(Reason),
}

/// Accepts a class once enough of the latest windows have.
#[derive(Clone, Debug)]
pub struct Debounce {
    needed: usize,
    windows: usize,
    /// The class that each window accepted, from the latest back.
    accepted: [Option<usize>; MOST_WINDOWS],
}

impl Debounce {
    /// `NEEDED` of the last `WINDOWS`, which are at most 16.
    pub const fn new<const NEEDED: usize, const WINDOWS: usize>() -> Self {
        const { assert!(0 < NEEDED && NEEDED <= WINDOWS && WINDOWS <= MOST_WINDOWS) };
        Self {
            needed: NEEDED,
            windows: WINDOWS,
            accepted: [None; _],
        }
    }

    /// The status after one more window. If two classes have enough, the later one wins.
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

    /// Bad input ends an accept at once, and no window before it counts again.
    pub fn fault(&mut self) -> Status {
        self.accepted = [None; _];
        Status::Abstain(Reason::BadInput)
    }
}
