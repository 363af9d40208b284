//! Turns C's pointers into references, after checking for null, alignment and an impossible length.
//!
//! For each function the caller promises that a pointer which passes is valid for its length, and
//! that nothing else changes that memory, or reads it if it is mutable, while the reference lives.

use crate::status::{
    CREDAL_ERROR_ARGUMENT, CREDAL_ERROR_MISALIGNED, CREDAL_ERROR_NULL, credal_status,
};
use core::mem::MaybeUninit;

fn check<T>(pointer: *const T, len: usize) -> Result<(), credal_status> {
    if pointer.is_null() {
        Err(CREDAL_ERROR_NULL)
    } else if !pointer.is_aligned() {
        Err(CREDAL_ERROR_MISALIGNED)
    } else if len.saturating_mul(size_of::<T>()) > isize::MAX as usize {
        Err(CREDAL_ERROR_ARGUMENT)
    } else {
        Ok(())
    }
}

pub(crate) unsafe fn one<'a, T>(pointer: *const T) -> Result<&'a T, credal_status> {
    // SAFETY: the pointer passed `check`, and the caller promises that it is valid.
    check(pointer, 1).map(|()| unsafe { &*pointer })
}

pub(crate) unsafe fn one_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T, credal_status> {
    // SAFETY: the pointer passed `check`, and the caller promises that it is valid.
    check(pointer, 1).map(|()| unsafe { &mut *pointer })
}

/// Borrows the memory for a result, which may be uninitialised.
pub(crate) unsafe fn out<'a, T>(pointer: *mut T) -> Result<&'a mut MaybeUninit<T>, credal_status> {
    // SAFETY: the caller promises that the pointer is valid, and any bytes are a `MaybeUninit`.
    unsafe { one_mut(pointer.cast()) }
}

pub(crate) unsafe fn slice<'a, T>(pointer: *const T, len: usize) -> Result<&'a [T], credal_status> {
    // SAFETY: the pointer passed `check`, and the caller promises that it is valid.
    check(pointer, len).map(|()| unsafe { core::slice::from_raw_parts(pointer, len) })
}

/// Fills memory that may be uninitialised with `len` copies of `value`, and borrows it.
pub(crate) unsafe fn filled<'a, T: Copy>(
    pointer: *mut T,
    len: usize,
    value: T,
) -> Result<&'a mut [T], credal_status> {
    check(pointer, len)?;
    // SAFETY: the pointer passed `check`, and the caller promises that it is valid. Every element
    // is written before the slice is made.
    unsafe {
        (0..len).for_each(|index| pointer.add(index).write(value));
        Ok(core::slice::from_raw_parts_mut(pointer, len))
    }
}
