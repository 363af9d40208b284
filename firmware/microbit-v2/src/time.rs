//! The clock, the cycle counter and the watchdog.

use core::cell::RefCell;
use cortex_m::interrupt::{self, Mutex};
use cortex_m::peripheral::{DCB, DWT};
use credal_app::Meter;
use microbit::hal::Timer;
use microbit::hal::timer::Periodic;
use microbit::hal::wdt::{Watchdog, WatchdogHandle, count, handles::Hdl0};
use microbit::pac::{TIMER1, WDT};

/// The watchdog's time-out: one second of its 32,768 Hz clock.
const WATCHDOG_TICKS: u32 = 32_768;

static CLOCK: Mutex<RefCell<Option<Timer<TIMER1, Periodic>>>> = Mutex::new(RefCell::new(None));

pub fn start_clock(timer: TIMER1) {
    let mut timer = Timer::periodic(timer);
    timer.start(u32::MAX);
    interrupt::free(|lock| CLOCK.borrow(lock).replace(Some(timer)));
}

pub fn now_us() -> u32 {
    interrupt::free(|lock| CLOCK.borrow(lock).borrow().as_ref().map_or(0, Timer::read))
}

/// Starts the watchdog, which resets the board if the main loop stops or is never reached.
pub fn start_watchdog(wdt: WDT) -> Option<WatchdogHandle<Hdl0>> {
    let parts = match Watchdog::try_new(wdt) {
        Ok(mut watchdog) => {
            watchdog.set_lfosc_ticks(WATCHDOG_TICKS);
            watchdog.run_during_sleep(true);
            watchdog.activate::<count::One>()
        }
        // The watchdog keeps running through a debugger's reset.
        Err(wdt) => Watchdog::try_recover::<count::One>(wdt).ok()?,
    };
    Some(parts.handles.0)
}

/// Counts cycles with interrupts off, so that the count is the library's alone.
pub struct Cycles(());

impl Cycles {
    pub fn start(mut debug: DCB, mut counter: DWT) -> Self {
        debug.enable_trace();
        counter.enable_cycle_counter();
        Self(())
    }
}

impl Meter for Cycles {
    fn count(&mut self, call: &mut dyn FnMut()) -> u64 {
        interrupt::free(|_| {
            let before = DWT::cycle_count();
            call();
            DWT::cycle_count().wrapping_sub(before).into()
        })
    }
}
