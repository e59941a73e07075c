//! Updates an inventory from a batch, by id.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sheet::{Group, Sheet};
use super::{Batch, cells};
use crate::import::lshw;
use crate::import::table::Record;
use crate::inventory::{ANY, Field, Flaw, Inventory, Part, accepted_name, blanks, is_among};
use crate::words::{first_few, fold, grouped};
use crate::{Error, Mistake, Result};

/// The most kinds, and the most columns of all kinds together.
const MOST_KINDS: usize = 200;
const MOST_COLUMNS: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The batch is the whole inventory.
    Whole,
    /// It adds and changes parts. Other kinds may follow later.
    Update,
    /// It also replaces all parts and columns of its kinds.
    Prune,
}

struct Merge<'a> {
    batch: &'a Batch,
    before: &'a Inventory,
    inventory: &'a mut Inventory,
    /// The position of each part, by its id in upper case.
    positions: FxHashMap<String, usize>,
    /// Where the batch lists a part, by the part's position.
    origins: FxHashMap<usize, (&'a Sheet, &'a Record)>,
    /// The kinds and columns that the batch has.
    listed: FxHashMap<String, FxHashSet<String>>,
    mistakes: Vec<Mistake>,
    warnings: Vec<Mistake>,
}

impl Batch {
    pub(super) fn merge(&self, inventory: &mut Inventory, mode: Mode) -> Result<Vec<Mistake>> {
        let before = inventory.clone();
        let mut merge = Merge {
            batch: self,
            before: &before,
            positions: inventory.positions(),
            inventory,
            origins: FxHashMap::default(),
            listed: FxHashMap::default(),
            mistakes: self.mistakes.clone(),
            warnings: self.warnings.clone(),
        };
        for sheet in &self.sheets {
            sheet.groups.iter().try_for_each(|group| merge.add_group(sheet, group))?;
        }
        merge.follow_surveys();
        merge.finish(mode)
    }
}

impl<'a> Merge<'a> {
    fn add_group(&mut self, sheet: &'a Sheet, group: &Group) -> Result<()> {
        let kind = self.inventory.kind_named(&group.kind).unwrap_or(&group.kind).to_owned();
        let columns = self.add_columns(&kind, sheet, group)?;
        let lacking =
            self.inventory.kinds[&kind].iter().filter(|name| columns.iter().all(|(_, column)| column != *name));
        let open =
            lacking.filter(|name| accepted_name(name).is_some() && sheet.machine.is_none()).cloned().collect_vec();
        let blank = open.iter().fold(Part::new(&kind, ""), |part, column| part.with(column, ANY));
        let count = self.inventory.parts.len();
        let rows = group.rows.iter().map(|&row| &sheet.table.rows[row]);
        let parts = rows.filter_map(|row| Some((self.find_or_add(sheet, row, &blank)?, row))).collect_vec();
        if self.inventory.parts.len() > count && !open.is_empty() {
            let cause = format!("it has no column {}, so its new parts accept anything there", first_few(&open, 5));
            self.warnings.push(Mistake::new(cause).at(&sheet.table.name));
        }
        for &(at, field) in &sheet.fields {
            self.fill_field(sheet, at, field, &parts);
        }
        for (at, column) in &columns {
            self.fill_column(sheet, *at, (&kind, column), &parts);
        }
        Ok(())
    }

    /// The group's columns, as the inventory spells them.
    fn add_columns(&mut self, kind: &str, sheet: &Sheet, group: &Group) -> Result<Vec<(usize, String)>> {
        let known: FxHashSet<String> =
            self.inventory.kinds.entry(kind.to_owned()).or_default().iter().map(|name| fold(name)).collect();
        let new = group.columns.iter().filter(|(_, name)| !known.contains(&fold(name))).count();
        if self.inventory.kinds.len() > MOST_KINDS || self.inventory.columns().count() + new > MOST_COLUMNS {
            let cause = format!("an inventory has at most {MOST_KINDS} kinds and {} columns", grouped(MOST_COLUMNS));
            return Err(Mistake::new(cause).at(&sheet.table.name).into());
        }
        let emptied = group.unused.iter().filter(|(_, name)| known.contains(&fold(name)));
        let columns =
            group.columns.iter().chain(emptied).map(|(at, name)| (*at, self.inventory.add_column(kind, name)));
        let columns = columns.collect_vec();
        self.listed.entry(kind.to_owned()).or_default().extend(columns.iter().map(|(_, name)| name.clone()));
        Ok(columns)
    }

    /// The position of the row's part. A new one starts as a copy of `blank`.
    fn find_or_add(&mut self, sheet: &'a Sheet, row: &'a Record, blank: &Part) -> Option<usize> {
        let (id, parts) = (&row.cells[sheet.id], &mut self.inventory.parts);
        let mistake = |cause: String| sheet.table.cell_mistake(row, sheet.id, cause);
        if id.is_empty() || id.contains(|c: char| c.is_control() || c == '|') {
            let cause =
                if id.is_empty() { "this row has no id" } else { "an id cannot hold a line break, a tab or `|`" };
            self.mistakes
                .push(mistake(cause.to_owned()).help("give each part a short id of its own, or delete the row"));
            return None;
        }
        if sheet.captions.contains(&row.line) && !self.positions.contains_key(&id.to_ascii_uppercase()) {
            let mistake = mistake("this looks like a caption or a remark, not a part".to_owned());
            self.mistakes.push(mistake.help("delete the row, or fill in its cells"));
            return None;
        }
        let position = *self.positions.entry(id.to_ascii_uppercase()).or_insert_with(|| {
            parts.push(Part { id: id.clone(), ..blank.clone() });
            parts.len() - 1
        });
        let fault = if let Some((other, first)) = self.origins.get(&position) {
            let help = format!("it is also at {}:{}; give each part an id of its own", other.table.name, first.line);
            mistake(format!("duplicate id `{id}`")).help(help)
        } else if parts[position].kind != blank.kind {
            let cause = format!("duplicate id `{id}`: the database has it as a {}", parts[position].kind);
            mistake(cause).help("choose another id, or remove that part first")
        } else {
            self.origins.insert(position, (sheet, row));
            return Some(position);
        };
        self.mistakes.push(fault);
        None
    }

    fn fill_field(&mut self, sheet: &Sheet, at: usize, field: Field, parts: &[(usize, &Record)]) {
        for &(position, row) in parts {
            let part = &mut self.inventory.parts[position];
            let moved = sheet.machine.as_ref().is_some_and(|machine| {
                let was_elsewhere = self.before.parts.get(position).is_some_and(|old| old.installed_in != *machine);
                was_elsewhere && matches!(field, Field::InstalledIn | Field::Location)
            });
            if (sheet.machine.is_none() || moved || !field.is_set(part))
                && let Err(Mistake { cause, help, .. }) = cells::set_field(part, field, &row.cells[at])
            {
                self.mistakes.push(sheet.table.cell_mistake(row, at, cause).help(help));
            }
        }
    }

    fn fill_column(&mut self, sheet: &Sheet, at: usize, (kind, column): (&str, &str), parts: &[(usize, &Record)]) {
        let ignored = is_among(&self.batch.ignored, kind, column);
        let clean = |cell: &str| if ignored { Ok(cell.to_owned()) } else { cells::cleaned(column, cell) };
        let texts = parts.iter().map(|(_, row)| row.cells[at].as_str());
        let mut cleaned: FxHashMap<&str, _> = texts.clone().unique().map(|text| (text, clean(text))).collect();
        for doubtful in cells::doubtful_points(texts).into_iter().filter(|_| !ignored) {
            let text = &parts[doubtful].1.cells[at];
            cleaned.insert(text, Err(cells::ambiguous(text)));
        }
        for &(position, row) in parts {
            let part = &mut self.inventory.parts[position];
            match &cleaned[row.cells[at].as_str()] {
                Ok(_) if sheet.machine.is_some() && !part.cell(column).is_empty() => {}
                Ok(cell) => cells::put(part, column, cell.clone()),
                Err(Mistake { cause, help, .. }) => {
                    self.mistakes.push(sheet.table.cell_mistake(row, at, cause).help(help))
                }
            }
        }
    }

    /// Takes parts out of the machines in which lshw no longer finds them, and remembers what they worked with.
    fn follow_surveys(&mut self) {
        let surveyed = |position: &usize| self.origins.get(position).is_some_and(|(sheet, _)| sheet.machine.is_some());
        let old = self.before.parts.iter().enumerate().filter(|(_, part)| !part.installed_in.is_empty());
        let parts = &mut self.inventory.parts;
        for (machine, members) in
            old.map(|(position, part)| (&part.installed_in, position)).into_group_map().into_iter().sorted()
        {
            let is_surveyed = self.batch.sheets.iter().any(|sheet| sheet.machine.as_ref() == Some(machine))
                || members.iter().any(|member| surveyed(member) && parts[*member].kind == lshw::BOARD);
            for &member in members.iter().filter(|member| is_surveyed && !self.origins.contains_key(member)) {
                let part = &mut parts[member];
                if lshw::is_own_id(&part.id) {
                    (part.installed_in, part.location) = (String::new(), String::new());
                    let mistake = Mistake::new(format_args!(
                        "`{}` is no longer in {machine}, and now counts as a spare",
                        part.id
                    ));
                    self.warnings
                        .push(mistake.help(format_args!("if it is gone: rigplan inventory remove {}", part.id)));
                }
            }
            if !members.iter().any(surveyed) {
                continue;
            }
            for [a, b] in members.into_iter().array_combinations() {
                let parted = parts[a].installed_in != parts[b].installed_in || parts[a].installed_in.is_empty();
                let (keeper, other) = if parts[a].installed_in == *machine { (b, a) } else { (a, b) };
                let id = parts[other].id.clone();
                if parted && !parts[keeper].seen_with.contains(&id) {
                    parts[keeper].seen_with.push(id);
                }
            }
        }
        let ids: FxHashSet<String> =
            self.origins.keys().filter(|part| surveyed(part)).map(|&part| parts[part].id.clone()).collect();
        self.warnings.extend(blanks(self.inventory, |part| ids.contains(&part.id)));
    }

    fn finish(mut self, mode: Mode) -> Result<Vec<Mistake>> {
        if mode == Mode::Prune {
            let listed = &self.listed;
            self.inventory
                .retain_columns(|kind, column| listed.get(kind).is_none_or(|columns| columns.contains(column)));
        }
        for flaw in self.inventory.flaws() {
            let awaited = flaw.part.is_none() && mode != Mode::Whole && !self.names_known_kind(&flaw.column);
            // A file that could not be read may hold what the others refer to.
            let doubtful =
                !self.batch.mistakes.is_empty() && (flaw.part.is_none() || flaw.column == Field::BuiltInto.name());
            let mistake = self.placed(flaw);
            match (awaited, doubtful) {
                (true, _) => {
                    self.warnings.push(mistake.help("import that kind before planning, or correct the heading"))
                }
                (_, true) => {}
                _ => self.mistakes.push(mistake),
            }
        }
        Error::check(self.mistakes)?;
        if mode == Mode::Prune {
            let parts = &self.inventory.parts;
            let unlisted = (0..parts.len())
                .filter(|&at| self.listed.contains_key(&parts[at].kind) && !self.origins.contains_key(&at));
            self.inventory.remove(&unlisted.collect())?;
        }
        if self.batch.rules.is_some() {
            self.inventory.rules.clone_from(&self.batch.rules);
        }
        self.inventory.respell(self.before);
        self.inventory.sort();
        Ok(self.warnings)
    }

    fn names_known_kind(&self, column: &str) -> bool {
        accepted_name(column).is_some_and(|name| self.inventory.kinds.keys().any(|kind| name.starts_with(&fold(kind))))
    }

    /// A flaw's mistake, at its row or heading if the batch has that.
    fn placed(&self, flaw: Flaw) -> Mistake {
        let has_column = |sheet: &&Sheet| {
            sheet.position(&flaw.column).is_some()
                && sheet.groups.iter().any(|group| fold(&group.kind) == fold(&flaw.kind))
        };
        let origin = match flaw.part {
            Some(part) => self.origins.get(&part).copied(),
            None => self.batch.sheets.iter().find(has_column).map(|sheet| (sheet, &sheet.table.header)),
        };
        let Some((sheet, row)) = origin else { return flaw.mistake };
        let at = sheet.position(&flaw.column).unwrap_or(sheet.id);
        sheet.table.cell_mistake(row, at, flaw.mistake.cause).help(flaw.mistake.help)
    }
}
