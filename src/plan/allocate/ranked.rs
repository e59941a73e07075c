//! The candidates of the published method (SysCCIT, Novak 2021): a covering array over part ids.

use itertools::Itertools;

use super::floor::Floor;
use crate::model::{Condition, Row};
use crate::plan::space::{Space, guarded, moved};
use crate::suite::{Effort, Generator, Problem, Search};
use crate::words::grouped;
use crate::{Mistake, Result};

/// The most pairs of parts in two slots. Each pair takes a base configuration.
const MOST_PAIRS: usize = 50_000;

/// Base configurations, each a unit for every slot, that hold every tuple of parts that fit.
pub fn candidates(floor: &Floor, generator: &dyn Generator, search: &Search) -> Result<Vec<Vec<usize>>> {
    let space = floor.space;
    let choices = |(at, slot): (usize, &crate::inventory::Slot)| {
        slot.units.clone().chain(slot.optional.then(|| floor.emptiness(at))).collect_vec()
    };
    let columns = Columns { floor, units: space.lab.slots.iter().enumerate().map(choices).collect() };
    let sizes = columns.units.iter().map(Vec::len).collect_vec();
    let strength = space.inputs.options.base_strength.min(sizes.len());
    let pairs: usize = sizes.iter().k_largest(2).product();
    if strength > 1 && pairs > MOST_PAIRS {
        let cause = format!(
            "the ranked method takes up to {} pairs of parts, and two kinds here make {}",
            grouped(MOST_PAIRS),
            grouped(pairs)
        );
        return Err(Mistake::new(cause).help("use the default method, or --base-strength 1").into());
    }
    let problem = Problem::new(&sizes, [columns.fit(), columns.hosts(), columns.rules(space)].concat(), strength);
    let suite = generator.generate(&problem, &Search { effort: Effort::Quick, ..*search })?;
    let units = |row: &Row| columns.units.iter().zip(row).map(|(units, &cell)| units[usize::from(cell)]).collect();
    Ok(suite.rows.iter().map(units).collect())
}

/// A column for each slot, whose values are units.
struct Columns<'a> {
    floor: &'a Floor<'a>,
    units: Vec<Vec<usize>>,
}

impl Columns<'_> {
    fn among(&self, slot: usize, test: impl Fn(usize) -> bool) -> Condition {
        Condition::In(slot, self.units[slot].iter().map(|&unit| test(unit)).collect())
    }

    fn fit(&self) -> Vec<Condition> {
        let (sorts, slots) = (&self.floor.space.sorts, &self.floor.space.lab.slots);
        let sort_of = |unit: usize| self.floor.items[unit].sort;
        let mut conditions = Vec::new();
        for [a, b] in (0..slots.len()).array_combinations() {
            let choosy = |&&sort: &&usize| sorts.choices[b].iter().any(|&other| !sorts.fits[sort][other]);
            for &sort in sorts.choices[a].iter().filter(choosy) {
                let fitting = self.among(b, |unit| sorts.fits[sort][sort_of(unit)]);
                conditions.push(self.among(a, |unit| sort_of(unit) == sort).implies(fitting));
            }
            for unit in slots[a].units.clone().filter(|unit| slots[b].units.contains(unit)) {
                conditions.push(self.among(a, |it| it == unit).implies(self.among(b, |it| it != unit)));
            }
        }
        conditions
    }

    fn hosts(&self) -> Vec<Condition> {
        let lab = &self.floor.space.lab;
        let anywhere = |unit: usize| {
            let slots = lab.slots.iter().positions(|slot| slot.units.contains(&unit));
            Condition::Any(slots.map(|slot| self.among(slot, |it| it == unit)).collect())
        };
        lab.units.iter().enumerate().filter_map(|(at, unit)| Some(anywhere(at).implies(anywhere(unit.host?)))).collect()
    }

    fn rules(&self, space: &Space) -> Vec<Condition> {
        let onto = space.hardware.iter().zip(&space.sorts.cells).map(|(column, cells)| {
            (column.slot, self.units[column.slot].iter().map(|&unit| cells[self.floor.items[unit].sort]).collect())
        });
        let onto = onto.collect_vec();
        guarded(&space.rules, &space.hardware).iter().map(|rule| moved(rule, &onto)).collect()
    }
}
