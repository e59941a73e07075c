//! Changes to an inventory's columns and parts that keep the meaning of the rest.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{ANY, Inventory, accepted_name, enlist};
use crate::words::{first_few, fold, suggest};
use crate::{Error, Mistake, Result};

impl Inventory {
    /// Gives `kind` a column unless it has it, and returns its spelling.
    ///
    /// Without an `accepts_*` column, anything fits. So parts that are already there get `*` in a new one, except
    /// those whose fit is unknown in another.
    pub(crate) fn add_column(&mut self, kind: &str, column: &str) -> String {
        let columns = self.kinds.entry(kind.to_owned()).or_default();
        let count = columns.len();
        let column = enlist(columns, column).to_owned();
        if columns.len() > count && accepted_name(&column).is_some() {
            let others = columns[..count].iter().filter(|other| accepted_name(other).is_some()).collect_vec();
            for part in self.parts.iter_mut().filter(|part| part.kind == kind) {
                if others.iter().all(|other| !part.cell(other).is_empty()) {
                    part.columns.insert(column.clone(), ANY.to_owned());
                }
            }
        }
        column
    }

    /// Keeps the columns for which `keep(kind, column)` is true.
    pub(crate) fn retain_columns(&mut self, keep: impl Fn(&str, &str) -> bool) {
        for (kind, columns) in &mut self.kinds {
            for column in columns.extract_if(.., |column| !keep(kind, column)) {
                self.parts
                    .iter_mut()
                    .filter(|part| part.kind == *kind)
                    .for_each(|part| _ = part.columns.remove(&column));
            }
        }
    }

    /// Drops columns that are not hardware parameters, such as prices. Each is named `column` or `<kind>_<column>`.
    pub fn ignore_columns(&mut self, names: &[String]) -> Result<()> {
        let needed = self.demands().into_iter().filter(|demand| {
            is_among(names, &demand.other_kind, &demand.other_column) && !is_among(names, &demand.kind, &demand.column)
        });
        let mistakes = needed.map(|demand| {
            let cause = format!("`{}` decides what fits, through `{}`", demand.other_column, demand.column);
            Mistake::new(cause).at("ignore_columns").help("ignore both columns, or neither")
        });
        let is_unknown =
            |name: &&String| !self.columns().any(|(kind, column)| is_among(std::slice::from_ref(name), kind, column));
        let unknown = names.iter().filter(is_unknown).map(|name| {
            let known = self.columns().map(|(_, column)| column).unique();
            Mistake::new(format_args!("no kind has an attribute `{name}`"))
                .at("ignore_columns")
                .help(suggest(name, known))
        });
        Error::check(mistakes.chain(unknown).collect())?;
        self.retain_columns(|kind, column| !is_among(names, kind, column));
        Ok(())
    }

    /// Removes the parts at these positions. Refuses to leave a built-in part without its host.
    pub(crate) fn remove(&mut self, positions: &FxHashSet<usize>) -> Result<()> {
        let hosts = self.hosts().into_iter().enumerate().filter(|(part, _)| !positions.contains(part));
        let orphans = hosts.filter_map(|(part, host)| Some((host.filter(|host| positions.contains(host))?, part)));
        let mistakes = orphans.into_group_map().into_iter().sorted().map(|(host, parts)| {
            let ids = first_few(&parts.iter().map(|&part| &self.parts[part].id).collect_vec(), 5);
            Mistake::new(format_args!("`{}` has parts built into it: {ids}", self.parts[host].id))
                .help("remove those too, or set its status to `retired` instead")
        });
        Error::check(mistakes.collect())?;
        let gone: FxHashSet<String> = positions.iter().map(|&part| self.parts[part].id.to_ascii_uppercase()).collect();
        let stays = |id: &String| !gone.contains(&id.to_ascii_uppercase());
        self.parts.retain(|part| stays(&part.id));
        self.parts.iter_mut().for_each(|part| part.seen_with.retain(stays));
        Ok(())
    }
}

/// Whether `names` holds a column, as `column` or as `<kind>_<column>`.
pub fn is_among(names: &[String], kind: &str, column: &str) -> bool {
    names.iter().map(|name| fold(name)).any(|name| name == fold(column) || name == fold(kind) + &fold(column))
}
