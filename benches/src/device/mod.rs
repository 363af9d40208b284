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

/// Every figure of the committed table.
pub fn measure() -> Result<Table> {
    let (mut table, models) = (Table::default(), models::all()?);
    for board in Board::ALL {
        board.check_tools()?;
        operators::measure(board, &mut table)?;
        for model in &models {
            model.measure(board, &mut table)?;
        }
    }
    Ok(table)
}
