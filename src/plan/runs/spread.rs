//! Moves runs to where they end soonest and share a setup, without losing a tuple.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Bench, Job, rows};
use crate::logic::Judge;
use crate::model::{BLANK, Cell, Row};
use crate::plan::space::Space;
use crate::suite::{self, Problem};

/// Later rounds of spreading gain little.
const ROUNDS: usize = 3;

/// How many of the least busy machines, and of the setups of each, a run is tried on.
const TRIES: usize = 8;

/// The time of one machine's runs, if they are grouped by their costliest parameter, then by the next, and so on.
#[derive(Clone, Default)]
pub struct Load {
    pub minutes: f64,
    /// The part of them that goes to setups.
    pub setup_minutes: f64,
    /// The cells of the costly parameters in each group, costliest first.
    pub setups: Vec<Row>,
    /// Every start of those.
    starts: FxHashSet<Row>,
}

impl Load {
    /// The minutes of setup that `row` would add.
    pub fn setup_for(&self, space: &Space, row: &[Cell]) -> f64 {
        let setup = setup(space, row);
        let is_new = |(depth, _): &(usize, _)| !self.starts.contains(&setup[..=*depth]);
        space.wishes.costly.iter().enumerate().filter(is_new).map(|(_, (_, minutes))| minutes).sum()
    }

    pub fn add(&mut self, space: &Space, row: &[Cell]) {
        let (setup, minutes) = (setup(space, row), self.setup_for(space, row));
        self.minutes += minutes + space.inputs.options.run_minutes;
        self.setup_minutes += minutes;
        if minutes > 0.0 {
            self.starts.extend((0..setup.len()).map(|depth| setup[..=depth].to_vec()));
            self.setups.push(setup);
        }
    }
}

fn setup(space: &Space, row: &[Cell]) -> Row {
    space.wishes.costly.iter().map(|&(column, _)| row[column]).collect()
}

impl Bench<'_> {
    pub(super) fn loads<'j>(&self, jobs: impl IntoIterator<Item = &'j Job>) -> Vec<Load> {
        let mut loads = vec![Load::default(); self.rigs.len()];
        jobs.into_iter().for_each(|job| loads[job.rig].add(self.space, &job.row));
        loads
    }

    /// Relieves the busiest machines, for as long as that helps.
    pub(super) fn spread(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        let strain = |loads: &[Load]| {
            let minutes = || loads.iter().map(|load| load.minutes);
            (minutes().fold(0.0, f64::max), minutes().map(|minutes| minutes * minutes).sum::<f64>())
        };
        for _ in 0..ROUNDS {
            // Where two runs share a tuple, the later one is freed of it.
            let (loads, seeds) = (self.loads(&jobs), jobs.partition_point(|job| job.seed.is_some()));
            jobs[seeds..].sort_by(|a, b| loads[a.rig].minutes.total_cmp(&loads[b.rig].minutes));
            let next = self.placed_anew(jobs.clone());
            if strain(&self.loads(&next)) >= strain(&loads) {
                break;
            }
            jobs = next;
        }
        jobs
    }

    /// A run keeps the cells that coverage needs. Those with the least choice of machine are placed first.
    fn placed_anew(&self, mut jobs: Vec<Job>) -> Vec<Job> {
        // Without conditions every needless cell is blanked: the judge refills them validly.
        let (problem, mut needs) = (Problem { conditions: Vec::new(), ..self.problem(&jobs) }, rows(&jobs));
        suite::blank_needless(&problem, &mut needs);
        let suitable = |need: &Row| {
            let suits = |cells: &Row| cells.iter().zip(need).all(|(&cell, &wanted)| wanted == BLANK || cell == wanted);
            self.cells.iter().positions(suits).collect_vec()
        };
        let choices = needs.iter().map(suitable).collect_vec();
        let blanks = |at: usize| setup(self.space, &needs[at]).iter().filter(|&&cell| cell == BLANK).count();
        let loose = jobs.iter().positions(|job| !job.is_kept).sorted_by_key(|&at| (choices[at].len(), blanks(at)));
        let (logic, mut loads) = (self.space.logic(), self.loads(jobs.iter().filter(|job| job.is_kept)));
        let mut judge = logic.judge();
        for at in loose {
            let job = &mut jobs[at];
            let idlest = choices[at].iter().copied().sorted_by(|&a, &b| loads[a].minutes.total_cmp(&loads[b].minutes));
            let placed =
                idlest.filter_map(|rig| Some((rig, self.on(rig, &loads[rig], &needs[at], &job.row, &mut judge)?)));
            // A new setup counts twice: it delays this machine, and it is work that the lab could do without.
            let end = |(rig, row): &(usize, Row)| loads[*rig].minutes + 2.0 * loads[*rig].setup_for(self.space, row);
            let options = [(job.rig, job.row.clone())].into_iter().chain(placed.take(TRIES));
            if let Some(best) = options.min_by(|a, b| end(a).total_cmp(&end(b))) {
                (job.rig, job.row) = best;
            }
            loads[job.rig].add(self.space, &job.row);
        }
        jobs
    }

    /// A valid row on `rig` that has the software cells of `need`, is near `preferred`, and shares a setup if it can.
    pub(super) fn on(
        &self,
        rig: usize,
        load: &Load,
        need: &[Cell],
        preferred: &[Cell],
        judge: &mut Judge,
    ) -> Option<Row> {
        let mut fixed = need.to_vec();
        fixed[..self.cells[rig].len()].copy_from_slice(&self.cells[rig]);
        let with = |setup: &Row| {
            let mut row = fixed.clone();
            for (&(column, _), &cell) in self.space.wishes.costly.iter().zip(setup) {
                row[column] = if row[column] == BLANK { cell } else { row[column] };
            }
            row
        };
        let cost = |row: &Row| load.setup_for(self.space, row);
        let sharing = load.setups.iter().map(with).sorted_by(|a, b| cost(a).total_cmp(&cost(b))).take(TRIES);
        sharing.chain([fixed.clone()]).find_map(|row| judge.complete(&row, preferred))
    }
}
