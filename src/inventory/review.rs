//! What is probably wrong in an inventory that can still be planned.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ANY, Field, Inventory, Lab, Part, Slot, accepted_name, key, listed, whole};
use crate::Mistake;
use crate::words::{counted, first_few, fold, nearest};

/// How many ids or values a remark lists.
const SHOWN: usize = 8;

/// A column with more values than this is not searched for typos, which compares each pair.
const MOST_VALUES_COMPARED: usize = 500;

/// What [`review`] found.
#[derive(Clone, Debug, Default)]
pub struct Review {
    /// What keeps parts or their attributes out of every plan, or looks like a slip.
    pub faults: Vec<Mistake>,
    /// What is often meant, such as accepting a value that no part has yet.
    pub notes: Vec<Mistake>,
}

/// Looks for parts that fit nothing, accepted values that no part has, blank cells and likely typos.
pub fn review(inventory: &Inventory, lab: &Lab) -> Review {
    let mut review = Review::default();
    review.faults.extend(misfits(inventory, lab));
    review.faults.extend(blanks(inventory, |_| true));
    review.faults.extend(misspelt_columns(inventory));
    for (kind, column) in inventory.attributes() {
        review.values(inventory, kind, column);
    }
    review.accepted(inventory);
    review
}

fn ids<'a>(parts: impl Iterator<Item = &'a Part>) -> Option<String> {
    let ids = parts.map(|part| &part.id).collect_vec();
    (!ids.is_empty()).then(|| first_few(&ids, SHOWN))
}

/// Slots that nothing can fill, and parts that fit no part in some slot that every machine needs.
fn misfits(inventory: &Inventory, lab: &Lab) -> Vec<Mistake> {
    let needed = lab.slots.iter().filter(|slot| !slot.optional).unique_by(|slot| &slot.kind);
    let (empty, needed): (Vec<_>, Vec<_>) = needed.partition(|slot| slot.units.is_empty());
    let mut found = empty.iter().map(|slot| Mistake::new(format_args!("no {} is available", slot.kind))).collect_vec();
    for slot in lab.slots.iter().unique_by(|slot| &slot.kind) {
        for other in needed.iter().filter(|other| other.kind != slot.kind) {
            let mut lonely = lonely_units(lab, slot, other).into_iter().peekable();
            let Some(&first) = lonely.peek() else { continue };
            let refusals = other.classes.clone().flat_map(|class| lab.misfits(lab.units[first].class, class));
            let columns =
                refusals.map(|misfit| format!("`{}` of each {}", misfit.column, misfit.kind)).unique().join(", ");
            let ids = ids(lonely.map(|unit| lab.units[unit].part).dedup().map(|part| &inventory.parts[part]));
            let help = if columns.is_empty() { "check `built_into`".to_owned() } else { format!("check {columns}") };
            let cause = format!("no {} fits {}", other.kind, ids.unwrap_or_default());
            found.push(Mistake::new(cause).at(&slot.kind).help(help));
        }
    }
    found
}

/// The units of `slot` that can share a machine with no unit of `other`.
fn lonely_units(lab: &Lab, slot: &Slot, other: &Slot) -> Vec<usize> {
    let host_in = |unit: usize, slot: &Slot| lab.units[unit].host.filter(|host| slot.units.contains(host));
    let profile = |unit: usize| lab.classes[lab.units[unit].class].profile;
    let free = other.units.clone().filter(|&unit| host_in(unit, slot).is_none());
    let profiles = free.clone().map(profile).unique().collect_vec();
    let machines: FxHashSet<usize> = free.clone().filter_map(|unit| lab.units[unit].installed_in).collect();
    let parts: FxHashSet<usize> = free.map(|unit| lab.units[unit].part).collect();
    let has_partner = |index: usize| {
        let unit = &lab.units[index];
        host_in(index, other).map(|host| lab.fits(index, host)).unwrap_or_else(|| {
            profiles.iter().any(|&partner| lab.graph.joins(profile(index), partner))
                || unit.installed_in.is_some_and(|machine| machines.contains(&machine))
                || unit.seen_with.iter().any(|part| parts.contains(part))
                || unit.built_in.iter().any(|&inner| other.units.contains(&inner) && lab.fits(index, inner))
        })
    };
    slot.units.clone().filter(|&unit| !has_partner(unit)).collect()
}

/// The blank cells of the available parts for which `wanted` is true, by column.
pub fn blanks(inventory: &Inventory, wanted: impl Fn(&Part) -> bool) -> Vec<Mistake> {
    let remark = |(kind, column): (&str, &str)| {
        let parts = inventory.parts.iter().filter(|part| part.kind == kind && part.status.is_available());
        let mut blank = parts.filter(|part| part.cell(column).is_empty() && wanted(part)).peekable();
        let first = &blank.peek()?.id;
        let (effect, value) = match accepted_name(column) {
            Some(_) => ("so only what was seen there fits", "'VALUE|VALUE', or '*' for any"),
            None => ("so it earns no coverage there", "VALUE"),
        };
        let mistake = Mistake::new(format_args!("`{column}` is blank (unknown) for {}, {effect}", ids(blank)?));
        Some(mistake.at(kind).help(format_args!("fill it in: rigplan inventory set {first} {column}={value}")))
    };
    inventory.columns().filter_map(remark).collect()
}

/// Attributes whose names are one slip away from a column with a meaning of its own.
pub fn misspelt_columns(inventory: &Inventory) -> Vec<Mistake> {
    let fields = [Field::Quantity, Field::Status, Field::BuiltInto, Field::InstalledIn, Field::Location];
    let accepts = inventory.attributes().map(|(kind, column)| format!("accepts_{kind}_{column}"));
    let special = fields.map(|field| field.name().to_owned()).into_iter().chain(accepts);
    let special = special.map(|name| (fold(&name), name)).collect_vec();
    let remark = |(kind, column): (&str, &str)| {
        let folded = fold(column);
        let (_, meant) = special.iter().find(|(name, _)| is_slip(name, &folded))?;
        let mistake = Mistake::new(format_args!("the column `{column}` is read as an attribute"));
        Some(mistake.at(kind).help(format_args!("did you mean `{meant}`?")))
    };
    inventory.attributes().filter_map(remark).collect()
}

fn is_slip(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 1 && strsim::osa_distance(a, b) == 1
}

/// Whether two keys differ as by a slip of the fingers. Real products differ in their digits and first letters, and
/// part numbers in any letter, so there only a swap counts.
fn is_typo(a: &str, b: &str) -> bool {
    let digits = |text: &str| text.matches(char::is_numeric).collect::<String>();
    let are_words = || [a, b].iter().all(|text| text.chars().take_while(|c| c.is_alphabetic()).count() >= 4);
    let are_swapped = || a.chars().sorted().eq(b.chars().sorted());
    is_slip(a, b) && a.chars().next() == b.chars().next() && digits(a) == digits(b) && (are_words() || are_swapped())
}

impl Review {
    /// Typos among the values of one attribute, and columns that do not look like attributes.
    fn values(&mut self, inventory: &Inventory, kind: &str, column: &str) {
        let parts = inventory.parts.iter().filter(|part| part.kind == kind && !part.cell(column).is_empty());
        let holders = parts.clone().into_group_map_by(|part| part.cell(column));
        let values = holders.keys().copied().sorted().map(|value| (value, key(value))).collect_vec();
        let holding = |value: &str| ids(holders[value].iter().copied()).unwrap_or_default();
        let (numbers, texts): (Vec<&str>, Vec<&str>) =
            values.iter().map(|(value, _)| value).partition(|value| whole(value).is_some());
        for text in texts.iter().filter(|_| numbers.len() > texts.len()) {
            let cause = format!("`{column}` holds whole numbers, but `{text}` for {}", holding(text));
            self.faults.push(Mistake::new(cause).at(kind).help("use one unit, so that constraints can compare them"));
        }
        if values.len() >= 20 && values.len() == parts.count() {
            let cause = format!("`{column}` is different for each of {}", counted(values.len(), "part"));
            let help = "if it is not something to test, list it under `ignore_columns` in rigplan.toml";
            self.notes.push(Mistake::new(cause).at(kind).help(help));
        } else if values.len() <= MOST_VALUES_COMPARED {
            for [a, b] in values.iter().array_combinations().filter(|[a, b]| is_typo(&a.1, &b.1)) {
                let (rare, usual) = if holders[a.0].len() < holders[b.0].len() { (a.0, b.0) } else { (b.0, a.0) };
                let cause = format!("`{column}` is `{rare}` for {}, which may be a typo", holding(rare));
                self.faults.push(Mistake::new(cause).at(kind).help(format_args!("did you mean `{usual}`?")));
            }
        }
    }

    /// Accepted values that no part has.
    fn accepted(&mut self, inventory: &Inventory) {
        for demand in inventory.demands() {
            let offered = inventory.cells(&demand.other_kind, &demand.other_column);
            let offered: FxHashMap<String, &str> = offered.map(|value| (key(value), value)).collect();
            let accepted = inventory.cells(&demand.kind, &demand.column).flat_map(listed).filter(|value| *value != ANY);
            let lacking = accepted.filter(|value| !offered.contains_key(&key(value))).unique().sorted().collect_vec();
            for value in lacking.iter().take(MOST_VALUES_COMPARED) {
                let alike = offered.iter().filter(|(other, _)| is_typo(other, &key(value))).map(|(_, value)| value);
                let Some(meant) = nearest(value, alike.sorted()) else { continue };
                let parts = inventory.parts.iter().filter(|part| part.kind == demand.kind);
                let ids =
                    ids(parts.filter(|part| listed(part.cell(&demand.column)).contains(value))).unwrap_or_default();
                let cause = format!("`{}` lists `{value}` for {ids}, which may be a typo", demand.column);
                self.faults.push(Mistake::new(cause).at(&demand.kind).help(format_args!("did you mean `{meant}`?")));
            }
            if !lacking.is_empty() {
                let (column, other, values) = (&demand.column, &demand.other_kind, first_few(&lacking, 4 * SHOWN));
                let cause = format!("`{column}` lists values that no {other} has: {values}");
                self.notes.push(Mistake::new(cause).at(&demand.kind));
            }
        }
    }
}
