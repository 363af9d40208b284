//! The accelerometer of ST's LSM303AGR, as on the micro:bit v2.

use super::{Fault, Sensor};
use embedded_hal::delay::DelayNs;
use embedded_hal::i2c::I2c;
use lsm303agr::interface::I2cInterface;
use lsm303agr::mode::MagOneShot;
use lsm303agr::{AccelMode, AccelOutputDataRate, AccelScale, Error};

/// High resolution needs seven of the sensor's periods to settle. The driver waits for as many
/// microseconds as that takes milliseconds.
const SETTLING_MS: u32 = 20;

/// The accelerometer, which gives mg, up to ±4 g in steps of 2 mg.
pub struct Lsm303agr<I, D> {
    driver: lsm303agr::Lsm303agr<I2cInterface<I>, MagOneShot>,
    delay: D,
}

impl<I, D> Lsm303agr<I, D> {
    /// The shortest period that always has a new sample, as the sensor measures 400 times a second.
    pub const SHORTEST_PERIOD_US: u32 = 5000;

    /// Creates the driver without touching the bus.
    pub fn new(bus: I, delay: D) -> Self {
        let driver = lsm303agr::Lsm303agr::new_with_i2c(bus);
        Self { driver, delay }
    }
}

impl<E> From<Error<E>> for Fault {
    fn from(_: Error<E>) -> Self {
        Self::Bus
    }
}

impl<I: I2c, D: DelayNs> Sensor<3> for Lsm303agr<I, D> {
    const CHANNELS: [&'static str; 3] = ["ax", "ay", "az"];

    fn start(&mut self) -> Result<(), Fault> {
        if !self.driver.accelerometer_id()?.is_correct() {
            return Err(Fault::Bus);
        }
        // Initialising makes both bytes of a value come from one measurement.
        self.driver.init()?;
        self.driver.set_accel_scale(AccelScale::G4)?;
        let mode = AccelMode::HighResolution;
        let rate = AccelOutputDataRate::Hz400;
        (self.driver).set_accel_mode_and_odr(&mut self.delay, mode, rate)?;
        self.delay.delay_ms(SETTLING_MS);
        Ok(())
    }

    fn read(&mut self) -> Result<[i16; 3], Fault> {
        // After a brown-out the sensor sleeps, and keeps its last sample.
        if !self.driver.accel_status()?.xyz_new_data() {
            return Err(Fault::Stuck);
        }
        let milli_g: [i32; 3] = self.driver.acceleration()?.xyz_mg().into();
        Ok(milli_g.map(|value| value as i16))
    }
}
