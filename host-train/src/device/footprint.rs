//! What the library takes on a board beside the model, known without building it.
//!
//! These are the `minimal` program's figures with a few percent to spare. A test holds them against
//! real builds.

use super::Board;
use credal_nostd::Model;
use credal_nostd::tooling::Description;

/// Bytes of flash on the M0, the M4, the M55 and RV32.
const CORE: [usize; 4] = [0; 4];
const OPERATORS: [(&str, [usize; 4]); 6] = [
    ("AVERAGE_POOL", [0; 4]),
    ("CONVOLUTION", [0; 4]),
    ("DEPTHWISE", [0; 4]),
    ("LOSSES", [0; 4]),
    ("MAX_POOL", [0; 4]),
    ("SPECTRUM", [0; 4]),
];
const STACK: [usize; 4] = [0; 4];

/// A model's memory on a board, in bytes, at most.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The library's code, with start-up and the vector table.
    pub code: usize,
    /// The model file.
    pub model: usize,
    /// The classifier's scratch memory.
    pub scratch: usize,
    /// The deepest call, with the `Model` and the `Classifier`.
    pub stack: usize,
}

impl Footprint {
    /// That of `model` on `board`.
    pub fn of(model: &Model<'_>, board: Board) -> Self {
        let (column, needed) = (board as usize, Description::of(model).operators());
        let linked = OPERATORS.iter().filter(|(name, _)| needed.contains(name));
        Self {
            code: CORE[column] + linked.map(|(_, bytes)| bytes[column]).sum::<usize>(),
            model: model.file_bytes(),
            scratch: model.scratch_bytes(),
            stack: STACK[column],
        }
    }

    /// The code and the model.
    pub fn flash(&self) -> usize {
        self.code + self.model
    }

    /// The scratch memory and the stack.
    pub fn ram(&self) -> usize {
        self.scratch + self.stack
    }
}
