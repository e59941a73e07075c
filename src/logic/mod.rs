//! Answers "can this partial row be completed?", and why not.
#![allow(unused_variables, dead_code)]

use crate::model::{Cell, Condition, Row};

/// Compiled constraints. Shared between threads; each thread asks through its own [`Judge`].
pub struct Logic {}

impl Logic {
    /// Compiles `conditions` over parameters with so many values each.
    pub fn new(sizes: &[usize], conditions: &[Condition]) -> Logic {
        todo!()
    }

    /// Someone to put questions to.
    pub fn judge(&self) -> Judge<'_> {
        Judge { logic: self }
    }
}

/// Answers questions about rows. It keeps scratch space and solvers, so keep it for many questions.
pub struct Judge<'a> {
    logic: &'a Logic,
}

impl Judge<'_> {
    /// Whether the blanks of `row` can be filled so that every condition holds.
    pub fn allows(&mut self, row: &[Cell]) -> bool {
        todo!()
    }

    /// Whether some valid row holds these values, each a parameter and its cell.
    pub fn allows_tuple(&mut self, tuple: &[(usize, Cell)]) -> bool {
        todo!()
    }

    /// A valid row that keeps the cells of `fixed` and stays near the full row `preferred`.
    pub fn complete(&mut self, fixed: &[Cell], preferred: &[Cell]) -> Option<Row> {
        todo!()
    }
}

/// The positions of a few conditions that together rule out `row`, none of them needless.
/// `None` if the row can be completed.
pub fn clash(sizes: &[usize], conditions: &[Condition], row: &[Cell]) -> Option<Vec<usize>> {
    todo!()
}
