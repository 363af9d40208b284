//! The firmware's own application and server on a pseudo-terminal, behind a line that goes wrong.

use super::gestures;
use credal_app::sensor::Fault;
use credal_app::{Application, Buffers, Debounce, Meter, Pins, Sensor, Server, Setup};
use credal_nostd::Model;
use embedded_hal::digital::{ErrorType, OutputPin};
use serialport::{SerialPort, TTYPort};
use std::convert::Infallible;
use std::io::{Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// What becomes of a frame, with its zeros.
pub enum Fate {
    Arrives(Vec<u8>),
    /// The device starts again with this model file.
    Reset(Vec<u8>),
    Unplugged,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    ToDevice,
    ToHost,
}

/// It repeats a medley of 960 samples.
struct Script(std::iter::Cycle<std::vec::IntoIter<[i16; 3]>>);

impl Sensor<3> for Script {
    const CHANNELS: [&'static str; 3] = ["mx", "my", "mz"];

    fn start(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn read(&mut self) -> Result<[i16; 3], Fault> {
        self.0.next().ok_or(Fault::Bus)
    }
}

struct Unconnected;

impl ErrorType for Unconnected {
    type Error = Infallible;
}

impl OutputPin for Unconnected {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Ten cycles for every call.
struct Steady;

impl Meter for Steady {
    fn count(&mut self, work: &mut dyn FnMut()) -> u64 {
        work();
        10
    }
}

pub struct Device {
    pub port: String,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Device {
    /// Its sensor gives 20 samples for each request, whatever the time. `fate` sees every frame.
    pub fn start(file: Vec<u8>, mut fate: impl FnMut(Way, &[u8]) -> Fate + Send + 'static) -> Self {
        // Unlike the originals, copies are closed to the programs that the tests start.
        let ends = <[_; 2]>::from(TTYPort::pair().unwrap());
        let [mut line, other_end] = ends.map(|end| end.try_clone_native().unwrap());
        line.set_timeout(Duration::from_millis(1)).unwrap();
        let (port, stop) = (other_end.name().unwrap(), Arc::new(AtomicBool::new(false)));
        let stopped = Arc::clone(&stop);
        let thread = thread::spawn(move || {
            let (mut next, _open) = (Some(file), other_end);
            while let Some(file) = next {
                next = serve(&mut line, &file, &mut fate, &stopped);
            }
        });
        Self {
            port,
            stop,
            thread: Some(thread),
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        let ended = self.thread.take().map(JoinHandle::join);
        assert!(thread::panicking() || matches!(ended, Some(Ok(()))));
    }
}

/// Runs until a reset, whose model it returns, or the end.
fn serve(
    line: &mut TTYPort,
    file: &[u8],
    fate: &mut impl FnMut(Way, &[u8]) -> Fate,
    stop: &AtomicBool,
) -> Option<Vec<u8>> {
    let (model, mut buffers) = (Model::parse(file).ok(), Box::new(Buffers::new()));
    let [mut memory, mut link_memory] = [(); 2].map(|()| vec![0; 2000]);
    let (mut application, mut sampler) = Application::new(Setup {
        model: model.as_ref(),
        sensor: Script(gestures::medley(160).into_iter().cycle()),
        pins: Pins {
            accept: Unconnected,
            abstain: Unconnected,
        },
        period_us: 20_000,
        debounce: Debounce::new::<1, 1>(),
        buffers: &mut buffers,
        memory: &mut memory,
    })
    .unwrap();
    let mut server = Server::new(model.as_ref(), Steady, &mut link_memory, 0);
    let (mut now_us, mut request, mut byte) = (0, Vec::new(), [0]);
    let mut pass = |way, frame: &[u8]| match fate(way, frame) {
        Fate::Arrives(bytes) => Ok(bytes),
        Fate::Reset(file) => Err(Some(file)),
        Fate::Unplugged => Err(None),
    };
    let mut step = || {
        request.extend(line.read_exact(&mut byte).map(|()| byte[0]));
        if let [_, .., 0] = request[..] {
            for _ in 0..20 {
                now_us += 20_000;
                sampler.tick(now_us);
                application.poll(now_us);
            }
            let mut answer = Vec::new();
            for byte in pass(Way::ToDevice, &std::mem::take(&mut request))? {
                server.push(byte, Some(&mut application), &mut |frame| {
                    answer.push(frame.to_vec())
                });
            }
            for frame in answer {
                // A host that has gone reads nothing.
                let _ = line.write_all(&pass(Way::ToHost, &frame)?);
            }
        }
        Ok(())
    };
    while !stop.load(Relaxed) {
        if let Err(next) = step() {
            return next;
        }
    }
    None
}
