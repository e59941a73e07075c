//! Chooses machines and their runs. Start at [`Planner`].

pub(crate) mod allocate;
mod assemble;
pub(crate) mod bound;
mod changes;
mod document;
pub mod gaps;
mod options;
mod pipeline;
mod planner;
mod read;
mod runs;
pub(crate) mod space;
mod stage;
mod uncovered;

pub use allocate::{Added, Alone, Candidate, Rating};
pub use document::{Changes, Coverage, Inputs, Machine, Move, Parameters, Plan, Run, Uncovered, Unmet};
pub use options::{Experience, Group, Method, Options, Values};
pub use pipeline::*;
pub use planner::Planner;
pub(crate) use space::SETTING;

/// The highest strength of a plan or of a group in it.
pub const MOST_STRENGTH: usize = 6;
