//! The places in a machine.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Inventory;
use crate::model::Cell;
use crate::words::{fold, suggest};
use crate::{Error, Mistake, Result};

/// The `[slots.<name>]` settings. A kind that none of them takes has one slot of its own name.
pub type Slots = IndexMap<String, SlotSetting>;

/// One place in a machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SlotSetting {
    /// The kind of part that it takes. By default, the slot's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Whether a machine may leave it empty.
    pub optional: bool,
}

/// One place in a machine of a [`Lab`](super::Lab).
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// Its key in a plan's `parts`.
    pub name: String,
    /// The kind of part that it takes.
    pub kind: String,
    /// Whether a machine may leave it empty.
    pub optional: bool,
    /// The attributes that its part sets.
    pub attributes: Range<usize>,
    /// The units of its kind. Slots of one kind share them.
    pub units: Range<usize>,
    /// The classes of those units.
    pub classes: Range<usize>,
    /// For an optional slot, the cells of its attributes when it is empty: `none`, 0 or false.
    pub empty: Vec<Cell>,
}

/// The slots of a machine, in the order of their kinds.
pub(super) fn resolve(inventory: &Inventory, settings: &Slots) -> Result<Vec<Slot>> {
    let (mut slots, mut mistakes) = (Vec::new(), Vec::new());
    for (name, setting) in settings {
        let wanted = setting.kind.as_ref().unwrap_or(name);
        match inventory.kind_named(wanted) {
            Some(kind) => slots.push(slot(name, kind, setting.optional)),
            None => mistakes.push(
                Mistake::new(format_args!("the inventory has no kind `{wanted}`"))
                    .at(format_args!("[slots.{name}]"))
                    .help(suggest(wanted, inventory.kinds.keys())),
            ),
        }
    }
    for kind in inventory.kinds.keys() {
        if slots.iter().all(|slot| slot.kind != *kind) {
            slots.push(slot(kind, kind, false));
        }
    }
    slots.sort_by(|a, b| a.kind.cmp(&b.kind));
    for twice in slots.iter().duplicates_by(|slot| fold(&slot.name)) {
        let cause = format!("two slots are called `{}`", twice.name);
        mistakes.push(Mistake::new(cause).at("[slots]").help("give one of them another name"));
    }
    Error::check(mistakes).map(|()| slots)
}

fn slot(name: &str, kind: &str, optional: bool) -> Slot {
    Slot { name: name.to_owned(), kind: kind.to_owned(), optional, ..Slot::default() }
}
