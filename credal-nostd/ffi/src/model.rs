//! A model's bytes, and the optional code that it needs.

use crate::pointer;
use crate::state::STATE_BYTES;
use crate::status::{self, CREDAL_ERROR_ARGUMENT, credal_status};
use core::mem::MaybeUninit;
use credal_nostd::{Model, Operator};

/// The code for one optional part of a model. Only those that a program names are linked.
pub struct credal_operator(Operator);

/// Exports each operator under its C symbol. cbindgen does not expand macros, so the test that writes
/// the header adds their declarations.
macro_rules! export_operators {
    ($($constant:ident $symbol:ident)*) => {$(
        #[unsafe(no_mangle)]
        static $symbol: credal_operator = credal_operator(Operator::$constant);
    )*};
}
credal_nostd::for_each_operator!(export_operators);

/// A model, as `host-train export --format c` writes it.
#[repr(C)]
pub struct credal_model {
    /// The model file. Any address works; a multiple of four is faster.
    pub bytes: *const u8,
    /// The number of readable bytes there: the file's length or more.
    pub length: usize,
    /// The operators that the model needs, each once, and then a null pointer.
    pub operators: *const *const credal_operator,
}

/// A model's sizes and checksum.
#[repr(C)]
pub struct credal_model_info {
    /// The bytes of memory that a classifier or a seam of the model needs.
    pub classifier_bytes: usize,
    /// The number of values in a sample.
    pub channels: usize,
    /// The number of samples in a window.
    pub window: usize,
    /// The number of samples from one decision to the next.
    pub hop: usize,
    /// The number of classes.
    pub classes: usize,
    /// The file's CRC-32, which identifies the model.
    pub checksum: u32,
}

/// Storage for a model's list of operators, which is at most all of them.
pub(crate) type Operators = [MaybeUninit<Operator>; Operator::ALL.len()];

impl credal_model {
    /// Checks the model, and copies its operators to `storage`. The model's bytes must outlive `'a`.
    pub(crate) unsafe fn parse<'a>(
        &self,
        storage: &'a mut Operators,
    ) -> Result<Model<'a>, credal_status> {
        let mut count = 0;
        while let Some(operator) =
            // SAFETY: the list ends in a null pointer, and its other entries name the statics above.
            unsafe { pointer::one(self.operators.wrapping_add(count))?.as_ref() }
        {
            storage
                .get_mut(count)
                .ok_or(CREDAL_ERROR_ARGUMENT)?
                .write(operator.0);
            count += 1;
        }
        // SAFETY: the caller promises that `bytes` has `length` bytes.
        let bytes = unsafe { pointer::slice(self.bytes, self.length)? };
        // SAFETY: the loop above wrote the first `count` elements.
        let operators = unsafe { pointer::slice(storage.as_ptr().cast(), count)? };
        Model::parse_with(bytes, operators).map_err(status::code)
    }
}

/// Checks a model and describes it, for one that is not known at build time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn credal_model_inspect(
    model: *const credal_model,
    info: *mut credal_model_info,
) -> credal_status {
    status::of(|| {
        let mut operators = [MaybeUninit::uninit(); _];
        // SAFETY: the caller passes a valid `model`.
        let model = unsafe { pointer::one(model)?.parse(&mut operators)? };
        // SAFETY: the caller passes a valid `info`.
        let info = unsafe { pointer::out(info)? };
        info.write(credal_model_info {
            classifier_bytes: STATE_BYTES + model.scratch_bytes(),
            channels: model.channels(),
            window: model.window(),
            hop: model.hop(),
            classes: model.classes(),
            checksum: model.checksum(),
        });
        Ok(())
    })
}
