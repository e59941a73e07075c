//! The readers of models, `generate` and `audit`.

#[path = "../common/mod.rs"]
mod common;

mod acts;
mod audit;
mod cases;
mod command_lines;
mod limits;
mod oracle;
mod pict;
mod recipes;
