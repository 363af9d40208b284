//! Made-up vibration of a machine, at 4 kHz.

use super::logs;
use rand::RngExt;
use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

const HERTZ: f64 = 4000.0;

/// How the machine runs.
#[derive(Clone, Copy)]
pub struct Running {
    pub size: f64,
    /// The impacts of a fault in a second, or 0.
    pub impacts: f64,
    /// The size of a whine at 700 Hz.
    pub whine: f64,
}

pub const HEALTHY: Running = Running {
    size: 1.0,
    impacts: 0.0,
    whine: 0.0,
};

impl Running {
    /// Writes a log of three seconds, without labels.
    pub fn write(self, path: &Path, seed: u64) {
        let random = &mut logs::random(seed);
        let shaft = 30.0 * random.random_range(0.98..1.02);
        let row = |index: u32| {
            let time = f64::from(index) / HERTZ;
            let ring = match self.impacts {
                0.0 => 0.0,
                rate => (-300.0 * (time * rate).fract() / rate).exp() / rate.sqrt(),
            };
            let value = (TAU * shaft * time).sin()
                + random.random_range(-1.0..1.0)
                + 30.0 * ring * (TAU * 1300.0 * time).sin()
                + self.whine * (TAU * 700.0 * time).sin();
            format!("{},{:.0}\n", 1e3 * time, 200.0 * self.size * value)
        };
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let rows = String::from_iter((0..3 * HERTZ as u32).map(row));
        fs::write(path, format!("time_ms,mg\n{rows}")).unwrap();
    }
}
