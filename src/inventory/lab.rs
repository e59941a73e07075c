//! An inventory as planning sees it. Slots, attributes, units and classes are named by position.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fit::{FitGraph, Misfit};
use super::slots::{self, Slot, Slots};
use super::{Inventory, Part, cell, key};
use crate::model::{BLANK, Cell, Row, Value};
use crate::words::{fold, grouped};
use crate::{Error, Mistake, Result};

/// The most values of one attribute. A cell has room for these, an empty slot's value and a blank.
const MOST_VALUES: usize = 60_000;

/// The available parts, their attributes, and what fits.
#[derive(Clone, Debug)]
pub struct Lab {
    /// The places in a machine, in the order of their kinds.
    pub slots: Vec<Slot>,
    /// The hardware parameters, slot by slot.
    pub attributes: Vec<Attribute>,
    /// The physical things that plans may use, kind by kind.
    pub units: Vec<Unit>,
    /// The units that are alike, kind by kind.
    pub classes: Vec<Class>,
    /// Which classes go together.
    pub graph: FitGraph,
}

/// A hardware parameter.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// `<slot>_<column>`.
    pub name: String,
    /// The slot whose part sets it.
    pub slot: usize,
    /// Its column in the inventory.
    pub column: String,
    /// The values of available parts, all of one type. None if the column is blank throughout.
    pub values: Vec<Value>,
}

/// One physical thing.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// `ID`, or `ID#2` for one of several.
    pub name: String,
    /// Its row in [`Inventory::parts`].
    pub part: usize,
    /// Its class.
    pub class: usize,
    /// The unit that it is built into. It serves only a machine that has that unit.
    pub host: Option<usize>,
    /// The units that are built into it.
    pub built_in: Vec<usize>,
    /// A number for the machine that it sits in today.
    pub installed_in: Option<usize>,
    /// The rows of other parts that it is known to fit, in order.
    pub seen_with: Vec<usize>,
}

/// Units of one kind with the same attributes and `accepts_*` cells. Only their hosts and company tell them apart.
#[derive(Clone, Debug)]
pub struct Class {
    /// A cell for each attribute of a slot of its kind. [`BLANK`] is unknown.
    pub cells: Vec<Cell>,
    /// Its units, in order.
    pub units: Vec<usize>,
    /// Its node in the fit graph. Classes that differ only in what nothing asks about share one.
    pub profile: usize,
}

impl Lab {
    /// Counts out quantities, leaves out what is not available, types the attributes and works out what fits.
    pub fn new(inventory: &Inventory, settings: &Slots) -> Result<Lab> {
        Error::check(inventory.flaws().into_iter().map(|flaw| flaw.mistake).collect())?;
        let (mut slots, units) = (slots::resolve(inventory, settings)?, units(inventory));
        let (graph, profiles) = FitGraph::new(inventory, &units.iter().map(|unit| unit.part).dedup().collect_vec())?;
        let mut lab = Lab { slots: Vec::new(), attributes: Vec::new(), units, classes: Vec::new(), graph };
        for slots in slots.chunk_by_mut(|a, b| a.kind == b.kind) {
            lab.add_kind(inventory, slots, &profiles)?;
        }
        let clashes = lab.attributes.iter().duplicates_by(|attribute| fold(&attribute.name)).map(|attribute| {
            Mistake::new(format_args!("two attributes are called `{}`", attribute.name))
                .help("rename a slot or a column")
        });
        Error::check(clashes.collect()).map(|()| lab)
    }

    /// Whether two units may share a machine. This leaves out hosts and `rules.txt`.
    pub fn fits(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.units[a], &self.units[b]);
        let attached = || first.host == Some(b) || second.host == Some(a);
        self.classes_fit(first.class, second.class)
            || self.seen_together(a, b)
            || (attached() && self.misfits(first.class, second.class).all(|misfit| misfit.unknown))
    }

    /// Whether every unit of one class fits every unit of the other. If not, some pairs may still be known to fit.
    pub fn classes_fit(&self, a: usize, b: usize) -> bool {
        self.graph.joins(self.classes[a].profile, self.classes[b].profile)
    }

    /// Whether two units sit in one machine today, or have worked together before.
    pub fn seen_together(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.units[a], &self.units[b]);
        (a.installed_in.is_some() && a.installed_in == b.installed_in) || a.seen_with.binary_search(&b.part).is_ok()
    }

    /// The `accepts_*` cells that keep two classes apart.
    pub fn misfits(&self, a: usize, b: usize) -> impl Iterator<Item = Misfit<'_>> {
        self.graph.misfits(self.classes[a].profile, self.classes[b].profile)
    }

    /// Whether a unit, or none, for each slot makes a machine. This leaves out `rules.txt`.
    pub fn is_buildable(&self, machine: &[Option<usize>]) -> bool {
        let filled = |(slot, unit): (&Slot, &Option<usize>)| unit.map_or(slot.optional, |u| slot.units.contains(&u));
        let units = machine.iter().flatten();
        machine.len() == self.slots.len()
            && self.slots.iter().zip(machine).all(filled)
            && units.clone().all(|&unit| self.units[unit].host.is_none_or(|host| machine.contains(&Some(host))))
            && units.array_combinations().all(|[&a, &b]| a != b && self.fits(a, b))
    }

    /// The cells of all attributes, for a unit, or none, in each slot.
    pub fn cells(&self, machine: &[Option<usize>]) -> Row {
        let mut row = Row::with_capacity(self.attributes.len());
        for (slot, unit) in self.slots.iter().zip(machine) {
            row.extend(unit.map_or(&slot.empty, |unit| &self.classes[self.units[unit].class].cells));
        }
        row
    }

    /// The units of each machine that stands today, which need not be one for each slot.
    pub fn standing(&self) -> Vec<Vec<usize>> {
        let mut machines = BTreeMap::<usize, Vec<usize>>::new();
        for (index, unit) in self.units.iter().enumerate() {
            if let Some(machine) = unit.installed_in {
                machines.entry(machine).or_default().push(index);
            }
        }
        machines.into_values().collect()
    }

    /// Adds the classes of the next kind, and the slots that take it.
    fn add_kind(&mut self, inventory: &Inventory, slots: &[Slot], profiles: &[usize]) -> Result<()> {
        let kind = &slots[0].kind;
        let start = self.units.partition_point(|unit| inventory.parts[unit.part].kind < *kind);
        let units = start..self.units.partition_point(|unit| inventory.parts[unit.part].kind <= *kind);
        let parts = self.units[units.clone()].iter().map(|unit| &inventory.parts[unit.part]).collect_vec();
        let all = inventory.parts.iter().filter(|part| part.kind == *kind).collect_vec();
        let columns: Vec<Column> =
            inventory.attributes_of(kind).map(|name| Column::new(name, &parts, &all)).try_collect()?;
        let (first_class, mut known) = (self.classes.len(), FxHashMap::default());
        for index in units.clone() {
            let cells = columns.iter().map(|column| column.cells[index - start]).collect_vec();
            let profile = profiles[self.units[index].part];
            let class = *known.entry((cells, profile)).or_insert_with_key(|(cells, _)| {
                self.classes.push(Class { cells: cells.clone(), units: Vec::new(), profile });
                self.classes.len() - 1
            });
            self.units[index].class = class;
            self.classes[class].units.push(index);
        }
        for slot in slots {
            self.add_slot(
                Slot { units: units.clone(), classes: first_class..self.classes.len(), ..slot.clone() },
                &columns,
            );
        }
        Ok(())
    }

    fn add_slot(&mut self, mut slot: Slot, columns: &[Column]) {
        slot.attributes = self.attributes.len()..self.attributes.len() + columns.len();
        for column in columns {
            let mut values = column.values.clone();
            if slot.optional {
                slot.empty.push(add_absence(&mut values, &column.absence));
            }
            let name = format!("{}_{}", slot.name, column.name);
            self.attributes.push(Attribute { name, slot: self.slots.len(), column: column.name.to_owned(), values });
        }
        self.slots.push(slot);
    }
}

/// One attribute of the units of one kind.
struct Column<'a> {
    name: &'a str,
    values: Vec<Value>,
    cells: Vec<Cell>,
    /// The value of an empty slot. It has the column's type, so that sums such as a power budget still work.
    absence: Value,
}

impl<'a> Column<'a> {
    /// If the available `parts` have no value, `all` of the kind tell the type.
    fn new(name: &'a str, parts: &[&Part], all: &[&Part]) -> Result<Column<'a>> {
        let texts = parts.iter().map(|part| part.cell(name)).filter(|text| !text.is_empty()).unique().collect_vec();
        let spellings = texts.iter().copied().unique_by(|text| key(text)).collect_vec();
        if spellings.len() > MOST_VALUES {
            let cause = format!("the column `{name}` has more than {} values", grouped(MOST_VALUES));
            return Err(Mistake::new(cause).help("list it under `ignore_columns` in rigplan.toml").into());
        }
        let sorted = cell::typed(&spellings).into_iter().zip(spellings).sorted().collect_vec();
        let by_key: FxHashMap<_, _> = sorted.iter().map(|(_, text)| key(text)).zip(0..).collect();
        let by_text: FxHashMap<_, Cell> = texts.iter().map(|&text| (text, by_key[&key(text)])).collect();
        let cells = parts.iter().map(|part| by_text.get(part.cell(name)).copied().unwrap_or(BLANK)).collect();
        let values = sorted.into_iter().map(|(value, _)| value).collect_vec();
        let shelved = || all.iter().map(|part| part.cell(name)).filter(|text| !text.is_empty()).collect_vec();
        let absence = match values.first().cloned().or_else(|| cell::typed(&shelved()).pop()) {
            Some(Value::Integer(_)) => Value::Integer(0),
            Some(Value::Boolean(_)) => Value::Boolean(false),
            _ => Value::Text("none".to_owned()),
        };
        Ok(Column { name, values, cells, absence })
    }
}

/// The cell of an empty slot.
fn add_absence(values: &mut Vec<Value>, absence: &Value) -> Cell {
    let known = values.iter().position(|value| key(&value.to_string()) == absence.to_string());
    known.unwrap_or_else(|| {
        values.push(absence.clone());
        values.len() - 1
    }) as Cell
}

/// The units of the parts that are available, and whose hosts are.
fn units(inventory: &Inventory) -> Vec<Unit> {
    let (parts, hosts) = (&inventory.parts, inventory.hosts());
    let outward = |index: usize| std::iter::successors(Some(index), |&part| hosts[part]).map(|part| &parts[part]);
    let usable = |&index: &usize| outward(index).all(|part| part.status.is_available() && part.quantity > 0);
    let (company, mut machines) = (company(inventory), IndexSet::<_, FxBuildHasher>::default());
    let (mut units, mut first) = (Vec::new(), vec![0; parts.len()]);
    for part in (0..parts.len()).filter(usable).sorted_by_key(|&part| (&parts[part].kind, &parts[part].id)) {
        let machine = outward(part).map(|part| &part.installed_in).filter(|name| !name.is_empty()).last();
        let installed_in = machine.map(|name| machines.insert_full(name.to_lowercase()).0);
        let unit = Unit { part, installed_in, seen_with: company[part].clone(), ..Unit::default() };
        first[part] = units.len();
        units.extend(parts[part].unit_names().map(|name| Unit { name, ..unit.clone() }));
    }
    for index in 0..units.len() {
        let part = units[index].part;
        if let Some(host) = hosts[part] {
            // Several built-in units are dealt out over several hosts.
            let host = first[host] + (index - first[part]) % parts[host].quantity as usize;
            units[index].host = Some(host);
            units[host].built_in.push(index);
        }
    }
    units
}

/// For each part, those that it names under `seen_with` and those that name it.
fn company(inventory: &Inventory) -> Vec<Vec<usize>> {
    let (positions, mut company) = (inventory.positions(), vec![Vec::new(); inventory.parts.len()]);
    for (index, part) in inventory.parts.iter().enumerate() {
        for &other in part.seen_with.iter().filter_map(|id| positions.get(&id.to_ascii_uppercase())) {
            company[index].push(other);
            company[other].push(index);
        }
    }
    company.iter_mut().for_each(|others| others.sort_unstable());
    company
}
