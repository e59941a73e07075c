//! Generates the runs of all machines as one covering problem, in which the choice of machine sets the
//! hardware columns. A software tuple is then tested once, and not once on each machine.

mod budget;
mod ledger;
mod order;
mod seeds;
mod spread;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use budget::allowed_minutes;
pub use order::{Placed, order};

use super::allocate::{Allocation, Rig};
use super::space::Space;
use super::stage::Stage;
use super::{Method, Plan};
use crate::Result;
use crate::model::{BLANK, Cell, Condition, Row};
use crate::suite::{Effort, Generator, Problem, Search};

/// A run in the making.
#[derive(Clone, Debug)]
pub struct Job {
    /// Its machine.
    pub rig: usize,
    pub row: Row,
    /// The cells that it must keep. Jobs that have some come before all others.
    pub seed: Option<Row>,
    /// Whether it is a run of the previous plan, which stays on its machine.
    pub is_kept: bool,
}

/// The machines, and what may run on them.
struct Bench<'a> {
    space: &'a Space<'a>,
    rigs: &'a [Rig],
    /// The hardware cells of each.
    cells: Vec<Row>,
}

/// Machines, with the jobs that cover what they can within the budgets. A machine may end up with none.
pub fn generate(
    space: &Space,
    Allocation { mut rigs, reserves }: Allocation,
    previous: Option<&Plan>,
    generator: &dyn Generator,
    search: &Search,
) -> Result<(Vec<Rig>, Vec<Job>)> {
    let (bench, options) = (Bench::new(space, &rigs), &space.inputs.options);
    let seeds = bench.seeds(previous);
    let has_budget = options.max_runs.is_some() || options.max_hours.is_some();
    let stage = Stage::new(search, if has_budget { 0.4 } else { 1.0 });
    let mut jobs = match options.method {
        Method::Joint => bench.spread(bench.cover(seeds, generator, &stage.search())?),
        Method::Ranked => bench.cover_each(&seeds, generator, search)?,
    };
    if !bench.is_within_budget(&jobs) {
        rigs.extend(reserves);
        jobs = Bench::new(space, &rigs).fit(jobs, search);
    }
    Bench::new(space, &rigs).employ_idle(&mut jobs);
    Ok((rigs, jobs))
}

impl<'a> Bench<'a> {
    fn new(space: &'a Space<'a>, rigs: &'a [Rig]) -> Bench<'a> {
        Bench { space, rigs, cells: rigs.iter().map(|rig| space.cells_of(&rig.build)).collect() }
    }

    /// The problem of these machines, with the seeds of `jobs`.
    fn problem(&self, jobs: &[Job]) -> Problem {
        let (mut problem, columns) = (self.space.problem(), (0..self.space.hardware.len()).collect_vec());
        if !columns.is_empty() {
            problem.conditions.push(Condition::Table(columns, self.cells.iter().unique().cloned().collect()));
        }
        Problem { seeds: jobs.iter().map_while(|job| job.seed.clone()).collect(), ..problem }
    }

    fn cover(&self, seeds: Vec<Job>, generator: &dyn Generator, search: &Search) -> Result<Vec<Job>> {
        let rows = generator.generate(&self.problem(&seeds), search)?.rows;
        let mut seeds = seeds.into_iter();
        let job = |row| match seeds.next() {
            Some(seed) => Job { row, ..seed },
            None => Job { rig: 0, row, seed: None, is_kept: false },
        };
        let mut jobs = rows.into_iter().map(job).collect_vec();
        self.assign(&mut jobs);
        Ok(jobs)
    }

    /// A suite for each machine alone, straight from IPOG, as the published method has it.
    fn cover_each(&self, seeds: &[Job], generator: &dyn Generator, search: &Search) -> Result<Vec<Job>> {
        let suite = |rig: usize| {
            let own = seeds.iter().filter(|seed| seed.rig == rig).cloned().collect();
            let quick = Search { effort: Effort::Quick, watcher: &(), ..*search };
            let jobs = Bench::new(self.space, &self.rigs[rig..=rig]).cover(own, generator, &quick)?;
            search.watcher.progress("Generating runs", rig as u64, self.rigs.len() as u64);
            Ok(jobs.into_iter().map(|job| Job { rig, ..job }).collect_vec())
        };
        let suites: Vec<Vec<Job>> = (0..self.rigs.len()).into_par_iter().map(suite).collect::<Result<_>>()?;
        Ok(suites.into_iter().flatten().sorted_by_key(|job| job.seed.is_none()).collect())
    }

    /// Gives each job the first machine that has its hardware.
    fn assign(&self, jobs: &mut [Job]) {
        let first: FxHashMap<&[Cell], usize> =
            self.cells.iter().enumerate().rev().map(|(at, it)| (&it[..], at)).collect();
        for job in jobs.iter_mut().filter(|job| !job.is_kept) {
            job.rig = first[&job.row[..self.space.hardware.len()]];
        }
    }

    /// A row that has only the hardware of `rig`.
    fn bare_row(&self, rig: usize) -> Row {
        self.cells[rig].iter().copied().pad_using(self.space.model.parameters.len(), |_| BLANK).collect()
    }

    /// Gives a run to each machine that stays in the plan and has none, as far as the budget goes.
    fn employ_idle(&self, jobs: &mut Vec<Job>) {
        let busy = jobs.iter().map(|job| job.rig).counts();
        let idle = (0..self.rigs.len()).filter(|rig| self.rigs[*rig].stays && !busy.contains_key(rig)).collect_vec();
        if idle.is_empty() {
            return;
        }
        let (logic, room) = (self.space.logic(), self.most_runs().saturating_sub(jobs.len()));
        let (mut judge, firsts) = (logic.judge(), vec![0; self.space.model.parameters.len()]);
        for rig in idle.into_iter().take(room) {
            let row = judge.complete(&self.bare_row(rig), &firsts);
            jobs.extend(row.map(|row| Job { rig, row, seed: None, is_kept: false }));
        }
    }
}

fn rows(jobs: &[Job]) -> Vec<Row> {
    jobs.iter().map(|job| job.row.clone()).collect()
}
