//! The machines that exist before planning: pinned, from the previous plan, or standing in the lab.

use itertools::Itertools;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::floor::{Floor, NONE};
use crate::inventory::Lab;
use crate::plan::space::{Build, SETTING, Space};
use crate::plan::{Machine, Plan};
use crate::words::suggest;
use crate::{Error, Mistake, Result};

/// A machine that exists already.
#[derive(Clone, Debug)]
pub struct Home {
    pub name: String,
    /// Its units that are still available.
    pub units: Vec<usize>,
    /// Those units by slot, as far as that is known.
    pub build: Build,
    /// The slots that are known to have had a part, even if it is gone.
    pub filled: Vec<bool>,
    /// Whether it has lost none, and can still be built and run.
    pub intact: bool,
    pub pinned: bool,
}

/// The machines that a search starts from, the pinned ones first.
#[derive(Clone, Debug, Default)]
pub struct Homes {
    pub all: Vec<Home>,
    /// The machines as they are today, whatever is pinned.
    pub before: Vec<Home>,
    /// Whether they are a previous plan's, which stay even if they add nothing.
    pub binding: bool,
}

impl Homes {
    pub fn new(space: &Space, previous: Option<&Plan>) -> Result<Homes> {
        let units: FxHashMap<&str, usize> = space.lab.units.iter().map(|unit| &*unit.name).zip(0..).collect();
        let mut others: Vec<Home> = match previous {
            Some(plan) => plan.machines.iter().map(|machine| Home::planned(space, machine, &units)).collect(),
            None => space.lab.standing().into_iter().map(|units| Home::standing(space, units)).collect(),
        };
        let pin = |(name, units): &(String, Vec<usize>)| Home::pinned(space, name, units, &others);
        let (mut all, mistakes): (Vec<Home>, Vec<Mistake>) = space.wishes.pinned.iter().map(pin).partition_result();
        Error::check(mistakes)?;
        let taken = all.iter().flat_map(|home| home.build.iter().flatten().map(|&unit| (unit, &home.name)));
        let taken = taken.into_group_map();
        let shared = taken.iter().filter(|(_, names)| names.len() > 1).sorted().map(|(&unit, names)| {
            let cause =
                format!("the pinned machines {} both have {}", names.iter().join(" and "), space.lab.units[unit].name);
            Mistake::new(cause).at(format_args!("{SETTING}pinned")).quoting(names[1])
        });
        Error::check(shared.collect())?;
        let before = others.clone();
        others.retain(|home| all.iter().all(|pinned| pinned.name != home.name));
        for home in others.iter_mut().filter(|home| home.units.iter().any(|unit| taken.contains_key(unit))) {
            home.units.retain(|unit| !taken.contains_key(unit));
            home.build.iter_mut().for_each(|unit| *unit = unit.filter(|unit| !taken.contains_key(unit)));
            home.intact = false;
        }
        all.extend(others);
        Ok(Homes { all, before, binding: previous.is_some() })
    }

    /// Builds each home that can be built, with as few parts from the shelf as it takes.
    /// A home has the machine number that is its position.
    pub fn settle(&self, floor: &mut Floor, rng: &mut Pcg64Mcg) {
        // Every home first takes what it has, so that no other is mended with that.
        for (machine, home) in self.all.iter().enumerate() {
            floor.lay_out(machine, &home.remains(floor));
            floor.keep();
        }
        let mut broken = self.all.iter().positions(|home| !home.intact).collect_vec();
        // What cannot be mended is given up, and its parts may then mend another.
        for _ in 0..2 {
            broken.retain(|&machine| !self.all[machine].mend(floor, machine, rng));
        }
    }
}

impl Home {
    /// What is left in each of its slots. A built-in unit goes with its host.
    pub(super) fn remains(&self, floor: &Floor) -> Vec<usize> {
        let hosted = |&unit: &usize| floor.outward(unit).all(|unit| self.build.contains(&Some(unit)));
        let unit = |(slot, unit): (usize, &Option<usize>)| match *unit {
            None if self.intact => floor.emptiness(slot),
            unit => unit.filter(hosted).unwrap_or(NONE),
        };
        self.build.iter().enumerate().map(unit).collect()
    }

    fn planned(space: &Space, machine: &Machine, units: &FxHashMap<&str, usize>) -> Home {
        // A part's name gains or loses `#1` when its quantity changes.
        let named = |id: &String| {
            let spellings = [id, &format!("{id}#1"), id.strip_suffix("#1").unwrap_or(id)];
            spellings.into_iter().find_map(|id| units.get(id).copied())
        };
        let unit =
            |slot: &crate::inventory::Slot| named(machine.parts.get(&slot.name)?).filter(|it| slot.units.contains(it));
        let build: Build = space.lab.slots.iter().map(unit).collect();
        let intact = build.iter().flatten().count() == machine.parts.len() && space.class_of(&build).is_some();
        let units = machine.parts.values().filter_map(named).collect();
        let filled = space.lab.slots.iter().map(|slot| machine.parts.contains_key(&slot.name)).collect();
        Home { name: machine.name.clone(), units, build, filled, intact, pinned: false }
    }

    fn standing(space: &Space, units: Vec<usize>) -> Home {
        let parts = units.iter().map(|&unit| &space.inputs.inventory.parts[space.lab.units[unit].part]);
        let name = parts.sorted_by_key(|part| !part.built_into.is_empty()).map(|part| part.installed_in.clone()).next();
        let build = arrange(&space.lab, &units);
        let (filled, intact) = (build.iter().map(Option::is_some).collect(), space.class_of(&build).is_some());
        Home { name: name.unwrap_or_default(), units, build, filled, intact, pinned: false }
    }

    /// Without `units`, it is the one of `others` that has its name.
    fn pinned(space: &Space, name: &str, units: &[usize], others: &[Home]) -> Result<Home, Mistake> {
        let mistake = |cause: String| Mistake::new(cause).at(format_args!("{SETTING}pinned")).quoting(name);
        let build = match others.iter().find(|home| home.name == name) {
            _ if !units.is_empty() => arrange(&space.lab, units),
            Some(home) => home.build.clone(),
            None => {
                let help = suggest(name, others.iter().map(|home| &home.name));
                let cause = format!("{name} is pinned without parts, and no machine of that name stands in the lab");
                return Err(mistake(cause).help(if help.is_empty() { "list the ids of its parts" } else { &help }));
            }
        };
        let refused = |reason: String| mistake(format!("the pinned machine {name} cannot be used: {reason}"));
        if let Some(&unit) = units.iter().find(|&&unit| !build.contains(&Some(unit))) {
            return Err(refused(format!("it has no slot left for {}", space.lab.units[unit].name)));
        }
        space.class_of(&build).ok_or_else(|| refused(space.why_refused(&build)))?;
        Ok(Home {
            name: name.into(),
            units: build.iter().flatten().copied().collect(),
            filled: build.iter().map(Option::is_some).collect(),
            build,
            intact: true,
            pinned: true,
        })
    }

    /// Builds it with the fewest changes, or else leaves it dismantled.
    fn mend(&self, floor: &mut Floor, machine: usize, rng: &mut Pcg64Mcg) -> bool {
        floor.dismantle(machine);
        floor.keep();
        let sorts = &floor.space.sorts;
        let own = self.units.iter().filter(|&&unit| floor.owner(unit).is_none()).map(|&unit| floor.items[unit].sort);
        let own = own.collect_vec();
        let cost = |emptying: usize, slot: usize, sort: usize| match self.build[slot] {
            unit @ Some(_) if sorts.of(slot, unit) == sort && own.contains(&sort) => Some(0),
            None if sorts.all[sort].units.is_empty() => Some(if self.filled[slot] { emptying } else { 0 }),
            _ => Some(if own.contains(&sort) { 1 } else { 2 }),
        };
        // Of several parts, it keeps at least one: else it would be another machine.
        let most = (2 * floor.slots - 1).max(2);
        // A slot that has lost its part is refilled if it can be, and otherwise left empty.
        let mut tries = [3, 0].into_iter().cartesian_product(0..=most);
        let found = tries
            .find_map(|(emptying, budget)| floor.find(|slot, sort| cost(emptying, slot, sort), budget, |_| true, rng));
        let dislike = |floor: &Floor, slot: usize, unit: usize| {
            let elsewhere = self.build.contains(&Some(unit));
            let rank = if elsewhere { 3 } else { 2 - usize::from(self.units.contains(&unit)) };
            floor.owner(unit).is_none().then_some(if self.build[slot] == Some(unit) { 0 } else { rank })
        };
        let mended = found.is_some_and(|sorts| floor.realise(machine, &sorts, dislike));
        if mended {
            floor.keep()
        } else {
            floor.undo()
        }
        mended
    }
}

/// Gives units the slots of their kinds in turn. Optional slots are the ones left empty, and surplus units stay out.
fn arrange(lab: &Lab, units: &[usize]) -> Build {
    let mut build = Build::new();
    for slots in lab.slots.chunk_by(|a, b| a.kind == b.kind) {
        let mut own = units.iter().copied().filter(|unit| slots[0].units.contains(unit));
        let mut surplus = own.clone().count().saturating_sub(slots.iter().filter(|slot| !slot.optional).count());
        for slot in slots {
            let is_filled = !slot.optional || surplus > 0;
            surplus -= usize::from(slot.optional && is_filled);
            build.push(if is_filled { own.next() } else { None });
        }
    }
    build
}
