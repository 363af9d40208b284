//! What the library takes on a board beside the model, known without building it.
//!
//! These are the `minimal` program's figures with a few percent to spare. A test holds them against
//! real builds.

use super::Board;
use credal_nostd::Model;
use credal_nostd::tooling::Description;

/// Bytes on the M0, the M4, the M55 and RV32.
type Bytes = [usize; Board::ALL.len()];

/// What every model needs: its flash, and its stack.
const CORE: (Bytes, Bytes) = ([14_000, 13_250, 13_650, 16_350], [1284, 1244, 1244, 1154]);
/// The flash that each adds, and the stack that it takes in all.
const OPERATORS: [(&str, Bytes, Bytes); 10] = [
    ("AVERAGE_POOL", [1350, 1350, 1100, 1500], LAYER_STACK),
    ("CONVOLUTION", [4200, 3900, 3400, 4500], LAYER_STACK),
    ("DEPTHWISE", [2700, 2700, 2450, 2750], LAYER_STACK),
    ("LOOKUP", [550, 450, 450, 650], CORE.1),
    ("LOSSES", [4650, 4100, 4100, 4850], [1424, 1284, 1284, 1254]),
    ("MAX_POOL", [2000, 2100, 1550, 1900], LAYER_STACK),
    ("MEAN", [900, 850, 700, 1150], CORE.1),
    ("MEL", [3250, 3050, 2950, 4100], LAYER_STACK),
    ("SAMPLES", [1500, 1650, 1400, 2000], CORE.1),
    ("SPECTRUM", [3400, 3200, 3000, 4500], CORE.1),
];
const LAYER_STACK: Bytes = [1924, 1844, 1744, 1644];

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
        let linked = OPERATORS.iter().filter(|(name, ..)| needed.contains(name));
        Self {
            code: CORE.0[column]
                + linked
                    .clone()
                    .map(|(_, flash, _)| flash[column])
                    .sum::<usize>(),
            model: model.file_bytes(),
            scratch: model.scratch_bytes(),
            stack: linked
                .map(|(.., stack)| stack[column])
                .fold(CORE.1[column], usize::max),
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
