//! The main loop's part of the application: classifies queued samples and drives the pins.

use crate::history::{History, MAX_WINDOW};
use crate::link::chunks;
use crate::sampler::{QueuedSample, Sampler};
use crate::sensor::{Fault, Sensor};
use crate::store::StoredWindow;
use crate::watcher::Watcher;
use crate::{Debounce, Field, Pins, Status};
use credal_nostd::Model;
use credal_nostd::link::{Request, Response, Tally};
use embedded_hal::digital::OutputPin;
use heapless::spsc::{Consumer, Queue};

/// The number of samples that can wait while a decision or an answer on the link is under way.
const QUEUE_CAPACITY: usize = 255;
/// The number of periods without a sample after which the sampler counts as stopped.
const TIMEOUT_PERIODS: u32 = 3;

/// The memory whose size does not depend on the model: about 16 KB for three channels.
pub struct Buffers<const N: usize> {
    queue: Queue<QueuedSample<N>, { QUEUE_CAPACITY + 1 }>,
    history: History<N>,
}

impl<const N: usize> Buffers<N> {
    /// Creates empty buffers, to initialise a static.
    #[expect(clippy::new_without_default, reason = "they are too large for a stack")]
    pub const fn new() -> Self {
        Self {
            queue: Queue::new(),
            history: History::new(),
        }
    }
}

/// The parts that a board gives the [`Application`].
pub struct Setup<'a, S, P, const N: usize> {
    /// The model to run. Without one, the board can only record.
    pub model: Option<&'a Model<'a>>,
    /// The sensor, which [`Application::new`] starts.
    pub sensor: S,
    /// The accept and abstain pins.
    pub pins: Pins<P>,
    /// The time from one sample to the next, in microseconds.
    pub period_us: u32,
    /// The rule for how many windows must agree.
    pub debounce: Debounce,
    /// The queue and the latest samples.
    pub buffers: &'a mut Buffers<N>,
    /// Memory for the classifier's scratch. What is left over stores uncertain windows.
    pub memory: &'a mut [i16],
}

/// Why a model cannot run in this [`Setup`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Unfit {
    /// The model and the sensor have different numbers of channels.
    Channels,
    /// The model's window is longer than [`MAX_WINDOW`].
    Window,
    /// The memory is too short for the model's scratch.
    Memory,
}

/// Classifies a sensor's samples, and drives two pins by the debounced verdicts.
pub struct Application<'a, P, const N: usize> {
    queue: Consumer<'a, QueuedSample<N>>,
    history: &'a mut History<N>,
    watcher: Option<Watcher<'a, N>>,
    debounce: Debounce,
    pins: Pins<P>,
    channels: [&'static str; N],
    period_us: u32,
    /// The number that the next sample should have.
    next: u32,
    /// The time when the latest sample was taken from the queue.
    last_sample_us: Option<u32>,
    /// Whether a fault has been counted since the last good sample.
    is_faulty: bool,
    tally: Tally,
    status: Status,
    /// The status that the pins are known to show.
    shown: Option<Status>,
}

impl<'a, P: OutputPin, const N: usize> Application<'a, P, N> {
    /// Creates the application, and the sampler for the timer's interrupt.
    pub fn new<S: Sensor<N>>(
        setup: Setup<'a, S, P, N>,
    ) -> Result<(Self, Sampler<'a, S, N>), Unfit> {
        let watcher = match setup.model {
            Some(model) if model.channels() != N => return Err(Unfit::Channels),
            Some(model) if model.window() > MAX_WINDOW => return Err(Unfit::Window),
            Some(model) => {
                Some(Watcher::new(model, S::CHANNELS, setup.memory).ok_or(Unfit::Memory)?)
            }
            None => None,
        };
        let (producer, queue) = setup.buffers.queue.split();
        let application = Self {
            queue,
            history: &mut setup.buffers.history,
            watcher,
            debounce: setup.debounce,
            pins: setup.pins,
            channels: S::CHANNELS,
            period_us: setup.period_us,
            next: 0,
            last_sample_us: None,
            is_faulty: false,
            tally: Tally::default(),
            status: Status::Undecided,
            shown: None,
        };
        Ok((
            application,
            Sampler::new(setup.sensor, producer, setup.period_us),
        ))
    }

    /// Takes one queued sample, if there is one, and returns the status. Call it whenever the core
    /// is awake, with the sampler's clock.
    pub fn poll(&mut self, now_us: u32) -> Status {
        let silence = now_us.wrapping_sub(*self.last_sample_us.get_or_insert(now_us));
        if let Some(sample) = self.queue.dequeue() {
            self.last_sample_us = Some(now_us);
            self.take(sample);
        } else if silence / TIMEOUT_PERIODS > self.period_us {
            self.fail(Fault::Missed);
        }
        // An accept is stale while more than a hop of later samples waits.
        let hop = self
            .watcher
            .as_ref()
            .map_or(0, |watcher| watcher.model.hop());
        let status = match self.status {
            Status::Accept(_) if self.queue.len() > hop.max(TIMEOUT_PERIODS as usize) => {
                Status::Undecided
            }
            Status::Accept(_) | Status::Abstain(_) | Status::Undecided => self.status,
        };
        // Pins that fail, as those of a port expander can, are tried again.
        if self.shown != Some(status) {
            log!(info, "status: {}", status);
            self.shown = self.pins.show(status).ok().map(|()| status);
        }
        status
    }

    /// Whether the core may sleep until the next interrupt.
    pub fn is_idle(&self) -> bool {
        !self.queue.ready()
    }

    fn take(
        &mut self,
        QueuedSample {
            number,
            values,
            fault,
        }: QueuedSample<N>,
    ) {
        if number != core::mem::replace(&mut self.next, number.wrapping_add(1)) {
            self.fail(Fault::Missed);
        }
        if let Some(values) = values {
            self.history.push(number, values);
        }
        let (Some(values), None) = (values, fault) else {
            return self.fail(fault.unwrap_or(Fault::Missed));
        };
        self.is_faulty = false;
        match &mut self.watcher {
            Some(watcher) => {
                if let Some(verdict) = watcher.push(number, values, self.history, &mut self.tally) {
                    self.status = self.debounce.push(verdict);
                }
            }
            None => self.status = Status::Undecided,
        }
    }

    /// Handles a sensor fault, so that no window spans it and no earlier verdict outlives it.
    fn fail(&mut self, fault: Fault) {
        if !core::mem::replace(&mut self.is_faulty, true) {
            log!(warn, "sensor fault: {}", fault);
            self.tally.faults = self.tally.faults.saturating_add(1);
        }
        if let Some(watcher) = &mut self.watcher {
            watcher.classifier.reset();
        }
        self.status = self.debounce.fault();
    }
}

impl<P, const N: usize> Field for Application<'_, P, N> {
    fn answer(&mut self, request: &Request, send: &mut dyn FnMut(Response)) {
        let store = self.watcher.as_mut().map(|watcher| &mut watcher.store);
        match *request {
            Request::Sensor => {
                send(Response::Sensor {
                    period_us: self.period_us,
                    next: self.next,
                });
                for name in self.channels {
                    send(Response::Channel(name.try_into().unwrap_or_default()));
                }
            }
            Request::Readings { from } => self.history.send(from, send),
            Request::Tally => send(Response::Tally {
                tally: self.tally,
                slots: store.map_or(0, |store| store.capacity()) as u16,
            }),
            Request::Kept { slot } => {
                let window = store.and_then(|store| store.get(slot.into()));
                if let Some((StoredWindow { number, decision }, values)) = window {
                    send(Response::Kept { number, decision });
                    chunks(values).for_each(|chunk| send(Response::Window(chunk)));
                }
            }
            Request::Forget { number } => {
                if let Some(store) = store {
                    store.forget(number);
                }
            }
            // The server answers these requests itself.
            Request::Hello | Request::Reset | Request::Samples(_) | Request::Unknown => {}
            _ => {}
        }
    }
}
