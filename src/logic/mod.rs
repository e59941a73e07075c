//! Answers "can this partial row be completed?", and why not.
//!
//! Conditions fall into components that share no parameter. Each is compiled to a decision
//! diagram where that stays small, and is left to local repair and varisat where it does not.

mod arithmetic;
mod circuit;
mod clash;
mod compile;
mod component;
mod diagram;
mod judge;
mod mend;
mod ranges;
mod solver;
mod spans;
#[cfg(test)]
mod tests;

pub use clash::clash;
pub(crate) use judge::Care;
pub use judge::Judge;
pub(crate) use spans::Test;

use crate::model::{BLANK, Condition, Row};
use component::Component;

/// Compiled constraints. Shared between threads; each thread asks through its own [`Judge`].
pub struct Logic {
    sizes: Vec<usize>,
    components: Vec<Component>,
    /// The component of each parameter that some condition names.
    component_of: Vec<Option<usize>>,
    /// A valid row, if there is one.
    example: Option<Row>,
}

impl Logic {
    /// Compiles `conditions` over parameters with so many values each.
    pub fn new(sizes: &[usize], conditions: &[Condition]) -> Logic {
        Logic::of(sizes, component::split(sizes.len(), conditions).map(|part| Component::compile(sizes, part)))
    }

    fn of(sizes: &[usize], components: impl Iterator<Item = Component>) -> Logic {
        let mut logic = Logic {
            sizes: sizes.to_vec(),
            components: Vec::new(),
            component_of: vec![None; sizes.len()],
            example: None,
        };
        if sizes.contains(&0) {
            return logic;
        }
        for component in components {
            for &parameter in &component.parameters {
                logic.component_of[parameter] = Some(logic.components.len());
            }
            logic.components.push(component);
        }
        let example = logic.judge().complete(&vec![BLANK; sizes.len()], &vec![0; sizes.len()]);
        Logic { example, ..logic }
    }

    /// Someone to put questions to.
    pub fn judge(&self) -> Judge<'_> {
        Judge::new(self)
    }

    /// A valid row, unless the conditions contradict each other.
    pub fn example(&self) -> Option<&Row> {
        self.example.as_ref()
    }

    /// Whether some condition names `parameter`.
    pub fn constrains(&self, parameter: usize) -> bool {
        self.component_of[parameter].is_some()
    }
}
