//! Finds the model file in flash.

#![allow(unsafe_code)]

unsafe extern "C" {
    static __model_slot_start: [u8; 0];
    static __model_slot_end: [u8; 0];
}

/// The model that was built in, or else the part of flash where a loader places one.
pub fn model_file() -> &'static [u8] {
    if !built_in::FILE.is_empty() {
        return built_in::FILE;
    }
    let start = (&raw const __model_slot_start).addr();
    let len = (&raw const __model_slot_end).addr() - start;
    // SAFETY: the linker script puts both symbols in flash, in this order, and nothing writes to flash.
    unsafe { core::slice::from_raw_parts(core::ptr::with_exposed_provenance(start), len) }
}
