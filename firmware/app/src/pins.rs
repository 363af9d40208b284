//! The two outputs.

use crate::Status;
use embedded_hal::digital::OutputPin;

/// Both are active high, and never high together.
pub struct Pins<P> {
    /// High while a class is accepted.
    pub accept: P,
    /// High while the application abstains.
    pub abstain: P,
}

impl<P: OutputPin> Pins<P> {
    pub(crate) fn show(&mut self, status: Status) -> Result<(), P::Error> {
        match status {
            Status::Accept(_) => self.abstain.set_low().and_then(|()| self.accept.set_high()),
            Status::Abstain(_) => self.accept.set_low().and_then(|()| self.abstain.set_high()),
            Status::Undecided => self.accept.set_low().and_then(|()| self.abstain.set_low()),
        }
    }
}
