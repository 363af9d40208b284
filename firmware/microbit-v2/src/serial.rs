//! The UART to the interface chip, which shows up on the host as a serial port.

use core::cell::RefCell;
use cortex_m::interrupt::{Mutex, free};
use embedded_io::{Read, ReadReady, Write};
use heapless::Deque;
use microbit::hal::uarte::{Baudrate, Parity, Pins, Uarte, UarteRx, UarteTx};
use microbit::pac::{UARTE0, interrupt};
use static_cell::ConstStaticCell;

/// The received bytes. The host waits after each request, so all that comes during a decision fits.
static RECEIVED: Mutex<RefCell<Deque<u8, 512>>> = Mutex::new(RefCell::new(Deque::new()));
static RECEIVER: Mutex<RefCell<Option<UarteRx<UARTE0>>>> = Mutex::new(RefCell::new(None));

pub struct Transmitter(UarteTx<UARTE0>);

impl Transmitter {
    pub fn send(&mut self, bytes: &[u8]) {
        // The host notices what does not arrive.
        let _ = self.0.write_all(bytes).and_then(|()| self.0.flush());
    }
}

/// Starts the UART at 115,200 baud. Bytes come in once its interrupt is unmasked.
pub fn start(uarte: UARTE0, pins: Pins) -> Option<Transmitter> {
    // Each buffer has one byte: the HAL reads no more at a time, and panics on a write that is
    // shorter than its buffer.
    static BUFFERS: ConstStaticCell<[[u8; 1]; 2]> = ConstStaticCell::new([[0]; 2]);
    let [outgoing, incoming] = BUFFERS.try_take()?;
    uarte.intenset.write(|w| w.endrx().set());
    let uarte = Uarte::new(uarte, pins, Parity::EXCLUDED, Baudrate::BAUD115200);
    let (transmitter, mut receiver) = uarte.split(outgoing, incoming).ok()?;
    // `read_ready` starts the first transfer.
    receiver.read_ready().ok()?;
    free(|lock| RECEIVER.borrow(lock).replace(Some(receiver)));
    Some(Transmitter(transmitter))
}

pub fn receive() -> Option<u8> {
    free(|lock| RECEIVED.borrow(lock).borrow_mut().pop_front())
}

pub fn is_idle() -> bool {
    free(|lock| RECEIVED.borrow(lock).borrow().is_empty())
}

#[interrupt]
fn UARTE0_UART0() {
    free(|lock| {
        let mut byte = [0];
        if let Some(receiver) = RECEIVER.borrow(lock).borrow_mut().as_mut() {
            // Each `read_ready` starts the next transfer.
            while receiver.read_ready().unwrap_or(false) {
                if receiver.read(&mut byte).is_ok() {
                    let _ = RECEIVED
                        .borrow(lock)
                        .borrow_mut()
                        .push_back(u8::from_le_bytes(byte));
                }
            }
        }
    });
}
