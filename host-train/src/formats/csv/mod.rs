//! CSV and TSV files, as people and their programs save them.

mod line_counter;
mod log;
mod other_layouts;
mod reader;
mod sniff;
mod write;

pub use log::{check_layout, read};
pub use reader::CsvReader;
pub use write::LogFormat;
