//! The LED matrix. Only one row is ever lit, so nothing has to scan it.

use credal_app::Status;
use credal_nostd::Reason;
use embedded_hal::digital::OutputPin;
use microbit::gpio::DisplayPins;
use microbit::hal::gpio::{Output, Pin, PushPull};

const SIDE: usize = 5;

pub struct Display {
    /// An LED is lit if its column is low and its row high.
    columns: [Pin<Output<PushPull>>; SIDE],
    rows: [Pin<Output<PushPull>>; SIDE],
}

impl Display {
    pub fn new(pins: DisplayPins) -> Self {
        let (columns, rows) = pins.degrade();
        Self { columns, rows }
    }

    /// Shows a class as one LED of the upper four rows, and a reason as a bar in the last row.
    pub fn show(&mut self, status: Status) {
        let (row, columns) = match status {
            Status::Accept(class) => (class / SIDE % (SIDE - 1), class % SIDE..class % SIDE + 1),
            Status::Abstain(reason) => (SIDE - 1, 0..bar_length(reason)),
            Status::Undecided => (0, 0..0),
            _ => (0, 0..0),
        };
        for (index, (row_pin, column_pin)) in
            self.rows.iter_mut().zip(&mut self.columns).enumerate()
        {
            let Ok(()) = row_pin.set_state((index == row).into());
            let Ok(()) = column_pin.set_state((!columns.contains(&index)).into());
        }
    }
}

/// The number of LEDs that show a reason to abstain.
fn bar_length(reason: Reason) -> usize {
    match reason {
        Reason::Ambiguous => 1,
        Reason::Disagreement => 2,
        Reason::Unfamiliar => 3,
        Reason::BadInput => SIDE,
        _ => SIDE,
    }
}
