//! The runs that are settled before generating: those of the previous plan, and the required combinations.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ledger::Ledger;
use super::{Bench, Job};
use crate::model::{BLANK, Cell, Row};
use crate::plan::Plan;
use crate::plan::space::holds;
use crate::suite::Tuple;

impl Bench<'_> {
    /// Those that hold a required combination come first, so that a budget keeps them.
    pub(super) fn seeds(&self, previous: Option<&Plan>) -> Vec<Job> {
        let mut seeds = previous.map(|plan| self.still_useful(plan)).unwrap_or_default();
        if self.required().next().is_some() {
            self.add_required(&mut seeds);
            seeds.sort_by_cached_key(|seed| !self.required().any(|tuple| holds(&seed.row, tuple)));
        }
        seeds
    }

    fn required(&self) -> impl Iterator<Item = &Tuple> {
        self.space.wishes.required.iter().filter_map(|requirement| requirement.tuple.as_deref().ok())
    }

    /// The valid runs of the machines that are as they were, if they add something to those before them.
    fn still_useful(&self, previous: &Plan) -> Vec<Job> {
        let space = self.space;
        let key = |parts: &IndexMap<String, String>| parts.clone().into_iter().sorted().collect_vec();
        let rigs: FxHashMap<_, usize> = self.rigs.iter().map(|rig| key(&space.parts(&rig.build))).zip(0..).collect();
        let (mut ledger, mut jobs) = (Ledger::new(space), Vec::new());
        for machine in &previous.machines {
            let Some(&rig) = rigs.get(&key(&machine.parts)) else { continue };
            let rows = machine.runs.iter().filter_map(|run| space.row(&self.rigs[rig].build, run));
            for row in rows.filter(|row| space.conditions.iter().all(|condition| condition.holds(row))) {
                let is_new = |tuple: &Tuple| holds(&row, tuple) && !jobs.iter().any(|job: &Job| holds(&job.row, tuple));
                if ledger.take(&row).worth > 0 || machine.runs.len() == 1 || self.required().any(is_new) {
                    jobs.push(Job { rig, seed: Some(row.clone()), row, is_kept: true });
                }
            }
        }
        jobs
    }

    /// Required combinations share a run where they can.
    fn add_required(&self, seeds: &mut Vec<Job>) {
        let logic = self.problem(&[]).logic();
        let (mut judge, firsts) = (logic.judge(), vec![0; self.space.model.parameters.len()]);
        for tuple in self.required() {
            let mut merged = |row: &[Cell]| -> Option<(Row, Row)> {
                let mut row = row.to_vec();
                for &(column, cell) in tuple {
                    [BLANK, cell].contains(&std::mem::replace(&mut row[column], cell)).then_some(())?;
                }
                Some((judge.complete(&row, &firsts)?, row))
            };
            let shared = seeds.iter().enumerate().find_map(|(at, job)| Some((at, merged(job.seed.as_ref()?)?)));
            match shared.or_else(|| Some((seeds.len(), merged(&self.space.partial_row(&[]))?))) {
                Some((at, (row, seed))) if at < seeds.len() => (seeds[at].row, seeds[at].seed) = (row, Some(seed)),
                Some((_, (row, seed))) => seeds.push(Job { rig: 0, row, seed: Some(seed), is_kept: false }),
                None => {}
            }
        }
        self.assign(seeds);
    }
}
