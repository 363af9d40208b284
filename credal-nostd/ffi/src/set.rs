//! Decisions from the logits or probabilities of any ensemble.

use crate::decision::credal_decision;
use crate::pointer;
use crate::status::{self, CREDAL_ERROR_ARGUMENT, CREDAL_ERROR_SHORT, credal_status};
use credal_nostd::{CredalSlice, Error, Limit, LogitScale, Loss, Policy, Score};

/// Shannon entropy and Kullback-Leibler divergence, in bits.
pub const CREDAL_LOSS_LOG: u32 = 0;
/// The Brier loss.
pub const CREDAL_LOSS_BRIER: u32 = 1;
/// The spherical loss.
pub const CREDAL_LOSS_SPHERICAL: u32 = 2;
/// The zero-one loss, which is the usual one.
pub const CREDAL_LOSS_ZERO_ONE: u32 = 3;

/// Limits, as `host-train calibrate --outputs --format c` prints them. A score at its limit passes.
#[repr(C)]
pub struct credal_policy {
    /// The loss of epistemic uncertainty.
    pub eu_loss: u32,
    /// The limit on epistemic uncertainty, in steps of 2^-20.
    pub eu_limit: u32,
    /// The loss of upper aleatoric uncertainty.
    pub au_loss: u32,
    /// The limit on upper aleatoric uncertainty, in steps of 2^-20.
    pub au_limit: u32,
}

/// An ensemble's size and policy, and the memory to decide in. One call may use it at a time.
#[repr(C)]
pub struct credal_ensemble {
    /// The number of members, at least one.
    pub members: usize,
    /// The number of classes, at least one.
    pub classes: usize,
    /// The limits above which to abstain.
    pub policy: credal_policy,
    /// Scratch memory, which may hold anything.
    pub work: *mut u32,
    /// The length of `work`, at least CREDAL_SET_WORDS(members, classes).
    pub work_words: usize,
}

/// Decides on int8 logits, member after member, without floating point.
///
/// `count` and `scale_count` are the lengths of the arrays before them. `scales` has a
/// CREDAL_LOGIT_SCALE for each member; zero points do not matter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_decide_i8(
    ensemble: *const credal_ensemble,
    logits: *const i8,
    count: usize,
    scales: *const u64,
    scale_count: usize,
    decision: *mut credal_decision,
) -> credal_status {
    // SAFETY: the caller passes valid pointers.
    unsafe {
        decide(ensemble, logits, count, decision, |set, member, row| {
            set.push_i8_logits(row, scale(scales, scale_count, member)?)
                .map_err(status::code)
        })
    }
}

/// Decides on int16 logits, with the arguments of credal_decide_i8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_decide_i16(
    ensemble: *const credal_ensemble,
    logits: *const i16,
    count: usize,
    scales: *const u64,
    scale_count: usize,
    decision: *mut credal_decision,
) -> credal_status {
    // SAFETY: the caller passes valid pointers.
    unsafe {
        decide(ensemble, logits, count, decision, |set, member, row| {
            set.push_i16_logits(row, scale(scales, scale_count, member)?)
                .map_err(status::code)
        })
    }
}

/// Decides on `count` float logits, member after member.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_decide_f32(
    ensemble: *const credal_ensemble,
    logits: *const f32,
    count: usize,
    decision: *mut credal_decision,
) -> credal_status {
    // SAFETY: the caller passes valid pointers.
    unsafe {
        decide(ensemble, logits, count, decision, |set, _, row| {
            set.push_logits(row).map_err(status::code)
        })
    }
}

/// Decides on `count` probabilities, member after member. Prefer logits where you have them.
///
/// Each member's probabilities sum to 1 within 0.005, or are an int8 softmax: multiples of 1/256,
/// whose sum may be off by half such a step for each class, and one more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_decide_probabilities(
    ensemble: *const credal_ensemble,
    probabilities: *const f32,
    count: usize,
    decision: *mut credal_decision,
) -> credal_status {
    // SAFETY: the caller passes valid pointers.
    unsafe {
        decide(ensemble, probabilities, count, decision, |set, _, row| {
            set.push_probabilities(row).map_err(status::code)
        })
    }
}

/// Reads one member's scale. `scales` must have `count` elements.
unsafe fn scale(
    scales: *const u64,
    count: usize,
    member: usize,
) -> Result<LogitScale, credal_status> {
    // SAFETY: the caller passes a valid `scales`.
    let scales = unsafe { pointer::slice(scales, count)? };
    LogitScale::from_bits(*scales.get(member).ok_or(CREDAL_ERROR_SHORT)?)
        .ok_or(CREDAL_ERROR_ARGUMENT)
}

/// Builds a credal set from `outputs` with `push`, and writes its decision. The pointers must be
/// valid, as the exported functions describe them.
unsafe fn decide<T>(
    ensemble: *const credal_ensemble,
    outputs: *const T,
    count: usize,
    decision: *mut credal_decision,
    push: impl Fn(&mut CredalSlice<'_>, usize, &[T]) -> Result<(), credal_status>,
) -> credal_status {
    status::of(|| {
        // SAFETY: the caller passes a valid `decision`.
        let result = unsafe { pointer::out(decision)? }.write(credal_decision::default());
        // SAFETY: the caller passes a valid `ensemble`.
        let ensemble = unsafe { pointer::one(ensemble)? };
        // SAFETY: the caller passes a valid `outputs`.
        let mut outputs = unsafe { pointer::slice(outputs, count)? };
        let words = CredalSlice::words(ensemble.classes, ensemble.members);
        if ensemble.work_words < words {
            return Err(CREDAL_ERROR_SHORT);
        }
        // SAFETY: the caller promises `work_words` valid words, which were checked to be enough.
        let mut set = CredalSlice::new(ensemble.classes, unsafe {
            pointer::filled(ensemble.work, words, 0)?
        });
        for member in 0..ensemble.members {
            push(
                &mut set,
                member,
                outputs
                    .split_off(..ensemble.classes)
                    .ok_or(CREDAL_ERROR_SHORT)?,
            )?;
        }
        if !outputs.is_empty() {
            return Err(CREDAL_ERROR_ARGUMENT);
        }
        *result = ensemble.policy.decide(&set).map_err(status::code)?;
        Ok(())
    })
}

impl credal_policy {
    fn decide(&self, set: &CredalSlice<'_>) -> Result<credal_decision, Error> {
        let limit = |loss: u32, max: u32| {
            let loss = match loss {
                CREDAL_LOSS_LOG => Loss::Log,
                CREDAL_LOSS_BRIER => Loss::Brier,
                CREDAL_LOSS_SPHERICAL => Loss::Spherical,
                CREDAL_LOSS_ZERO_ONE => Loss::ZeroOne,
                _ => return Err(Error::OutOfRange),
            };
            Ok(Limit {
                loss,
                max: Score::from_bits(max),
            })
        };
        let policy = Policy::new(
            limit(self.eu_loss, self.eu_limit)?,
            limit(self.au_loss, self.au_limit)?,
        );
        Ok(policy.judge(policy.scores(set)?).into())
    }
}
