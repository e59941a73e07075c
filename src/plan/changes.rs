//! The moves that lead from the machines of today to those of the plan.

use std::collections::HashSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::allocate::Home;
use super::assemble::Draft;
use super::space::Build;
use super::{Changes, Machine, Move};

impl Draft<'_> {
    /// None if no machine exists yet.
    pub(super) fn changes(&self, builds: &[Build], machines: &[Machine]) -> Option<Changes> {
        let before = Some(&self.homes.before).filter(|before| self.homes.binding || !before.is_empty())?;
        let homes: FxHashMap<&str, &Home> = before.iter().map(|home| (&*home.name, home)).collect();
        let places: FxHashMap<usize, &str> =
            before.iter().flat_map(|it| it.units.iter().map(|&unit| (unit, &*it.name))).collect();
        let used: HashSet<usize> = builds.iter().flatten().flatten().copied().collect();
        let mut moves = Vec::new();
        for (build, machine) in builds.iter().zip(machines) {
            let home = homes.get(&*machine.name).copied();
            for (slot, &unit) in build.iter().enumerate() {
                let had = home.and_then(|home| home.build[slot]);
                // Standing machines do not say which of its slots a part is in.
                let is_at_home = |unit: usize| !self.homes.binding && places.get(&unit) == Some(&&*machine.name);
                let leaving = had.filter(|had| self.homes.binding && !used.contains(had));
                let Some(part) = unit.or(leaving).filter(|&part| unit != had && !is_at_home(part)) else { continue };
                moves.push(Move {
                    part: self.space.lab.units[part].name.clone(),
                    slot: self.space.lab.slots[slot].name.clone(),
                    from: places.get(&part).map(ToString::to_string),
                    to: unit.map(|_| machine.name.clone()),
                    replaces: unit.and_then(|_| self.occupant(&machine.name, slot, had)),
                });
            }
        }
        let intact = before.iter().filter(|home| home.intact).map(|home| home.build.clone()).collect_vec();
        let names: HashSet<&str> = machines.iter().map(|machine| &*machine.name).collect();
        let ids: HashSet<&str> = self.previous.iter().flat_map(|plan| plan.runs()).map(|(_, run)| &*run.id).collect();
        Some(Changes {
            moves,
            gain: self.space.covered(builds).saturating_sub(self.space.covered(&intact)),
            retired: before.iter().map(|home| home.name.clone()).filter(|name| !names.contains(&**name)).collect(),
            kept_runs: machines.iter().flat_map(|machine| &machine.runs).filter(|run| ids.contains(&*run.id)).count(),
        })
    }

    /// The id of the part that is in a slot today, even if it has failed since.
    fn occupant(&self, machine: &str, slot: usize, available: Option<usize>) -> Option<String> {
        let lab = &self.space.lab;
        let planned = || self.previous?.machines.iter().find(|it| it.name == machine)?.parts.get(&lab.slots[slot].name);
        available.map(|unit| &lab.units[unit].name).or_else(planned).cloned()
    }
}
