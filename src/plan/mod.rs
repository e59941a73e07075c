//! Chooses machines and their runs.

mod document;
mod options;
mod pipeline;
mod read;

pub use document::{Changes, Coverage, Inputs, Machine, Move, Parameters, Plan, Run, Uncovered, Unmet};
pub use options::{Experience, Group, Method, Options, Values};
pub use pipeline::*;

/// The highest strength of a plan or of a group in it.
pub const MOST_STRENGTH: usize = 6;
