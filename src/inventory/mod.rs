//! Parts, and which fit together.
//!
//! An [`Inventory`] is what people keep: rows of text. A [`Lab`] is what planning works from: the available units,
//! their typed attributes, and the graph of what fits.

mod cell;
mod changes;
mod doubts;
mod edit;
mod field;
mod fit;
mod flaws;
mod lab;
mod part;
mod review;
mod slots;
mod spelling;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use cell::{ANY, listed};
pub use changes::{CellChange, Changes};
pub(crate) use doubts::doubts;
pub(crate) use edit::is_among;
pub(crate) use field::Field;
pub use fit::{FitGraph, Misfit};
pub(crate) use flaws::Flaw;
pub use lab::{Attribute, Class, Lab, Unit};
pub(crate) use part::accepted_name;
pub use part::{Part, Status};
pub use review::{Review, review};
pub(crate) use review::{blanks, misspelt_columns};
pub use slots::{Slot, SlotSetting, Slots};

pub(crate) use crate::model::{key, whole};
use crate::words::fold;
use crate::{Result, Source};

/// The name of the file that holds further rules of fit.
pub const RULES_FILE: &str = "rules.txt";

/// Everything that a lab owns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Inventory {
    /// Each kind of part, with its attribute and `accepts_*` columns. A kind may have no parts.
    pub kinds: BTreeMap<String, Vec<String>>,
    /// The parts, whatever their status.
    pub parts: Vec<Part>,
    /// Further rules of fit, in the constraint language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Source>,
}

/// Where an inventory comes from.
pub trait InventoryProvider {
    /// The inventory, or everything that is wrong with it.
    fn inventory(&self) -> Result<Inventory>;
}

impl InventoryProvider for Inventory {
    fn inventory(&self) -> Result<Inventory> {
        Ok(self.clone())
    }
}

impl Inventory {
    /// Adds a part, and its kind and columns if they are new. Names take the spelling that is already in use.
    pub fn add(&mut self, mut part: Part) {
        part.kind = self.kind_named(&part.kind).unwrap_or(&part.kind).to_owned();
        let known = self.kinds.entry(part.kind.clone()).or_default();
        let cells = std::mem::take(&mut part.columns).into_iter();
        let cells = cells.map(|(column, cell)| (enlist(known, &column).to_owned(), cell));
        part.columns = cells.filter(|(_, cell)| !cell.is_empty()).collect();
        self.parts.push(part);
    }

    /// Puts the parts in the order of kinds and ids, so that the order of rows never changes a plan.
    pub fn sort(&mut self) {
        self.parts.sort_by(|a, b| (&a.kind, &a.id).cmp(&(&b.kind, &b.id)));
    }

    /// The part with this id, in any letter case.
    pub fn part(&self, id: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.id.eq_ignore_ascii_case(id))
    }

    /// The kind that `name` spells.
    pub fn kind_named(&self, name: &str) -> Option<&str> {
        let folded = || self.kinds.keys().find(|kind| fold(kind) == fold(name));
        self.kinds.get_key_value(name).map(|(kind, _)| kind).or_else(folded).map(String::as_str)
    }

    /// The columns of `kind` that are attributes.
    pub fn attributes_of(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        let columns = self.kinds.get(kind).into_iter().flatten();
        columns.map(String::as_str).filter(|column| accepted_name(column).is_none())
    }

    /// The kind and attribute that an `accepts_*` column is about.
    pub fn target_of(&self, column: &str) -> Option<(&str, &str)> {
        let wanted = accepted_name(column)?;
        self.attributes().find(|(kind, attribute)| fold(kind) + &fold(attribute) == wanted)
    }

    /// Every kind with each of its columns.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.kinds.iter().flat_map(|(kind, columns)| columns.iter().map(move |column| (kind.as_str(), column.as_str())))
    }

    /// Every kind with each of its attributes.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.kinds.keys().flat_map(|kind| self.attributes_of(kind).map(move |column| (kind.as_str(), column)))
    }
}

impl FromIterator<Part> for Inventory {
    fn from_iter<T: IntoIterator<Item = Part>>(parts: T) -> Inventory {
        let mut inventory = Inventory::default();
        parts.into_iter().for_each(|part| inventory.add(part));
        inventory
    }
}

/// The spelling of `column` in `known`, which gains it if it is new.
fn enlist<'a>(known: &'a mut Vec<String>, column: &str) -> &'a str {
    let folded = || known.iter().position(|name| fold(name) == fold(column));
    match known.iter().position(|name| name == column).or_else(folded) {
        Some(index) => &known[index],
        None => known.push_mut(column.to_owned()),
    }
}
