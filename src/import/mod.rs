//! Readers of what labs already have: sheets, lshw, other databases and test reports.

mod models;
pub mod reports;
pub mod suites;

mod database;
mod lshw;
mod parts;
pub mod table;
mod workbook;

pub use database::Database;
pub use parts::{Batch, export};
pub(crate) use parts::{cleaned_name, is_database, set_cell};
