//! Covering arrays: constructing, shrinking and measuring them.
#![allow(unused_variables, dead_code)]

pub mod audit;
mod problem;
pub mod recipe;
mod search;

pub use problem::{Column, Generator, Group, Problem, Suite, Tuple};
pub use search::{Effort, Search, Watcher};

use crate::Result;
use crate::logic::Logic;
use crate::model::Row;

/// rigplan's generator: IPOG constructs, then local search removes rows. Unless the effort is
/// quick, the rows after the seeds are in the order of [`best_first`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Ipog;

impl Generator for Ipog {
    fn generate(&self, problem: &Problem, search: &Search) -> Result<Suite> {
        todo!()
    }
}

/// Refuses a problem that is too large to generate or measure, with its size and a way out.
pub fn check_size(problem: &Problem) -> Result<()> {
    todo!()
}

/// How many of the group's tuples `rows` hold. Blank cells hold nothing.
pub fn covered(columns: &[Column], group: &Group, rows: &[Row]) -> u64 {
    todo!()
}

/// Shows `visit` each tuple of the group that `logic` allows and no row holds, on all cores.
/// Returns the states that `start` made, in an order that does not depend on the threads.
pub fn missing<S: Send>(
    columns: &[Column],
    group: &Group,
    rows: &[Row],
    logic: &Logic,
    start: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, &Tuple) + Sync,
) -> Vec<S> {
    todo!()
}

/// Orders `rows`: the first `kept` stay, then comes each time the row that adds most.
/// Gives each row's position in `rows` and the (weighted) tuples that it adds.
pub fn best_first(problem: &Problem, rows: &[Row], kept: usize) -> Vec<(usize, u64)> {
    todo!()
}

/// The (weighted) tuples that each row adds to those before it.
pub fn gains(problem: &Problem, rows: &[Row]) -> Vec<u64> {
    todo!()
}

/// Blanks the cells of `rows` that coverage does not need, apart from those that the seeds give.
pub fn blank_needless(problem: &Problem, rows: &mut [Row]) {
    todo!()
}

/// Changes valid, full `rows` so that they cover as much (weighted) as they can, and stay valid.
/// The cells that the seeds give, and all cells of the `frozen` parameters, stay as they are.
pub fn maximize(problem: &Problem, rows: &mut [Row], frozen: &[usize], search: &Search) {
    todo!()
}
