//! CMSIS-NN's counts. `data/README.md` says how they were taken.

use host_train::device::Board;

const COUNTS: &str = include_str!("../../data/cmsis-instructions.csv");

/// CMSIS-NN's instructions for `subject`, which is an operator and a shape. There are none for RV32.
pub fn cmsis(board: Board, subject: &str) -> Option<u64> {
    COUNTS.lines().find_map(|line| {
        let [operator, shape, _, core, count, ..] = Vec::from_iter(line.split(','))[..] else {
            return None;
        };
        let is_it =
            core.eq_ignore_ascii_case(board.core()) && subject == format!("{operator} {shape}");
        count.parse().ok().filter(|_| is_it)
    })
}
