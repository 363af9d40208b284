//! Samples in, decisions out.

use crate::decision::credal_decision;
use crate::model::credal_model;
use crate::status::{self, credal_status};
use crate::{pointer, state};
use core::ffi::c_void;
use credal_nostd::{Classifier, Model};

/// A model at work. It lies in the caller's memory, which must stay where it is.
pub struct credal_classifier {
    classifier: Classifier<'static>,
    model: &'static Model<'static>,
}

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
    // SAFETY: the caller's pointers are what they claim, and last as long as the classifier.
    unsafe {
        state::init(model, memory, bytes, classifier, |model, scratch| {
            Ok(credal_classifier {
                classifier: Classifier::new(model, scratch)?,
                model,
            })
        })
    }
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
    // SAFETY: the caller's pointers are what they claim.
    status::of(|| unsafe { state::scale(pointer::one(classifier)?.model, channel, value, sample) })
}
