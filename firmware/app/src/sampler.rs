//! The timer interrupt's part: reads the sensor on time, whatever the main loop is doing.

use crate::sensor::{Fault, Sensor};
use heapless::spsc::Producer;

/// The number of equal samples in a row that mark a sensor as stuck. A live sensor has noise.
const STUCK_AFTER: u32 = 32;

/// One period's sample, or the fault that prevented it.
#[derive(Clone, Copy)]
pub struct QueuedSample<const N: usize> {
    /// The number of periods since the start. A skipped number is a missed sample.
    pub number: u32,
    /// The channels' values. A stuck sensor still has them, so that a recording shows it.
    pub values: Option<[i16; N]>,
    pub fault: Option<Fault>,
}

/// Reads the sensor into the queue of the [`Application`](crate::Application) that created it.
pub struct Sampler<'a, S, const N: usize> {
    sensor: S,
    queue: Producer<'a, QueuedSample<N>>,
    period_us: u32,
    /// The time and the number of the latest tick.
    latest: Option<(u32, u32)>,
    is_started: bool,
    previous: [i16; N],
    repeats: u32,
}

impl<'a, S: Sensor<N>, const N: usize> Sampler<'a, S, N> {
    pub(crate) fn new(mut sensor: S, queue: Producer<'a, QueuedSample<N>>, period_us: u32) -> Self {
        Self {
            is_started: sensor.start().is_ok(),
            sensor,
            queue,
            period_us,
            latest: None,
            previous: [0; N],
            repeats: 0,
        }
    }

    /// Reads one sample; call this once a period. `now_us` is a free-running clock that may wrap.
    /// A tick that is more than half a period late counts as a missed sample.
    pub fn tick(&mut self, now_us: u32) {
        let (periods, previous) = self.latest.map_or((1, u32::MAX), |(then, number)| {
            let elapsed = now_us.wrapping_sub(then).saturating_add(self.period_us / 2);
            (
                elapsed.checked_div(self.period_us).unwrap_or(0).max(1),
                number,
            )
        });
        let number = previous.wrapping_add(periods);
        self.latest = Some((now_us, number));

        // The next tick may come so soon that the sensor would have nothing new, and seem stuck.
        if periods > 1 && self.is_started {
            return self.send(number, None, Some(Fault::Missed));
        }
        // Starting takes time, so the sample of such a tick would be late.
        if !self.is_started {
            self.is_started = self.sensor.start().is_ok();
            return self.send(
                number,
                None,
                Some(if self.is_started {
                    Fault::Missed
                } else {
                    Fault::Bus
                }),
            );
        }
        match self.sensor.read() {
            Ok(values) => {
                self.repeats = if values == self.previous {
                    self.repeats.saturating_add(1)
                } else {
                    1
                };
                self.previous = values;
                let is_stuck = self.repeats >= STUCK_AFTER;
                self.send(number, Some(values), is_stuck.then_some(Fault::Stuck));
                if self.repeats.is_multiple_of(STUCK_AFTER) {
                    self.is_started = self.sensor.start().is_ok();
                }
            }
            Err(fault) => {
                self.is_started = false;
                self.send(number, None, Some(fault));
            }
        }
    }

    fn send(&mut self, number: u32, values: Option<[i16; N]>, fault: Option<Fault>) {
        // If the queue is full, the numbers show the loss.
        let _ = self.queue.enqueue(QueuedSample {
            number,
            values,
            fault,
        });
    }
}
