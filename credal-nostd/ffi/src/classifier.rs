//! Samples in, decisions out.

use crate::decision::credal_decision;
use crate::model::{CREDAL_STATE_BYTES, Operators, credal_model};
use crate::pointer;
use crate::status::{self, CREDAL_ERROR_ARGUMENT, CREDAL_ERROR_SHORT, credal_status};
use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::ptr;
use credal_nostd::{Classifier, Model, Scaling};

/// A model at work. It lies in the caller's memory, which must stay where it is.
pub struct credal_classifier {
    classifier: Classifier<'static>,
    scalings: &'static [Scaling],
}

/// The front of the caller's memory. Each field borrows the one before it.
struct State {
    operators: Operators,
    model: MaybeUninit<Model<'static>>,
    classifier: MaybeUninit<credal_classifier>,
}

const _: () = assert!(
    size_of::<State>() <= CREDAL_STATE_BYTES && align_of::<State>() == 4,
    "the C API is for 32-bit cores"
);

/// Checks `model`, and makes a classifier of it in `memory`.
///
/// `memory` is aligned to four bytes, may hold anything, and has `bytes` of them: at least the
/// exported CLASSIFIER_BYTES. It and the model's bytes must last as long as the classifier is used.
/// On an error, `*classifier` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_classifier_init(
    model: *const credal_model,
    memory: *mut c_void,
    bytes: usize,
    classifier: *mut *mut credal_classifier,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller's pointers are what they claim.
        let (result, model) = unsafe {
            (
                pointer::out(classifier)?.write(ptr::null_mut()),
                pointer::one(model)?,
            )
        };
        let room = bytes
            .checked_sub(CREDAL_STATE_BYTES)
            .ok_or(CREDAL_ERROR_SHORT)?;
        // SAFETY: `memory` has room for a `State`, any bytes are one, and the caller keeps it and the
        // model's bytes for as long as the classifier is used.
        let (parsed, place) = unsafe {
            let state = pointer::one_mut(memory.cast::<State>())?;
            (
                &*state.model.write(model.parse(&mut state.operators)?),
                &mut state.classifier,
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
        *result = place.write(credal_classifier {
            classifier: Classifier::new(parsed, scratch).map_err(status::code)?,
            scalings: parsed.scalings(),
        });
        Ok(())
    })
}

/// Takes one sample of `channels` values. Unless that completes a window, the verdict is
/// CREDAL_PENDING.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_classifier_push(
    classifier: *mut credal_classifier,
    sample: *const i16,
    channels: usize,
    decision: *mut credal_decision,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller's pointers are what they claim.
        let (result, own, sample) = unsafe {
            (
                pointer::out(decision)?.write(credal_decision::default()),
                pointer::one_mut(classifier)?,
                pointer::slice(sample, channels)?,
            )
        };
        if channels < own.scalings.len() {
            return Err(CREDAL_ERROR_SHORT);
        }
        if let Some(decision) = own.classifier.push(sample).map_err(status::code)? {
            *result = decision.into();
        }
        Ok(())
    })
}

/// Forgets the samples so far. Call it after a gap, so that no window spans it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_classifier_reset(
    classifier: *mut credal_classifier,
) -> credal_status {
    // SAFETY: the caller's pointer is what it claims.
    status::of(|| unsafe { pointer::one_mut(classifier) }.map(|own| own.classifier.reset()))
}

/// Lets a window end at the first member after which it must be abstained on. The same windows are
/// accepted. Off at first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_classifier_abstain_early(
    classifier: *mut credal_classifier,
    enabled: bool,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller's pointer is what it claims.
        unsafe { pointer::one_mut(classifier) }.map(|own| own.classifier.abstain_early(enabled))
    })
}

/// Converts one channel's value from the units of the training logs. A model that was trained on
/// raw counts does not need it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_classifier_scale(
    classifier: *const credal_classifier,
    channel: usize,
    value: f32,
    sample: *mut i16,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller's pointers are what they claim.
        let (own, result) = unsafe { (pointer::one(classifier)?, pointer::out(sample)?) };
        let scaling = own.scalings.get(channel).ok_or(CREDAL_ERROR_ARGUMENT)?;
        result.write(scaling.sample(value).map_err(status::code)?);
        Ok(())
    })
}
