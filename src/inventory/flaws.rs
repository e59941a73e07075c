//! What makes an inventory unusable as a whole, though each row reads well.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Inventory, Part, accepted_name};
use crate::Mistake;
use crate::words::{grouped, suggest};

/// The most physical things in an inventory, with quantities counted out.
pub const MOST_UNITS: u64 = 1_000_000;

/// The most hosts around one built-in part.
const DEEPEST_NESTING: usize = 16;

/// Each suggestion compares an id with all others, so only the first mistakes get one.
const MOST_SUGGESTIONS: usize = 50;

/// A mistake that a reader can trace back to its row or header.
pub struct Flaw {
    /// The part at fault, or none if it is a column of `kind`.
    pub part: Option<usize>,
    pub kind: String,
    pub column: String,
    pub mistake: Mistake,
}

impl Inventory {
    /// The position of each part, by its id in upper case.
    pub(crate) fn positions(&self) -> FxHashMap<String, usize> {
        self.parts.iter().enumerate().rev().map(|(index, part)| (part.id.to_ascii_uppercase(), index)).collect()
    }

    /// The position of each part's host.
    pub(crate) fn hosts(&self) -> Vec<Option<usize>> {
        let positions = self.positions();
        let host = |part: &Part| positions.get(&part.built_into.to_ascii_uppercase()).copied();
        self.parts.iter().map(|part| host(part).filter(|_| !part.built_into.is_empty())).collect()
    }

    /// Everything that keeps it from being planned.
    pub(crate) fn flaws(&self) -> Vec<Flaw> {
        let mut flaws = self.name_flaws();
        flaws.extend(self.host_flaws());
        flaws.extend(self.column_flaws());
        flaws
    }

    fn flaw(&self, index: usize, column: &str, mistake: Mistake) -> Flaw {
        let part = &self.parts[index];
        let mistake = mistake.at(format_args!("part {}", part.id));
        Flaw { part: Some(index), kind: part.kind.clone(), column: column.to_owned(), mistake }
    }

    fn name_flaws(&self) -> Vec<Flaw> {
        let (mut flaws, mut owners, mut units) = (Vec::new(), FxHashMap::default(), 0);
        for (index, part) in self.parts.iter().enumerate() {
            units += u64::from(part.quantity);
            if units > MOST_UNITS {
                let cause = format!("the inventory has more than {} parts", grouped(MOST_UNITS));
                flaws.push(self.flaw(index, "quantity", Mistake::new(cause).help("lower the largest quantities")));
                break;
            }
            if !self.kinds.contains_key(&part.kind) {
                let cause = format!("`{}` is not among the inventory's kinds", part.kind);
                flaws.push(self.flaw(index, "kind", Mistake::new(cause).help(suggest(&part.kind, self.kinds.keys()))));
            }
            for name in std::iter::once(part.id.clone()).chain(part.unit_names().filter(|name| *name != part.id)) {
                if let Entry::Vacant(entry) = owners.entry(name.to_ascii_uppercase()) {
                    entry.insert(index);
                    continue;
                }
                let mistake = Mistake::new(format_args!("duplicate id `{name}`"));
                flaws.push(self.flaw(index, "id", mistake.help("give each part an id of its own")));
                break;
            }
        }
        flaws
    }

    fn host_flaws(&self) -> Vec<Flaw> {
        let (mut flaws, hosts) = (Vec::new(), self.hosts());
        for (index, part) in self.parts.iter().enumerate() {
            if hosts[index].is_none() && !part.built_into.is_empty() {
                let others = self.parts.iter().filter(|other| other.kind != part.kind).map(|other| &other.id);
                let help =
                    if flaws.len() < MOST_SUGGESTIONS { suggest(&part.built_into, others) } else { String::new() };
                let cause = format!("`{}` is built into `{}`, but no part has that id", part.id, part.built_into);
                flaws.push(self.flaw(index, "built_into", Mistake::new(cause).help(help)));
            } else if std::iter::successors(hosts[index], |&host| hosts[host]).nth(DEEPEST_NESTING).is_some() {
                let cause = format!("`{}` is built into itself, or into over {DEEPEST_NESTING} nested hosts", part.id);
                let mistake = Mistake::new(cause).help("leave `built_into` blank for the outermost part");
                flaws.push(self.flaw(index, "built_into", mistake));
            }
        }
        flaws
    }

    fn column_flaws(&self) -> Vec<Flaw> {
        let lost =
            self.columns().filter(|(_, column)| accepted_name(column).is_some() && self.target_of(column).is_none());
        let flaw = |(kind, column): (&str, &str)| {
            let known = self.attributes().map(|(kind, attribute)| format!("accepts_{kind}_{attribute}"));
            let mistake = Mistake::new(format_args!("the column `{column}` names an attribute that no kind has"));
            let mistake = mistake.at(format_args!("kind {kind}")).help(suggest(column, known));
            Flaw { part: None, kind: kind.to_owned(), column: column.to_owned(), mistake }
        };
        lost.map(flaw).collect()
    }
}
