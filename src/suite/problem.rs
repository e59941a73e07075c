//! A covering problem, reduced to positions: what a generator is asked, and what it answers.

use crate::Result;
use crate::logic::Logic;
use crate::model::{Cell, Condition, Row};

use super::Search;

/// Values for a few parameters: each a parameter's position and its cell, in parameter order.
pub type Tuple = [(usize, Cell)];

/// What the generator knows of one parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// How many values it has.
    pub size: usize,
    /// How many of them, from the first on, earn coverage. The rest may only fill cells.
    pub counted: usize,
    /// A weight for each value, or none. Weights choose among values that cover equally much,
    /// and where not everything can be covered, a tuple is worth the product of its weights.
    pub weights: Vec<u32>,
}

impl Column {
    /// A parameter whose `size` values all count, equally.
    pub fn new(size: usize) -> Column {
        Column { size, counted: size, weights: Vec::new() }
    }

    /// The weight of a value.
    pub fn weight(&self, cell: Cell) -> u32 {
        self.weights.get(usize::from(cell)).copied().unwrap_or(1)
    }
}

/// Parameters whose tuples of `strength` values are wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// Their positions.
    pub parameters: Vec<usize>,
    /// How many values a tuple has. More than there are parameters means all of them.
    pub strength: usize,
}

/// Which rows are valid and which tuples are wanted.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// One for each parameter.
    pub columns: Vec<Column>,
    /// What every row must satisfy.
    pub conditions: Vec<Condition>,
    /// What to cover. Groups may overlap; a parameter in none only fills cells.
    pub groups: Vec<Group>,
    /// Rows that start the suite, in this order. Their blanks are the generator's to fill.
    pub seeds: Vec<Row>,
}

impl Problem {
    /// All tuples of `strength` values, over parameters with so many values each.
    pub fn new(sizes: &[usize], conditions: Vec<Condition>, strength: usize) -> Problem {
        let columns = sizes.iter().map(|&size| Column::new(size)).collect();
        let groups = vec![Group { parameters: (0..sizes.len()).collect(), strength }];
        Problem { columns, conditions, groups, seeds: Vec::new() }
    }

    /// How many values each parameter has.
    pub fn sizes(&self) -> Vec<usize> {
        self.columns.iter().map(|column| column.size).collect()
    }

    /// Its columns, if some value weighs other than 1.
    pub(super) fn weighted(&self) -> Option<&[Column]> {
        self.columns.iter().any(|column| column.weights.iter().any(|&weight| weight != 1)).then_some(&self.columns)
    }

    /// Its conditions, compiled.
    pub fn logic(&self) -> Logic {
        Logic::new(&self.sizes(), &self.conditions)
    }
}

/// Valid, full rows that hold every possible tuple of a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suite {
    /// The seeds, then the rest.
    pub rows: Vec<Row>,
    /// No suite has fewer rows than this. Zero where nothing was proven.
    pub lower_bound: usize,
}

/// Solves covering problems. [`Ipog`](super::Ipog) is rigplan's own.
pub trait Generator: Sync {
    /// A suite for `problem`. It fails if no row is valid, a seed is not, or the job is too large.
    fn generate(&self, problem: &Problem, search: &Search) -> Result<Suite>;
}
