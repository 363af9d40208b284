//! What the columns of a log or a table are for, whatever the file's format.

mod headerless;
mod kind;
pub mod names;
mod roles;

pub use headerless::invent_header;
pub use kind::ColumnKind;
pub use roles::{ColumnRoles, default_channels, has_column, is_header, is_same_name, roles};
