//! Readers of what labs already have: sheets, lshw, other databases and test reports.

mod models;
pub mod suites;

pub mod table;
