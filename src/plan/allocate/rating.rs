//! How a machine that could be built is rated.

use crate::inventory::Part;
use crate::model::Value;
use crate::plan::space::Space;
use crate::words::fold;

/// A machine that could be built from the parts that are left.
pub struct Candidate<'a> {
    /// The tuples, by their weights, that it would add to the machines chosen so far.
    pub adds: f64,
    /// The tuples, by their weights, that it would cover alone.
    pub alone: f64,
    pub(super) space: &'a Space<'a>,
    pub(super) build: &'a [Option<usize>],
}

impl Candidate<'_> {
    /// Each filled slot's name, with its part.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &Part)> {
        let Space { lab, inputs, .. } = self.space;
        let slots = lab.slots.iter().zip(self.build);
        slots.filter_map(|(slot, &unit)| Some((&*slot.name, &inputs.inventory.parts[lab.units[unit?].part])))
    }

    /// The value of an attribute, such as `cpu_uarch`, if it is known.
    pub fn attribute(&self, name: &str) -> Option<&Value> {
        let attributes = &self.space.lab.attributes;
        let at = attributes.iter().position(|attribute| fold(&attribute.name) == fold(name))?;
        attributes[at].values.get(usize::from(self.space.lab.cells(self.build)[at]))
    }
}

/// Says which machine to build next.
pub trait Rating: Sync {
    /// Of the candidates at hand, the highest is built. One that rates 0 or less never is.
    fn rate(&self, candidate: &Candidate) -> f64;

    /// Whether parts may afterwards be moved to wherever they cover most, which can undo the rating's choices.
    fn allows_improving(&self) -> bool {
        false
    }
}

/// Rates a machine by what it adds to the others. This is the default method's rating.
#[derive(Clone, Copy, Debug, Default)]
pub struct Added;

impl Rating for Added {
    fn rate(&self, candidate: &Candidate) -> f64 {
        candidate.adds
    }

    fn allows_improving(&self) -> bool {
        true
    }
}

/// Rates a machine by the distinct tuples of its own suite, as the ranked method does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alone;

impl Rating for Alone {
    fn rate(&self, candidate: &Candidate) -> f64 {
        candidate.alone
    }
}
