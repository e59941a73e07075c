//! Covering arrays: constructing, shrinking and measuring them.

pub mod audit;
mod bound;
mod construct;
mod drafts;
mod grid;
mod ipog;
mod layout;
mod maximize;
mod measure;
mod needless;
mod order;
mod problem;
pub mod recipe;
mod repair;
mod search;
mod shrink;
mod sieve;
mod size;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod vertical;
mod walk;

pub use ipog::Ipog;
pub use maximize::maximize;
pub use measure::{covered, gains, missing};
pub use needless::blank_needless;
pub use order::best_first;
pub use problem::{Column, Generator, Group, Problem, Suite, Tuple};
pub use search::{Effort, Search, Watcher};
pub use size::check_size;
