//! Plans the lab again with other parts: briefly from the machines at hand, or afresh as `plan` would.

use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::plan::allocate::{self, Added, Allocator, Alone, Homes, Rating};
use crate::plan::gaps::survey::Survey;
use crate::plan::space::{Build, Space};
use crate::plan::{Inputs, Method, Planner};
use crate::suite::{Effort, Ipog, Search, Watcher};

/// Up to so many units, a full search is as cheap as a brief one on a usual lab.
const SMALL_LAB: usize = 40;

/// The brief trials of one stage on a usual lab, and the units of such a lab.
const USUAL_TRIALS: usize = 64;
const USUAL_LAB: usize = 250;

/// A unit, in a way that holds when parts are appended: its row, and its number in the row.
type Tag = (usize, usize);

/// Machines, and the tuples that they could run.
#[derive(Clone)]
pub struct Outcome {
    pub covered: u64,
    machines: Vec<Vec<Option<Tag>>>,
}

impl Outcome {
    fn new(space: &Space, builds: &[Build]) -> Outcome {
        let tags = tags(space);
        let machines = builds.iter().map(|build| build.iter().map(|&unit| Some(tags[unit?])).collect()).collect();
        Outcome { covered: space.covered(builds), machines }
    }

    /// Those of its machines that can be built in `space`.
    pub fn builds(&self, space: &Space) -> Vec<Build> {
        let units: FxHashMap<Tag, usize> = tags(space).into_iter().zip(0..).collect();
        let unit = |tag: &Option<Tag>| tag.map_or(Some(None), |tag| units.get(&tag).copied().map(Some));
        let builds = self.machines.iter().filter_map(|machine| machine.iter().map(unit).collect::<Option<Build>>());
        builds.filter(|build| space.class_of(build).is_some()).collect()
    }
}

fn tags(space: &Space) -> Vec<Tag> {
    let rows = space.lab.units.chunk_by(|a, b| a.part == b.part);
    rows.flat_map(|units| (0..units.len()).map(|number| (units[0].part, number))).collect()
}

pub struct Trials<'a> {
    pub inputs: &'a Inputs,
    /// How many brief trials one stage may make.
    pub allowance: usize,
    /// How many times to plan afresh for each promise.
    pub repeats: u64,
    is_small: bool,
    watcher: &'a dyn Watcher,
}

impl<'a> Trials<'a> {
    pub fn new(survey: &Survey<'a>, watcher: &'a dyn Watcher) -> Trials<'a> {
        let (inputs, units) = (survey.space.inputs, survey.space.lab.units.len());
        let is_small = units <= SMALL_LAB;
        // The search of a small lab grows with the square of its units, and that of a large one with their number.
        let allowance = match is_small {
            true => (USUAL_TRIALS * SMALL_LAB * SMALL_LAB / (units * units).max(1)).min(8 * USUAL_TRIALS),
            false => (USUAL_TRIALS * USUAL_LAB / units).clamp(USUAL_TRIALS / 4, USUAL_TRIALS),
        };
        let is_cheap = inputs.effort == Effort::Quick || (is_small && !has_run_budget(inputs));
        Trials { inputs, allowance, repeats: if is_cheap { 8 } else { 2 }, is_small, watcher }
    }

    /// The plan's machines, improved until a brief trial finds no more, or that would be put down to a purchase.
    pub fn start(&self, survey: &Survey) -> Outcome {
        let inputs = self.inputs;
        let is_rough = inputs.effort == Effort::Quick || inputs.options.method == Method::Ranked;
        let is_held_back = survey.plan.changes.is_some() || inputs.options.max_moves.is_some();
        let effort = if self.is_small || is_rough || is_held_back { Effort::Normal } else { Effort::Quick };
        let builds = allocate::improve(survey.space, &survey.builds, &Search { effort, ..Search::default() });
        Outcome::new(survey.space, &builds)
    }

    /// Improves briefly on the machines of `from`, with the parts of `inputs`.
    pub fn brief(&self, inputs: &Inputs, from: &Outcome) -> Result<Outcome> {
        let (space, effort) = (&Space::new(inputs)?, if self.is_small { Effort::Normal } else { Effort::Quick });
        let builds = allocate::improve(space, &from.builds(space), &Search { effort, ..Search::default() });
        Ok(Outcome::new(space, &builds))
    }

    /// What `plan` covers with `inputs`. Runs are generated only if a budget may cut them short.
    pub fn afresh(&self, inputs: &Inputs, repeat: u64) -> Result<u64> {
        let effort = if inputs.effort == Effort::Quick { Effort::Quick } else { Effort::Normal };
        let search = Search { effort, seed: inputs.seed.wrapping_add(repeat), ..Search::default() };
        if has_run_budget(inputs) {
            let planner = Planner { options: inputs.options.clone(), search, ..Planner::default() };
            return Ok(planner.plan(&inputs.inventory, &inputs.model)?.coverage.covered);
        }
        let space = &Space::new(inputs)?;
        let rating: &dyn Rating = if inputs.options.method == Method::Ranked { &Alone } else { &Added };
        let allocator =
            Allocator { space, homes: &Homes::new(space, None)?, rating, generator: &Ipog, bound: u64::MAX };
        Ok(space.covered(&allocator.allocate(&search)?.rigs.into_iter().map(|rig| rig.build).collect_vec()))
    }

    /// Does `job` for each of `items` on all cores, and reports progress.
    pub fn each<T: Sync, R: Send>(&self, stage: &str, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let done = AtomicU64::new(0);
        let tell = |_: &R| self.watcher.progress(stage, done.fetch_add(1, Ordering::Relaxed) + 1, items.len() as u64);
        items.par_iter().map(&job).inspect(tell).collect()
    }
}

pub fn has_run_budget(inputs: &Inputs) -> bool {
    inputs.options.max_runs.is_some() || inputs.options.max_hours.is_some()
}
