//! rigplan decides which machines a test lab should build and what to run on each.

#[doc(hidden)]
pub mod cli;
mod error;
pub mod files;
pub mod history;
pub mod import;
pub mod inventory;
pub mod logic;
pub mod model;
pub mod output;
pub mod plan;
pub mod store;
pub mod suite;
pub mod words;

pub use error::{Error, Mistake, Result, Source};
