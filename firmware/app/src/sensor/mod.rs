//! The application's interface to a sensor, and the drivers of the two boards' sensors.

mod accelerometer;
mod magnetometer;

pub use accelerometer::Lsm303agr;
pub use magnetometer::Lsm303dlhc;

/// A sensor of `N` channels. No call may block forever.
pub trait Sensor<const N: usize> {
    /// The channels' names, which become the columns of its logs. Each has at most 32 bytes.
    const CHANNELS: [&'static str; N];

    /// Sets the sensor up, whatever state it is in. This is called first, and after every fault.
    fn start(&mut self) -> Result<(), Fault>;

    /// Reads the latest sample.
    fn read(&mut self) -> Result<[i16; N], Fault>;
}

/// Why there is no sample to trust.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Fault {
    /// The sensor did not answer, or is of another kind.
    Bus,
    /// The sensor has stopped measuring.
    Stuck,
    /// A sample was not taken in time, or the queue was full.
    Missed,
}
