//! Decides which part goes into which machine.

mod anneal;
mod chain;
mod construct;
mod floor;
mod homes;
mod ranked;
mod rating;
mod score;
mod trial;
mod workshop;

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

pub use homes::{Home, Homes};
pub use rating::{Added, Alone, Candidate, Rating};
pub use workshop::{Refit, Workshop};

use super::Method;
use super::bound::most_machines;
use super::space::{Build, Space};
use crate::Result;
use crate::suite::{Generator, Search};
use construct::Builder;
use floor::{Floor, NONE};
use trial::{Terms, Trial};

/// A machine to build.
#[derive(Clone, Debug)]
pub struct Rig {
    pub build: Build,
    /// Which of the [`Homes`] it is.
    pub home: Option<usize>,
    /// Whether it stays in the plan even if it adds nothing.
    pub stays: bool,
}

/// The machines of a plan.
pub struct Allocation {
    pub rigs: Vec<Rig>,
    /// Further machines that spare parts make. They add no tuples, but can share the runs when time is short.
    pub reserves: Vec<Rig>,
}

/// Allocates parts within the limits of the space's options.
pub struct Allocator<'a> {
    pub space: &'a Space<'a>,
    pub homes: &'a Homes,
    pub rating: &'a dyn Rating,
    pub generator: &'a dyn Generator,
    /// No allocation covers more.
    pub bound: u64,
}

impl Allocator<'_> {
    pub fn allocate(&self, search: &Search) -> Result<Allocation> {
        let (space, rng) = (self.space, &mut Pcg64Mcg::seed_from_u64(search.seed));
        let terms = terms(space, self.homes, rng);
        let mut trial = Trial::new(space, &terms);
        trial.load(&terms.origin);
        Builder::new(&mut trial, self.rating).meet_requirements(rng);
        if space.inputs.options.method == Method::Ranked {
            let candidates = ranked::candidates(&trial.floor, self.generator, search)?;
            Builder::new(&mut trial, self.rating).add_ranked(&candidates);
            return Ok(Allocation { rigs: self.rigs(&trial, trial.built()), reserves: Vec::new() });
        }
        Builder::new(&mut trial, self.rating).add_sampled(rng);
        if self.rating.allows_improving() && (terms.most_moves > 0 || terms.has_open_place()) {
            anneal::improve(&mut trial, if space.has_priorities() { f64::MAX } else { self.bound as f64 }, search);
            drop_idle(&mut trial);
        }
        let count = trial.built().len();
        if space.inputs.options.max_hours.is_some() && self.rating.allows_improving() {
            Builder::new(&mut trial, &Alone).add_sampled(rng);
        }
        let (rigs, reserves) = trial.built().split_at(count);
        let mut reserves = self.rigs(&trial, reserves);
        // If every slot is optional, nothing says that the lab has further machines without parts.
        reserves.retain(|rig| rig.build.iter().any(Option::is_some));
        Ok(Allocation { rigs: self.rigs(&trial, rigs), reserves })
    }

    fn rigs(&self, trial: &Trial, machines: &[usize]) -> Vec<Rig> {
        let rig = |&machine: &usize| {
            let (build, stays) = (trial.floor.build(machine), trial.terms.keeps(&trial.floor, machine));
            let is_home = |home: &Home| stays || home.units.iter().any(|&unit| build.contains(&Some(unit)));
            Rig { home: self.homes.all.get(machine).is_some_and(is_home).then_some(machine), build, stays }
        };
        // Two machines without parts would be one, and their runs would share ids.
        machines.iter().sorted().map(rig).unique_by(|rig| rig.build.clone()).collect()
    }
}

/// Improves on the machines `start`, as the default method would and within its limits, but with no regard to moves.
pub fn improve(space: &Space, start: &[Build], search: &Search) -> Vec<Build> {
    let rng = &mut Pcg64Mcg::seed_from_u64(search.seed);
    let mut homes = Homes::new(space, None).unwrap_or_default();
    homes.all.retain(|home| home.pinned);
    let terms = terms(space, &homes, rng);
    let mut trial = Trial::new(space, &terms);
    trial.load(&terms.origin);
    let mut builder = Builder::new(&mut trial, &Added);
    start.iter().for_each(|build| builder.add(build));
    builder.meet_requirements(rng);
    builder.add_sampled(rng);
    anneal::improve(&mut trial, f64::MAX, search);
    drop_idle(&mut trial);
    trial.built().iter().map(|&machine| trial.floor.build(machine)).collect()
}

/// Settles the homes, and gives up the least valuable ones if there are more than the limit allows.
fn terms<'a>(space: &'a Space<'a>, homes: &Homes, rng: &mut Pcg64Mcg) -> Terms<'a> {
    let most = most_machines(space).min(score::MOST_MACHINES);
    let mut floor = Floor::new(space, homes.all.len() + most);
    homes.settle(&mut floor, rng);
    let mut terms = Terms::new(&floor, homes, most);
    if floor.at.chunks(floor.slots).filter(|units| units[0] != NONE).count() > most {
        let mut trial = Trial::new(space, &terms);
        trial.load(&terms.origin);
        while trial.built().len() > most {
            let loose = trial.built().iter().copied().filter(|&machine| !terms.frozen[machine]).collect_vec();
            let tried = loose.into_iter().map(|machine| ((trial.without(machine), trial.undo()).0, machine));
            let Some((_, least)) = tried.max_by(|a, b| a.0.rank(&b.0)) else { break };
            trial.without(least);
            trial.keep();
            floor.dismantle(least);
        }
        terms.give_up_missing(&floor);
    }
    terms
}

/// Dismantles the machines that add nothing.
fn drop_idle(trial: &mut Trial) {
    for machine in trial.built().to_vec() {
        if !trial.terms.keeps(&trial.floor, machine) && trial.built().len() > 1 {
            trial.floor.dismantle(machine);
            trial.keep_if(|old, new| new.met >= old.met && new.worth >= old.worth);
        }
    }
}
