//! Instructions and memory on the emulated cores.

mod baseline;
pub mod models;
pub mod operators;
pub mod probe;
mod table;

pub use baseline::cmsis;
pub use table::{Figure, Table};

use anyhow::Result;
use host_train::device::Board;

/// Every figure of the committed table. `demo` is the demo's model file, if it is trained already.
pub fn measure(demo: Option<Vec<u8>>) -> Result<Table> {
    let models = models::all(demo)?;
    let mut table = Table::default();
    for board in Board::ALL {
        board.check_tools()?;
        operators::measure(board, &mut table)?;
        for model in &models {
            model.measure(board, &mut table)?;
        }
    }
    Ok(table)
}
