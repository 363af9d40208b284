//! Tables and logs in text, as people and their programs save them, and the sheets of workbooks.

mod line_format;
mod log;
mod pairs;
mod reader;
mod rows;
mod sniff;
mod workbook;
mod write;

pub use log::{Preview, preview, read};
pub use reader::CsvReader;
pub use write::LogFormat;
