//! A parsed model and what runs it, in the caller's memory.

use crate::model::{CREDAL_STATE_BYTES, Operators, credal_model};
use crate::pointer;
use crate::status::{self, CREDAL_ERROR_SHORT, credal_status};
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr;
use credal_nostd::{Error, Model};

/// The front of the caller's memory. Each field borrows the one before it.
struct State<T> {
    operators: Operators,
    model: MaybeUninit<Model<'static>>,
    runner: MaybeUninit<T>,
}

/// Checks `model`, and points `result` at what `new` makes of it in `memory`, or else at nothing.
///
/// `memory` has `bytes` bytes. It and the model's bytes last as long as the result is used.
pub(crate) unsafe fn init<T: 'static>(
    model: *const credal_model,
    memory: *mut c_void,
    bytes: usize,
    result: *mut *mut T,
    new: impl FnOnce(&'static Model<'static>, &'static mut [u8]) -> Result<T, Error>,
) -> credal_status {
    const {
        let fits = size_of::<State<T>>() <= CREDAL_STATE_BYTES && align_of::<State<T>>() == 4;
        assert!(fits, "the C API is for 32-bit cores");
    }
    status::of(|| {
        // SAFETY: the caller's pointers are what they claim.
        let (result, model) = unsafe {
            (
                pointer::out(result)?.write(ptr::null_mut()),
                pointer::one(model)?,
            )
        };
        let room = bytes
            .checked_sub(CREDAL_STATE_BYTES)
            .ok_or(CREDAL_ERROR_SHORT)?;
        // SAFETY: `memory` has room for a `State`, any bytes are one, and it lasts.
        let (parsed, place) = unsafe {
            let state = pointer::one_mut(memory.cast::<State<T>>())?;
            (
                &*state.model.write(model.parse(&mut state.operators)?),
                &mut state.runner,
            )
        };
        // SAFETY: `room` bytes follow the state.
        let scratch = unsafe {
            pointer::filled(
                memory.cast::<u8>().add(CREDAL_STATE_BYTES),
                room.min(parsed.scratch_bytes()),
                0,
            )?
        };
        *result = place.write(new(parsed, scratch).map_err(status::code)?);
        Ok(())
    })
}

/// Writes the sample for a `channel`'s `value` to `result`, which is what it claims.
pub(crate) unsafe fn scale(
    model: &Model<'_>,
    channel: usize,
    value: f32,
    result: *mut i16,
) -> Result<(), credal_status> {
    // SAFETY: the caller's promise.
    unsafe { pointer::out(result)? }.write(model.sample(channel, value).map_err(status::code)?);
    Ok(())
}
