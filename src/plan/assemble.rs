//! Turns machines and ordered runs into the plan's fields.

use std::collections::HashSet;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::allocate::{Homes, Rig};
use super::bound::Ceilings;
use super::runs::Placed;
use super::space::Space;
use super::{Coverage, Machine, Parameters, Plan, Run, Values};
use crate::model::Cell;

/// Everything that is decided, by position.
pub struct Draft<'a> {
    pub space: &'a Space<'a>,
    pub homes: &'a Homes,
    pub previous: Option<&'a Plan>,
    pub rigs: &'a [Rig],
    pub placed: &'a [Placed],
}

impl Draft<'_> {
    /// All of the plan but its inputs.
    pub fn plan(&self, ceilings: Ceilings) -> Plan {
        let (space, group) = (self.space, &self.space.wishes.groups[0]);
        let (rigs, machines): (Vec<&Rig>, Vec<Machine>) = self.machines().into_iter().unzip();
        let builds = rigs.iter().map(|rig| rig.build.clone()).collect_vec();
        let used: HashSet<usize> = builds.iter().flatten().flatten().copied().collect();
        let spare = space.lab.units.iter().enumerate().filter(|(at, _)| !used.contains(at));
        let (hardware, software) = group.parameters.split_at(space.worth.hardware.len());
        let hardware = hardware.iter().sorted_by_key(|&&column| space.hardware[column].attribute);
        let name = |&column: &usize| space.name(column).to_owned();
        Plan {
            format: Plan::FORMAT,
            strength: group.strength,
            parameters: Parameters {
                hardware: hardware.map(name).collect(),
                software: software.iter().map(name).collect(),
            },
            coverage: Coverage {
                covered: machines.iter().map(|machine| machine.adds).sum(),
                possible: ceilings.possible,
                bound: Some(ceilings.bound),
            },
            hours: machines.iter().map(|machine| machine.minutes).fold(0.0, f64::max) / 60.0,
            run_minutes: space.inputs.options.run_minutes,
            setup_minutes: space.wishes.costly.iter().map(|(column, minutes)| (name(column), *minutes)).collect(),
            uncovered: self.uncovered(&builds),
            lacking: self.lacking(),
            warnings: self.warnings(),
            unmet: self.unmet(&builds),
            spare: spare.map(|(_, unit)| unit.name.clone()).collect(),
            changes: self.changes(&builds, &machines),
            machines,
            inputs: Default::default(),
        }
    }

    fn machines(&self) -> Vec<(&Rig, Machine)> {
        let mut listed = self.placed.chunk_by(|a, b| a.rig == b.rig).map(|runs| (runs[0].rig, runs)).collect_vec();
        let busy: HashSet<usize> = listed.iter().map(|(rig, _)| *rig).collect();
        listed.extend(
            self.rigs.iter().positions(|rig| rig.stays).filter(|it| !busy.contains(it)).map(|it| (it, &[][..])),
        );
        // A name that was in use still means that machine to people and to `[machines.<name>]`.
        let taken: HashSet<String> = self.homes.all.iter().map(|home| home.name.to_lowercase()).collect();
        let width = if self.previous.is_some() { 2 } else { listed.len().to_string().len().max(2) };
        let mut fresh = (1..).map(|number| format!("rig-{number:0width$}")).filter(|name| !taken.contains(name));
        let machine = |(rig, runs): (usize, &[Placed])| {
            let rig = &self.rigs[rig];
            let name = rig.home.map(|home| self.homes.all[home].name.clone()).or_else(|| fresh.next());
            (rig, self.machine(name.unwrap_or_default(), rig, runs))
        };
        listed.into_iter().map(machine).collect()
    }

    fn machine(&self, name: String, rig: &Rig, placed: &[Placed]) -> Machine {
        let (space, parts) = (self.space, self.space.parts(&rig.build));
        let (cells, attributes) = (space.cells_of(&rig.build), space.lab.attributes.len());
        let (mut runs, mut minutes) = (Vec::new(), 0.0);
        for (at, run) in placed.iter().enumerate() {
            let changes = |&&(column, _): &&(usize, f64)| at == 0 || placed[at - 1].row[column] != run.row[column];
            let setup = space.wishes.costly.iter().filter(changes).collect_vec();
            minutes += space.inputs.options.run_minutes + setup.iter().map(|(_, minutes)| minutes).sum::<f64>();
            let software = self.values(&run.row, cells.len()..run.row.len());
            let setup = setup.iter().map(|(column, _)| space.name(*column).to_owned()).collect();
            runs.push(Run { id: run_id(&parts, &software), software, setup, adds: run.adds });
        }
        let (hardware, bands) = (self.values(&cells, 0..attributes), self.values(&cells, attributes..cells.len()));
        Machine { name, parts, hardware, bands, adds: runs.iter().map(|run| run.adds).sum(), minutes, runs }
    }

    fn values(&self, row: &[Cell], columns: std::ops::Range<usize>) -> Values {
        let known = columns.filter(|&column| self.space.is_counted(column, row[column]));
        known
            .map(|column| (self.space.name(column).to_owned(), self.space.value(column, row[column]).clone()))
            .collect()
    }
}

/// It does not depend on the order of slots or parameters, and no spreadsheet takes it for a number.
fn run_id(parts: &indexmap::IndexMap<String, String>, software: &Values) -> String {
    let parts = parts.iter().sorted().map(|(slot, id)| (slot, id.clone()));
    let mut hash = Sha256::new();
    for (name, value) in parts.chain(software.iter().sorted().map(|(name, value)| (name, value.to_string()))) {
        [name.as_bytes(), &[0], value.as_bytes(), &[0]].iter().for_each(|bytes| hash.update(bytes));
    }
    format!("run-{:02x}", hash.finalize()[..6].iter().format(""))
}
