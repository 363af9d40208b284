//! The magnetometer of ST's LSM303DLHC, which QEMU emulates.

use super::{Fault, Sensor};
use embedded_hal::i2c::I2c;

const ADDRESS: u8 = 0x1E;
const OUTPUTS: u8 = 0x03;
const IDENTITY: u8 = 0x0A;
/// Registers and their values: 220 measurements a second, ±1.3 gauss, no sleep.
const SETTINGS: [[u8; 2]; 3] = [[0x00, 0x1C], [0x01, 0x20], [0x02, 0x00]];

/// The magnetometer, which gives counts: 1100 to a gauss along x and y, and 980 along z.
pub struct Lsm303dlhc<I>(pub I);

impl<I: I2c> Lsm303dlhc<I> {
    fn registers<const LEN: usize>(&mut self, first: u8) -> Result<[u8; LEN], Fault> {
        let mut bytes = [0; LEN];
        let read = self.0.write_read(ADDRESS, &[first], &mut bytes);
        read.map(|()| bytes).map_err(|_| Fault::Bus)
    }
}

impl<I: I2c> Sensor<3> for Lsm303dlhc<I> {
    const CHANNELS: [&'static str; 3] = ["mx", "my", "mz"];

    fn start(&mut self) -> Result<(), Fault> {
        if self.registers(IDENTITY)? != *b"H43" {
            return Err(Fault::Bus);
        }
        let written = SETTINGS
            .iter()
            .try_for_each(|setting| self.0.write(ADDRESS, setting));
        written.map_err(|_| Fault::Bus)
    }

    fn read(&mut self) -> Result<[i16; 3], Fault> {
        let [x1, x0, z1, z0, y1, y0] = self.registers(OUTPUTS)?;
        Ok([[x1, x0], [y1, y0], [z1, z0]].map(i16::from_be_bytes))
    }
}
