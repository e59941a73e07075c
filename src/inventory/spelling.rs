//! One spelling for each value, however many the sheets used.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ANY, Inventory, key, listed, whole};

/// The chosen spelling of each value of one attribute, by key.
type Spellings = FxHashMap<String, String>;

impl Inventory {
    /// Respells values that match, and the ids of hosts. A spelling that was in use `before` stays.
    pub(crate) fn respell(&mut self, before: &Inventory) {
        let attributes = self.attributes().map(|(kind, column)| (kind.to_owned(), column.to_owned())).collect_vec();
        let demands = self.demands();
        for (kind, column) in &attributes {
            let asking = demands.iter().filter(|demand| demand.other_kind == *kind && demand.other_column == *column);
            let asking = asking.map(|demand| (demand.kind.as_str(), demand.column.as_str())).collect_vec();
            self.unify_truths(kind, column, &asking);
            let offered: FxHashSet<String> = self.cells(kind, column).map(key).collect();
            for (kind, column) in &asking {
                self.rewrite(kind, column, |cell| with_bars(cell, &offered));
            }
            let mut spellings = self.spellings(kind, column, &asking);
            spellings.extend(before.spellings(kind, column, &asking));
            let spell = |value: &str| spellings.get(&key(value)).map_or(value, String::as_str).to_owned();
            self.rewrite(kind, column, spell);
            for (kind, column) in &asking {
                self.rewrite(kind, column, |cell| listed(cell).map(spell).unique().join("|"));
            }
        }
        for (index, host) in self.hosts().into_iter().enumerate() {
            if let Some(host) = host {
                self.parts[index].built_into = self.parts[host].id.clone();
            }
        }
    }

    /// Where `yes`, `Y` and `TRUE` share a column, they are one value.
    fn unify_truths(&mut self, kind: &str, column: &str, asking: &[(&str, &str)]) {
        let truths: Option<Vec<bool>> = self.cells(kind, column).unique_by(|cell| key(cell)).map(truth).collect();
        if truths.is_some_and(|truths| !truths.iter().all_unique()) {
            let spell = |value: &str| truth(value).map_or_else(|| value.to_owned(), |truth| truth.to_string());
            for (kind, column) in asking.iter().chain([&(kind, column)]) {
                self.rewrite(kind, column, |cell| listed(cell).map(spell).join("|"));
            }
        }
    }

    /// The different cells of a column that are not blank.
    pub(crate) fn cells(&self, kind: &str, column: &str) -> impl Iterator<Item = &str> {
        let parts = self.parts.iter().filter(move |part| part.kind == kind);
        parts.map(move |part| part.cell(column)).filter(|cell| !cell.is_empty()).unique()
    }

    /// For each value, its plainest spelling in the column or in those that are `asking` about it.
    fn spellings(&self, kind: &str, column: &str, asking: &[(&str, &str)]) -> Spellings {
        let accepted = asking.iter().flat_map(|(kind, column)| self.cells(kind, column)).flat_map(listed);
        let values = self.cells(kind, column).chain(accepted.filter(|value| *value != ANY)).collect_vec();
        // Beside 3.1, 3.0 is a version or a measure, and keeps its point.
        let all_whole = values.iter().all(|value| whole(value).is_some());
        let mut spellings = Spellings::default();
        for value in values.into_iter().sorted_by_key(|value| (value.contains(char::is_uppercase), value.len(), *value))
        {
            spellings.entry(key(value)).or_insert_with(|| if all_whole { key(value) } else { value.to_owned() });
        }
        spellings
    }

    fn rewrite(&mut self, kind: &str, column: &str, rewritten: impl Fn(&str) -> String) {
        let changes = self.cells(kind, column).map(|cell| (cell.to_owned(), rewritten(cell)));
        let changes: FxHashMap<String, String> = changes.filter(|(old, new)| old != new).collect();
        for part in self.parts.iter_mut().filter(|part| !changes.is_empty() && part.kind == kind) {
            match changes.get(part.cell(column)) {
                Some(cell) if cell.is_empty() => part.columns.remove(column),
                Some(cell) => part.columns.insert(column.to_owned(), cell.clone()),
                None => None,
            };
        }
    }
}

/// Reads `sata, nvme`, `sata/nvme` or `sata or nvme` as a list, and `any` as `*`, unless some part has that very value.
fn with_bars(cell: &str, offered: &FxHashSet<String>) -> String {
    let is_offered = |value: &str| offered.contains(&key(value));
    let split = |value: &str, marks: &[&str]| match is_offered(value) {
        true => value.to_owned(),
        false => marks.iter().fold(value.to_owned(), |value, mark| value.replace(mark, "|")),
    };
    let item = |value: &str| {
        // These marks also occur inside values, so they separate only where that reveals a known one.
        let guessed = split(value, &["/", " or ", " and ", " & "]);
        match () {
            () if !is_offered(value) && ["any", "all"].contains(&key(value).as_str()) => ANY.to_owned(),
            () if listed(&guessed).any(is_offered) => guessed,
            () if value.split_whitespace().all(is_offered) => split(value, &[" "]),
            () => value.to_owned(),
        }
    };
    listed(&listed(cell).map(|value| split(value, &[",", ";", "\n"])).join("|")).map(item).join("|")
}

/// The truth that a word names in a sheet.
fn truth(value: &str) -> Option<bool> {
    match key(value).as_str() {
        "true" | "yes" | "y" => Some(true),
        "false" | "no" | "n" => Some(false),
        _ => None,
    }
}
