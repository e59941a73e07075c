//! Lists machines, setup groups and runs, each time the one that adds most to those before it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::Job;
use super::ledger::Ledger;
use crate::model::{Cell, Row, Value};
use crate::plan::allocate::Rig;
use crate::plan::space::{Space, holds};
use crate::plan::{Method, Values};

/// The steps that may go to looking again at what a run adds. Usual plans take far fewer, and are in exact order.
const MOST_STEPS: usize = 200_000_000;

/// A run in its final place.
#[derive(Clone, Debug)]
pub struct Placed {
    pub rig: usize,
    pub row: Row,
    /// The tuples that it adds to those before it.
    pub adds: u64,
}

/// Orders `jobs` machine by machine, and leaves out those that turn out to add nothing.
/// On a machine, those that hold one of the combinations in `first` go first, with their setup groups.
pub fn order(space: &Space, rigs: &[Rig], jobs: &[Job], first: &[Values]) -> Vec<Placed> {
    let locate = |(name, value): (&String, &Value)| space.locate(name, &value.to_string()).ok();
    let first: Vec<Vec<(usize, Cell)>> =
        first.iter().filter_map(|values| values.iter().map(locate).collect()).collect();
    let urgency = |job: &Job| first.iter().position(|tuple| holds(&job.row, tuple)).map_or(0, |at| first.len() - at);
    let ledger = Ledger::new(space);
    let looks = (MOST_STEPS / (ledger.breadth() * jobs.len()).max(1)).max(2);
    let mut lister =
        Lister { space, rigs, jobs, urgency: jobs.iter().map(urgency).collect(), ledger, looks, placed: vec![] };
    lister.list((0..jobs.len()).unique_by(|&at| (jobs[at].rig, &jobs[at].row)).collect(), 0);
    lister.placed
}

struct Lister<'a> {
    space: &'a Space<'a>,
    rigs: &'a [Rig],
    jobs: &'a [Job],
    urgency: Vec<usize>,
    ledger: Ledger<'a>,
    /// How many sets are looked at again for one place.
    looks: usize,
    placed: Vec<Placed>,
}

/// What decides between sets of jobs, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    urgency: usize,
    /// Whether it needs no change of the parameter that sets it apart.
    continues: bool,
    /// What it added when last looked at. It can only have fallen since.
    worth: u64,
    set: Reverse<usize>,
}

impl Lister<'_> {
    /// Splits `jobs` by machine at depth 0, then by each costly parameter, and last into single runs.
    fn list(&mut self, mut jobs: Vec<usize>, depth: usize) {
        let (all, costly) = (self.jobs, &self.space.wishes.costly);
        if depth > costly.len() + 1 {
            return self.place(&all[jobs[0]]);
        }
        let column = depth.checked_sub(1).and_then(|at| costly.get(at)).map(|&(column, _)| column);
        let key = |&at: &usize| column.map_or(if depth == 0 { all[at].rig } else { at }, |it| all[at].row[it].into());
        jobs.sort_by_key(key);
        let sets = jobs.chunk_by(|a, b| key(a) == key(b)).collect_vec();
        let claim = |(at, set): (usize, &&[usize])| {
            let (job, last) = (&all[set[0]], self.placed.last());
            let continues =
                column.zip(last).is_some_and(|(it, last)| last.rig == job.rig && last.row[it] == job.row[it]);
            let urgency = set.iter().map(|&job| self.urgency[job]).max().filter(|_| depth > 0).unwrap_or(0);
            Claim { urgency, continues, worth: if sets.len() > 1 { self.worth(set) } else { 0 }, set: Reverse(at) }
        };
        let mut claims: BinaryHeap<Claim> = sets.iter().enumerate().map(claim).collect();
        let mut next = claims.pop();
        while let Some(Claim { set: Reverse(at), .. }) = next {
            self.list(sets[at].to_vec(), depth + 1);
            next = self.best(&mut claims, &sets, if depth == 0 { self.looks.max(64) } else { self.looks });
        }
    }

    /// Takes the best claim, and looks again only at those that could be it.
    fn best(&mut self, claims: &mut BinaryHeap<Claim>, sets: &[&[usize]], looks: usize) -> Option<Claim> {
        let mut fresh = BinaryHeap::new();
        while fresh.len() < looks && claims.peek() > fresh.peek() {
            let claim = claims.pop()?;
            fresh.push(Claim { worth: self.worth(sets[claim.set.0]), ..claim });
        }
        let best = fresh.pop();
        claims.append(&mut fresh);
        best
    }

    fn worth(&mut self, set: &[usize]) -> u64 {
        self.ledger.gain(&set.iter().map(|&at| &self.jobs[at].row[..]).collect_vec()).worth
    }

    fn place(&mut self, job: &Job) {
        let (gain, is_first) = (self.ledger.take(&job.row), self.placed.last().is_none_or(|last| last.rig != job.rig));
        let is_wanted = job.seed.is_some() || (is_first && self.rigs[job.rig].stays);
        if gain.worth > 0 || is_wanted || self.space.inputs.options.method == Method::Ranked {
            self.placed.push(Placed { rig: job.rig, row: job.row.clone(), adds: gain.tuples });
        }
    }
}
