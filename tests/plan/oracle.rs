//! Small random labs and models, with answers from trying everything.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rigplan::Source;
use rigplan::inventory::{Inventory, Part, SlotSetting, Status};
use rigplan::plan::{Machine, Options};

/// Values by name. An unknown one is missing.
pub type Row = BTreeMap<String, String>;

/// A constraint's text, and its truth: none where that depends on an unknown value.
type Rule = (&'static str, fn(&Row) -> Option<bool>);

fn is(row: &Row, name: &str, value: &str) -> Option<bool> {
    row.get(name).map(|own| own == value)
}

fn number(row: &Row, name: &str) -> Option<i64> {
    row.get(name).map(|own| own.parse().unwrap())
}

fn implies(premise: Option<bool>, consequence: Option<bool>) -> Option<bool> {
    if premise == Some(false) || consequence == Some(true) { Some(true) } else { premise.and(consequence) }
}

const SOFTWARE: [(&str, &str, &[&str]); 3] =
    [("Os", "enum", &["bsd", "linux", "win"]), ("Fast", "boolean", &["true", "false"]), ("Need", "int", &["1", "2"])];

const CONSTRAINTS: [Rule; 7] = [
    ("Os = \"win\" => cpu_arch = \"x\"", |row| implies(is(row, "Os", "win"), is(row, "cpu_arch", "x"))),
    ("cpu_arch != \"y\" => Fast = false", |row| {
        implies(is(row, "cpu_arch", "y").map(|it| !it), is(row, "Fast", "false"))
    }),
    ("disk_size >= Need", |row| Some(number(row, "disk_size")? >= number(row, "Need")?)),
    ("Os = \"bsd\" => Need = 2", |row| implies(is(row, "Os", "bsd"), is(row, "Need", "2"))),
    ("nic_chip = \"m\" => Os = \"linux\"", |row| implies(is(row, "nic_chip", "m"), is(row, "Os", "linux"))),
    ("Fast = true => Os != \"linux\"", |row| implies(is(row, "Fast", "true"), is(row, "Os", "linux").map(|it| !it))),
    ("!(cpu_watts + Need > 4)", |row| Some(number(row, "cpu_watts")? + number(row, "Need")? <= 4)),
];

const BUDGET: Rule =
    ("cpu_watts + disk_size <= 4", |row| Some(number(row, "cpu_watts")? + number(row, "disk_size")? <= 4));

const ATTRIBUTES: [(&str, &str); 5] =
    [("board", "chip"), ("cpu", "arch"), ("cpu", "watts"), ("disk", "size"), ("nic", "chip")];

/// A unit's name, or none, for each slot.
pub type Build = Vec<Option<String>>;

pub struct Case {
    pub inventory: Inventory,
    pub options: Options,
    constraints: Vec<Rule>,
    /// Each slot's name and kind, and whether it is optional.
    slots: Vec<(&'static str, &'static str, bool)>,
    /// The available units, each with its row and the name of its host.
    units: BTreeMap<String, (Part, Option<String>)>,
}

impl Case {
    pub fn new(seed: u64) -> Case {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut inventory: Inventory = parts(rng).into_iter().collect();
        inventory.rules = rng.random_ratio(1, 4).then(|| Source::new("rules.txt", BUDGET.0));
        let mut slots = vec![("board", "board", false), ("cpu", "cpu", false), ("disk", "disk", false)];
        slots.push(("nic", "nic", rng.random()));
        let second = [("data", "disk"), ("uplink", "nic"), ("riser", "board")].get(rng.random_range(0..6));
        slots.extend(second.map(|&(name, kind)| (name, kind, rng.random_ratio(2, 3))));
        let setting = |&(name, kind, optional): &(&str, &str, bool)| {
            (name.into(), SlotSetting { kind: Some(kind.into()), optional })
        };
        let options = Options {
            strength: Some(rng.random_range(1..=3)),
            max_machines: rng.random_ratio(1, 4).then(|| rng.random_range(1..=2)),
            slots: slots.iter().map(setting).collect(),
            ..Options::default()
        };
        let constraints = CONSTRAINTS.into_iter().filter(|_| rng.random_ratio(1, 3)).collect();
        Case { units: units(&inventory), inventory, options, constraints, slots }
    }

    /// Makes the part of a unit fail.
    pub fn fail(&mut self, unit: &str) {
        let id = &self.units[unit].0.id;
        self.inventory.parts.iter_mut().find(|part| part.id == *id).unwrap().status = Status::Failed;
        self.units = units(&self.inventory);
    }

    pub fn model(&self) -> Source {
        let parameters = SOFTWARE.iter().map(|(name, kind, values)| format!("{name} ({kind}): {}", values.join(", ")));
        let constraints = self.constraints.iter().map(|rule| rule.0).join("\n");
        Source::new("m.acts", format!("[Parameter]\n{}\n[Constraint]\n{constraints}\n", parameters.format("\n")))
    }

    pub fn build_of(&self, machine: &Machine) -> Build {
        self.slots.iter().map(|slot| machine.parts.get(slot.0).cloned()).collect()
    }

    pub fn hardware(&self, build: &Build) -> Row {
        let mut row = Row::new();
        for ((name, kind, _), unit) in self.slots.iter().zip(build) {
            for (_, column) in ATTRIBUTES.iter().filter(|attribute| attribute.0 == *kind) {
                let is_numeric = *column == "size" && self.units.values().any(|it| !it.0.cell("size").is_empty());
                let value =
                    unit.as_ref().map_or(if is_numeric { "0" } else { "none" }, |it| self.units[it].0.cell(column));
                row.extend((!value.is_empty()).then(|| (format!("{name}_{column}"), value.to_owned())));
            }
        }
        row
    }

    pub fn is_buildable(&self, build: &Build) -> bool {
        let fills = |(slot, unit): (&(&str, &str, bool), &Option<String>)| match unit {
            Some(unit) => self.units.get(unit).is_some_and(|unit| unit.0.kind == slot.1),
            None => slot.2,
        };
        let units = || build.iter().flatten();
        self.slots.iter().zip(build).all(fills)
            && units().all_unique()
            && units().all(|unit| self.units[unit].1.is_none() || build.contains(&self.units[unit].1))
            && units().cartesian_product(units()).all(|(a, b)| accepts(&self.units[a].0, &self.units[b].0))
            && (self.inventory.rules.is_none() || BUDGET.1(&self.hardware(build)) == Some(true))
    }

    pub fn is_valid(&self, row: &Row) -> bool {
        self.constraints.iter().all(|rule| rule.1(row) == Some(true))
    }

    /// Every valid run on a machine.
    pub fn runs(&self, build: &Build) -> Vec<Row> {
        let values =
            SOFTWARE.iter().map(|(name, _, values)| values.iter().map(|it| (name.to_string(), it.to_string())));
        let hardware = self.hardware(build);
        let rows =
            values.multi_cartesian_product().map(|software| hardware.clone().into_iter().chain(software).collect());
        rows.filter(|row| self.is_valid(row)).collect()
    }

    /// Every machine that can be built and has a valid run.
    pub fn builds(&self) -> Vec<Build> {
        let choices = self.slots.iter().map(|slot| {
            let units = self.units.iter().filter(|unit| unit.1.0.kind == slot.1).map(|unit| Some(unit.0.clone()));
            units.chain(slot.2.then_some(None)).collect_vec()
        });
        choices.multi_cartesian_product().filter(|it| self.is_buildable(it) && !self.runs(it).is_empty()).collect()
    }
}

fn accepts(part: &Part, other: &Part) -> bool {
    let together = !part.installed_in.is_empty() && part.installed_in == other.installed_in;
    let accepted = part.cell("accepts_cpu_arch").split('|').filter(|value| !value.is_empty()).collect_vec();
    part.kind != "board"
        || other.kind != "cpu"
        || together
        || accepted == ["*"]
        || accepted.contains(&other.cell("arch"))
}

fn parts(rng: &mut Pcg64Mcg) -> Vec<Part> {
    let (mut parts, stands) = (Vec::<Part>::new(), rng.random_ratio(1, 4));
    for kind in ["board", "cpu", "disk", "nic"] {
        let mut stock = rng.random_range(2..=3);
        while stock > 0 {
            let mut part = Part::new(kind, format!("{kind}{stock}"));
            let columns: &[(&str, &[&str])] = match kind {
                "board" => {
                    &[("chip", &["a", "b", "c"]), ("accepts_cpu_arch", &["x", "y", "x|y", "x|y|z", "*", "*", ""])]
                }
                "cpu" => &[("arch", &["x", "x", "y", "y", "z", ""]), ("watts", &["1", "2", "3"])],
                "disk" => &[("size", &["1", "2", "2", "3", "3", ""])],
                _ => &[("chip", &["k", "l", "m"])],
            };
            part = columns.iter().fold(part, |part, (column, values)| part.with(*column, values.choose(rng).unwrap()));
            part.status = if rng.random_ratio(1, 20) { Status::Failed } else { Status::Available };
            let hosts = parts.iter().filter(|host| host.kind == "board" && host.quantity == 1).collect_vec();
            match hosts.choose(rng) {
                Some(host) if kind == "nic" && rng.random() => part.built_into.clone_from(&host.id),
                _ if stands => part.installed_in = ["pc-1", "pc-2", ""].choose(rng).unwrap().to_string(),
                _ if stock > 1 && rng.random_ratio(1, 4) => part.quantity = 2,
                _ => {}
            }
            stock -= part.quantity;
            parts.push(part);
        }
    }
    parts
}

fn units(inventory: &Inventory) -> BTreeMap<String, (Part, Option<String>)> {
    let is_available = |id: &str| inventory.parts.iter().all(|part| part.id != id || part.status == Status::Available);
    let mut units = BTreeMap::new();
    for part in inventory.parts.iter().filter(|part| is_available(&part.id) && is_available(&part.built_into)) {
        for number in 1..=part.quantity {
            let name = if part.quantity == 1 { part.id.clone() } else { format!("{}#{number}", part.id) };
            units.insert(name, (part.clone(), Some(part.built_into.clone()).filter(|host| !host.is_empty())));
        }
    }
    units
}

/// Numbers the tuples of rows.
pub struct Tuples {
    pub strength: usize,
    values: HashMap<(String, String), u64>,
    numbers: HashMap<u64, usize>,
}

impl Tuples {
    pub fn new(strength: usize) -> Tuples {
        Tuples { strength, values: HashMap::new(), numbers: HashMap::new() }
    }

    pub fn of(&mut self, rows: &[Row]) -> FixedBitSet {
        let mut held = FixedBitSet::new();
        for row in rows {
            let values = row.clone().into_iter().map(|pair| {
                let next = self.values.len() as u64;
                *self.values.entry(pair).or_insert(next)
            });
            for tuple in values.collect_vec().into_iter().combinations(self.strength) {
                let next = self.numbers.len();
                held.grow_and_insert(
                    *self.numbers.entry(tuple.iter().fold(0, |key, it| key << 10 | it)).or_insert(next),
                );
            }
        }
        held
    }
}

/// The most tuples that up to `most` machines cover, no two with a unit in common.
pub fn best(machines: &[(BTreeSet<&String>, FixedBitSet)], most: usize) -> usize {
    fn extend(open: &[&(BTreeSet<&String>, FixedBitSet)], held: &FixedBitSet, most: usize) -> usize {
        let with = |at: usize| {
            let rest = open[at + 1..].iter().copied().filter(|other| most > 1 && other.0.is_disjoint(&open[at].0));
            extend(&rest.collect_vec(), &(held | &open[at].1), most - 1)
        };
        (0..open.len()).map(with).max().unwrap_or_else(|| held.count_ones(..))
    }
    extend(&machines.iter().collect_vec(), &FixedBitSet::new(), most)
}
