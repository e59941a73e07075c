//! One thing that can vary.

use std::collections::BTreeMap;

use super::{Cell, Value};

/// A name and the values that it can take.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// As declared.
    pub name: String,
    /// In the order of their declaration, except that negative values come last.
    pub values: Vec<Value>,
    /// How many of the values are negative: invalid inputs, of which a row holds at most one.
    pub negatives: usize,
    /// What stands before a negative value in a suite, if anything.
    pub negative_mark: Option<char>,
    /// A weight for each value, or none at all.
    pub weights: Vec<u32>,
    /// Further names of some values, which take turns with the first in a suite.
    pub aliases: BTreeMap<Cell, Vec<String>>,
    /// The values that base-choice testing starts from.
    pub base: Vec<Cell>,
    /// A strength for this parameter alone, as in PICT's `Name @ 3`.
    pub strength: Option<usize>,
    /// Whether it is an expected outcome and no input, as in PICT's `$Name`.
    pub is_result: bool,
}

impl Parameter {
    /// A parameter with nothing but values.
    pub fn new(name: impl Into<String>, values: Vec<Value>) -> Parameter {
        Parameter { name: name.into(), values, ..Parameter::default() }
    }

    /// How many values, from the first on, are not negative.
    pub fn positives(&self) -> usize {
        self.values.len() - self.negatives
    }

    /// Whether `cell` is one of the negative values.
    pub fn is_negative(&self, cell: Cell) -> bool {
        (self.positives()..self.values.len()).contains(&usize::from(cell))
    }

    /// Each value as text.
    pub fn texts(&self) -> Vec<String> {
        self.values.iter().map(Value::to_string).collect()
    }
}
