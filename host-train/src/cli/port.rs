//! The flags of a serial port, and the warning about failed exchanges.

use crate::device::Port;
use crate::support::ui::{Ui, count};
use anyhow::Result;
use std::time::Duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Serial port")]
pub struct LineArgs {
    /// Bits a second
    #[arg(long, default_value_t = 115_200, requires = "port", value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// How long the device may be silent; the third time in a row is an error
    #[arg(long, value_name = "SECONDS", default_value = "2", requires = "port", value_parser = seconds)]
    timeout: Duration,
}

impl LineArgs {
    /// Opens the port `name`, and runs `job` with the device on it.
    pub fn with<T>(
        &self,
        name: &str,
        ui: &Ui,
        job: impl FnOnce(&mut Port) -> Result<T>,
    ) -> Result<T> {
        let mut port = Port::open(name, self.baud, self.timeout)?;
        // A port that has just been opened may start in the middle of a frame.
        port.retries = 0;
        let result = job(&mut port)?;
        if port.retries > 0 {
            ui.warn(format_args!(
                "recovered from {} on the link, of which {} after a reset of the device",
                count(port.retries, "failed exchange"),
                port.restarts
            ));
        }
        Ok(result)
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds @ 0.001..=1e7) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds, from 0.001 to 10000000"),
    }
}
