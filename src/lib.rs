//! rigplan decides which machines a test lab should build and what to run on each, so that the most
//! combinations of hardware and software get tested in the fewest runs.
//!
//! - To plan a lab, start at [`plan::Planner`].
//! - To generate a covering array alone, read a model with [`model::read`] and start at [`suite::recipe`],
//!   or describe a [`suite::Problem`] and give it to [`suite::Ipog`].
//!
//! Five parts can be replaced, each a small trait: [`inventory::InventoryProvider`], [`model::ModelProvider`],
//! [`suite::Generator`], [`plan::Rating`] and [`output::Consumer`].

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
