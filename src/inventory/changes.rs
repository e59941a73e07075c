//! What differs between two states of an inventory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Field, Inventory, Part};

/// What an import or an edit did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// The ids of new parts.
    pub added: Vec<String>,
    /// The ids of parts that differ, each with the cells that do.
    pub changed: Vec<(String, Vec<CellChange>)>,
    /// The ids of parts that are gone.
    pub removed: Vec<String>,
    /// How many parts are as they were.
    pub unchanged: usize,
    /// Whether the rules differ.
    pub rules: bool,
}

/// One cell that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellChange {
    /// Its column.
    pub column: String,
    /// What it held, or empty.
    pub before: String,
    /// What it holds, or empty.
    pub after: String,
}

impl Changes {
    /// Compares parts by id.
    pub fn between(before: &Inventory, after: &Inventory) -> Changes {
        let mut changes = Changes { rules: before.rules != after.rules, ..Changes::default() };
        let earlier: FxHashMap<&str, &Part> = before.parts.iter().map(|part| (part.id.as_str(), part)).collect();
        for part in &after.parts {
            match earlier.get(part.id.as_str()) {
                None => changes.added.push(part.id.clone()),
                Some(&old) if old == part => changes.unchanged += 1,
                Some(old) => changes.changed.push((part.id.clone(), cell_changes(old, part))),
            }
        }
        let kept: FxHashSet<&str> = after.parts.iter().map(|part| part.id.as_str()).collect();
        changes.removed =
            before.parts.iter().map(|part| &part.id).filter(|id| !kept.contains(id.as_str())).cloned().collect();
        changes
    }
}

fn cell_changes(old: &Part, new: &Part) -> Vec<CellChange> {
    let fields = Field::DETAILS.into_iter().map(|field| (field.name(), field.of(old), field.of(new)));
    let columns = old.columns.keys().filter(|column| !new.columns.contains_key(*column)).chain(new.columns.keys());
    let columns = columns.map(|column| (column.as_str(), old.cell(column).to_owned(), new.cell(column).to_owned()));
    let differing = fields.chain(columns).filter(|(_, before, after)| before != after);
    differing.map(|(column, before, after)| CellChange { column: column.to_owned(), before, after }).collect()
}
