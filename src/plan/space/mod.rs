//! Everything that could be built and run, worked out once from a plan's inputs.
//!
//! A row has the hardware columns and then the software's, as the model's parameters do.

mod classes;
mod compile;
mod diagram;
mod families;
mod hardware;
mod obstacle;
mod rewrite;
mod shelf;
mod sorts;
mod wishes;
mod worth;

use std::sync::OnceLock;

use indexmap::IndexMap;
use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use diagram::{Diagram, Wanted};
pub use families::Families;
pub use hardware::Hardware;
pub use rewrite::moved;
pub use shelf::Shelf;
pub use sorts::Sorts;
pub use wishes::SETTING;
pub use worth::{Atom, Worth};

use super::{Inputs, Machine, Run};
use crate::inventory::Lab;
use crate::logic::Logic;
use crate::model::{self, BLANK, Cell, Condition, Model, Row, Value};
use crate::suite::{self, Column, Problem, Tuple, recipe};
use crate::{Error, Mistake, Result};
use classes::Classes;
use wishes::{Faults, Names, Wishes};

/// A unit, or none, for each slot.
pub type Build = Vec<Option<usize>>;

pub struct Space<'a> {
    pub inputs: &'a Inputs,
    pub lab: Lab,
    /// The hardware columns.
    pub hardware: Vec<Hardware>,
    /// It has a parameter for each column.
    pub model: Model,
    /// What `rules.txt` holds.
    pub rules: Model,
    /// One for each constraint of the model, made safe against unknown values; then those that keep negative values out.
    pub conditions: Vec<Condition>,
    pub wishes: Wishes,
    pub sorts: Sorts,
    /// The machines that can be built and allow some run.
    pub diagram: Diagram,
    pub classes: Classes,
    /// The tuples that a plan reports, each counted once.
    pub worth: Worth,
    /// The machines that can be built, whatever the model says.
    buildable: OnceLock<Diagram>,
    logic: OnceLock<Logic>,
}

impl<'a> Space<'a> {
    /// Fails with every mistake in the inputs, or with the reason why no run is possible.
    pub fn new(inputs: &'a Inputs) -> Result<Space<'a>> {
        let lab = Lab::new(&inputs.inventory, &inputs.options.slots)?;
        let (hardware, model, rules, wishes) = bind(inputs, &lab)?;
        obstacle::check_slots(&lab)?;
        // A constraint on an attribute that is blank throughout may fail for that alone, which is no fault of the model.
        let mut named = model.constraints.iter().flat_map(|constraint| constraint.condition.parameters());
        if named.all(|column| hardware.get(column).is_none_or(|hardware| hardware.known > 0)) {
            recipe::check_satisfiable(&model)?;
        }
        let (sizes, sorts) = (model.sizes(), Sorts::new(&lab, &hardware));
        let mut conditions = guarded(&model, &hardware);
        let negatives = model.parameters.iter().enumerate().filter(|(_, parameter)| parameter.negatives > 0);
        conditions
            .extend(negatives.map(|(at, it)| Condition::In(at, (0..sizes[at]).map(|c| c < it.positives()).collect())));

        let is_software = |it: &Condition| it.parameters().first().is_some_and(|&first| first >= hardware.len());
        let (fixed, mut varying): (Vec<_>, Vec<_>) = conditions.iter().cloned().partition(is_software);
        varying.extend(guarded(&rules, &hardware));
        let (mut diagram, rests) = compile::compile(&sorts, &hardware, &sizes, &varying)?;
        let classes = Classes::new(&sizes, hardware.len(), &fixed, &rests);
        diagram.reduce((0..rests.len()).map(|class| classes.alive[class]));

        let (worth, buildable) = (Worth { hardware: Vec::new(), atoms: Vec::new() }, OnceLock::new());
        let space = Space {
            inputs,
            lab,
            hardware,
            model,
            rules,
            conditions,
            wishes,
            sorts,
            diagram,
            classes,
            worth,
            buildable,
            logic: OnceLock::new(),
        };
        if space.diagram.is_empty() {
            return Err(Error::Finding(space.why_no_machine()?));
        }
        suite::check_size(&space.problem())?;
        let plain = space.wishes.columns.iter().map(|it| Column { weights: Vec::new(), ..it.clone() }).collect_vec();
        Ok(Space { worth: Worth::new(&space.classes, &plain, space.hardware.len(), &space.wishes.groups[0]), ..space })
    }

    /// What to cover, with the model's constraints but none on which hardware goes together.
    pub fn problem(&self) -> Problem {
        let Wishes { columns, groups, .. } = &self.wishes;
        Problem { columns: columns.clone(), conditions: self.conditions.clone(), groups: groups.clone(), seeds: vec![] }
    }

    /// The conditions of [`Space::problem`], compiled when they are first needed.
    pub fn logic(&self) -> &Logic {
        self.logic.get_or_init(|| self.problem().logic())
    }

    /// Whether the options value some tuples above others, or want more than a plan reports.
    pub fn has_priorities(&self) -> bool {
        self.wishes.groups.len() > 1 || self.wishes.columns.iter().any(|column| !column.weights.is_empty())
    }

    /// Whether a cell earns coverage where its column does.
    pub fn is_counted(&self, column: usize, cell: Cell) -> bool {
        usize::from(cell) < self.wishes.columns[column].counted
    }

    /// The name that plans give a column. One of bands has its attribute's.
    pub fn name(&self, column: usize) -> &str {
        &self.model.parameters[self.hardware.get(column).map_or(column, |hardware| hardware.attribute)].name
    }

    pub fn value(&self, column: usize, cell: Cell) -> &Value {
        &self.model.parameters[column].values[usize::from(cell)]
    }

    /// The column and cell that a person spells so: a band if it names one, and else the true value.
    pub fn locate(&self, name: &str, value: &str) -> Result<(usize, Cell), Mistake> {
        Names { inputs: self.inputs, lab: &self.lab, hardware: &self.hardware, model: &self.model }.locate(name, value)
    }

    /// The hardware cells of the machine that has these sorts.
    pub fn cells(&self, sorts: &[usize]) -> Row {
        self.hardware.iter().zip(&self.sorts.cells).map(|(column, cells)| cells[sorts[column.slot]]).collect()
    }

    /// The hardware cells of a machine.
    pub fn cells_of(&self, build: &[Option<usize>]) -> Row {
        self.cells(&self.sorts.of_machine(build))
    }

    /// The class of a machine, if it can be built and allows some run.
    pub fn class_of(&self, build: &[Option<usize>]) -> Option<usize> {
        self.lab.is_buildable(build).then(|| self.diagram.class_of(|slot| self.sorts.of(slot, build[slot])))?
    }

    /// Whether `sort`, in `slot`, has the values of `tuple` that are this slot's.
    pub fn suits(&self, tuple: &Tuple, slot: usize, sort: usize) -> bool {
        let is_own = |column: usize| self.hardware.get(column).is_some_and(|hardware| hardware.slot == slot);
        tuple.iter().all(|&(column, cell)| !is_own(column) || self.sorts.cells[column][sort] == cell)
    }

    /// The sorts of some buildable machine on which a valid run holds `tuple`.
    pub fn witness(&self, tuple: &Tuple, seed: u64) -> Option<Vec<usize>> {
        let classes = self.classes.allowing(tuple);
        self.find_in(&self.diagram, tuple, &|class| classes[class], seed)
    }

    fn find_in(
        &self,
        diagram: &Diagram,
        tuple: &Tuple,
        class: &dyn Fn(usize) -> bool,
        seed: u64,
    ) -> Option<Vec<usize>> {
        let cost = &|_: &[usize], slot, sort| self.suits(tuple, slot, sort).then_some(0);
        diagram.find(&Wanted { cost, budget: 0, class }, &mut Pcg64Mcg::seed_from_u64(seed))
    }

    /// The fewest sorts that a machine for `tuple` needs more of than there are `spares`, if there is such a machine.
    pub fn shortage(&self, tuple: &Tuple, spares: &[usize]) -> Option<Vec<usize>> {
        let (classes, rng) = (self.classes.allowing(tuple), &mut Pcg64Mcg::seed_from_u64(0));
        let is_short = |before: &[usize], sort| before.iter().filter(|&&other| other == sort).count() >= spares[sort];
        let cost = &|path: &[usize], slot, sort| self.suits(tuple, slot, sort).then(|| is_short(path, sort).into());
        let within = |budget| self.diagram.find(&Wanted { cost, budget, class: &|class| classes[class] }, rng);
        let sorts = (0..=self.lab.slots.len()).find_map(within)?;
        Some((0..sorts.len()).filter(|&at| is_short(&sorts[..at], sorts[at])).map(|at| sorts[at]).collect())
    }

    /// Whether a valid run on one of these machines could hold `tuple`.
    pub fn could_hold(&self, builds: &[Build], tuple: &Tuple) -> bool {
        let classes = self.classes.allowing(tuple);
        builds.iter().any(|build| {
            let suits = |(slot, &unit)| self.suits(tuple, slot, self.sorts.of(slot, unit));
            build.iter().enumerate().all(suits) && self.class_of(build).is_some_and(|class| classes[class])
        })
    }

    /// How many tuples these machines cover, given all the runs that they need.
    pub fn covered(&self, builds: &[Build]) -> u64 {
        let machine = |build: &Build| Some((self.cells_of(build), self.class_of(build)? as u32));
        let machines = builds.iter().filter_map(machine).unique().collect_vec();
        let in_subset = |columns: &Vec<usize>| {
            let mut families = FxHashMap::<Row, Vec<u32>>::default();
            for (cells, class) in &machines {
                if columns.iter().all(|&column| self.is_counted(column, cells[column])) {
                    families.entry(columns.iter().map(|&column| cells[column]).collect()).or_default().push(*class);
                }
            }
            families.values().map(|classes| self.worth.of(columns.len(), classes) as u64).sum::<u64>()
        };
        self.worth.subsets().par_iter().map(in_subset).sum()
    }

    /// The units of the machines of a plan that was made from these inputs, unless it was edited since.
    pub fn builds(&self, machines: &[Machine]) -> Option<Vec<Build>> {
        let units: FxHashMap<&str, usize> = self.lab.units.iter().map(|unit| &*unit.name).zip(0..).collect();
        let build = |machine: &Machine| {
            let unit =
                |name: &String| machine.parts.get(name).map_or(Some(None), |id| units.get(&**id).copied().map(Some));
            let build: Build = self.lab.slots.iter().map(|slot| unit(&slot.name)).collect::<Option<_>>()?;
            self.class_of(&build).and(Some(build))
        };
        machines.iter().map(build).collect()
    }

    /// The id in each filled slot of a machine.
    pub fn parts(&self, build: &[Option<usize>]) -> IndexMap<String, String> {
        let slots = self.lab.slots.iter().zip(build);
        slots.filter_map(|(slot, &unit)| Some((slot.name.clone(), self.lab.units[unit?].name.clone()))).collect()
    }

    /// A run's row on a machine, if the model has its values. It need not be valid.
    pub fn row(&self, build: &[Option<usize>], run: &Run) -> Option<Row> {
        let mut row = self.cells_of(build);
        for parameter in self.model.software() {
            let value = run.software.get(&parameter.name)?;
            row.push(parameter.values.iter().position(|own| own == value)? as Cell);
        }
        Some(row)
    }

    /// A row that has only the cells of `tuple`.
    pub fn partial_row(&self, tuple: &Tuple) -> Row {
        let mut row = vec![BLANK; self.model.parameters.len()];
        tuple.iter().for_each(|&(column, cell)| row[column] = cell);
        row
    }
}

/// Whether `row` has the values of `tuple`.
pub fn holds(row: &[Cell], tuple: &Tuple) -> bool {
    tuple.iter().all(|&(column, cell)| row[column] == cell)
}

/// Reads the model, the rules and the options against the lab.
fn bind(inputs: &Inputs, lab: &Lab) -> Result<(Vec<Hardware>, Model, Model, Wishes)> {
    let mut faults = Faults::default();
    faults.check_limits(&inputs.options);
    let hardware = hardware::columns(lab, &inputs.options, &mut faults);
    let parameters = hardware.iter().map(|column| column.parameter.clone()).collect_vec();
    let rules = inputs.inventory.rules.as_ref().map(|rules| model::read_rules(rules, &parameters)).transpose();
    let model = model::read(&inputs.model, &model::Options { hardware: parameters, ..model::Options::default() });
    let names = model.as_ref().map(|model| Names { inputs, lab, hardware: &hardware, model });
    let wishes = names.map(|names| names.wishes(&mut faults)).unwrap_or_default();
    for error in [model.as_ref().err(), rules.as_ref().err()].into_iter().flatten() {
        if let Error::Input(mistakes) = error {
            faults.0.extend_from_slice(mistakes);
        }
    }
    Error::check(faults.0)?;
    Ok((hardware, model?, rules?.unwrap_or_default(), wishes))
}

/// The conditions of `model`, such that none relies on an unknown value.
pub fn guarded(model: &Model, hardware: &[Hardware]) -> Vec<Condition> {
    let known = hardware.iter().map(Hardware::known_marks).collect_vec();
    model.constraints.iter().map(|constraint| rewrite::guarded(&constraint.condition, true, &known)).collect()
}
