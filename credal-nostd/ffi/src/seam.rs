//! Samples in, an outside runtime's input out; its outputs in, a decision out.

use crate::decision::credal_decision;
use crate::model::credal_model;
use crate::status::{self, credal_status};
use crate::{pointer, state};
use core::ffi::c_void;
use core::ptr;
use credal_nostd::{Model, Seam};

/// A model without networks at work. It lies in the caller's memory, which must stay where it is.
pub struct credal_seam {
    seam: Seam<'static>,
    model: &'static Model<'static>,
}

/// As credal_classifier_init, for the model without networks that goes with an exported graph.
/// `bytes` is at least the exported SEAM_BYTES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_seam_init(
    model: *const credal_model,
    memory: *mut c_void,
    bytes: usize,
    seam: *mut *mut credal_seam,
) -> credal_status {
    // SAFETY: the caller's pointers are what they claim, and last as long as the seam.
    unsafe {
        state::init(model, memory, bytes, seam, |model, scratch| {
            Ok(credal_seam {
                seam: Seam::new(model, scratch)?,
                model,
            })
        })
    }
}

/// Takes one sample of `channels` values. If that completes a window, `*input` points at the
/// graph's input, of the exported INPUT_BYTES, until its decision or a reset. Otherwise it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_seam_push(
    seam: *mut credal_seam,
    sample: *const i16,
    channels: usize,
    input: *mut *const i8,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller's pointers are what they claim.
        let (result, own, sample) = unsafe {
            (
                pointer::out(input)?.write(ptr::null()),
                pointer::one_mut(seam)?,
                pointer::slice(sample, channels)?,
            )
        };
        *result = own
            .seam
            .push(sample)
            .map_err(status::code)?
            .map_or(ptr::null(), <[i8]>::as_ptr);
        Ok(())
    })
}

/// Decides on the latest input, once, from the graph's outputs and their lengths. For a graph
/// without the output `hidden`, pass null and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_seam_decide(
    seam: *mut credal_seam,
    logits: *const i8,
    logit_count: usize,
    hidden: *const i8,
    hidden_count: usize,
    decision: *mut credal_decision,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller's pointers are what they claim.
        let (result, own, logits, hidden) = unsafe {
            (
                pointer::out(decision)?.write(credal_decision::default()),
                pointer::one_mut(seam)?,
                pointer::slice(logits, logit_count)?,
                match hidden_count {
                    0 => &[],
                    _ => pointer::slice(hidden, hidden_count)?,
                },
            )
        };
        *result = own
            .seam
            .decide(logits, hidden)
            .map_err(status::code)?
            .into();
        Ok(())
    })
}

/// Forgets the samples so far, and any input that waits. Call it after a gap, or if the graph fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_seam_reset(seam: *mut credal_seam) -> credal_status {
    // SAFETY: the caller's pointer is what it claims.
    status::of(|| unsafe { pointer::one_mut(seam) }.map(|own| own.seam.reset()))
}

/// As credal_classifier_scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_seam_scale(
    seam: *const credal_seam,
    channel: usize,
    value: f32,
    sample: *mut i16,
) -> credal_status {
    // SAFETY: the caller's pointers are what they claim.
    status::of(|| unsafe { state::scale(pointer::one(seam)?.model, channel, value, sample) })
}
