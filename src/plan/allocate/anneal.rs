//! Simulated annealing over ejection chains.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::chain::Chain;
use super::trial::{Merit, Trial};
use crate::suite::Search;

/// Searches that run side by side. Their number is fixed, so that the result does not depend on the cores.
const CHAINS: usize = 2;

/// Normal effort, in steps times the words that one touches: so much for any lab, and so much more for each unit.
const WORK: u64 = 24_000_000;
const WORK_PER_UNIT: u64 = 16_000;

/// The first temperature as a share of the usual loss of a step, and the last as a share of the first.
const HOTTEST: f64 = 0.07;
const COLDEST: f64 = 0.03;

/// Steps between two looks at the allowance.
const BATCH: u64 = 256;

/// The worth of one machine fewer, and of one move fewer. It only breaks ties: a tuple is worth at least 1.
const TIDINESS: f64 = 0.3;

/// Improves `trial` for as long as `search` allows. It ends early once `ceiling` is reached.
pub fn improve(trial: &mut Trial, ceiling: f64, search: &Search) {
    let space = trial.floor.space;
    let witnesses = |tuple| (0..16).filter_map(|seed| space.witness(tuple, seed)).unique().collect();
    let witnesses = trial.terms.required.iter().map(|(tuple, _)| witnesses(*tuple)).collect_vec();
    let (units, breadth) = (space.lab.units.len() as u64, trial.terms.scale.breadth() as u64);
    let steps = ((WORK + units * WORK_PER_UNIT) / (breadth + 80)).min(units * units * 30).max(8 * BATCH);
    let chains = if search.watcher.spent().is_some() { rayon::current_num_threads() } else { CHAINS };
    let run = |chain: usize| {
        let rng = Pcg64Mcg::seed_from_u64(search.seed.wrapping_mul(1024).wrapping_add(chain as u64));
        let chain = Chain { trial: trial.clone(), rng, witnesses: &witnesses };
        let mut walk = Walk { best: (trial.merit, trial.floor.at.clone()), is_at_best: false, chain };
        if search.improves() {
            walk.anneal(steps, ceiling, search);
        }
        walk.return_to_best();
        walk.steps(steps / 12, 0.0);
        walk.return_to_best();
        walk.best
    };
    let results: Vec<_> = (0..chains).into_par_iter().map(run).collect();
    results.iter().max_by(|a, b| a.0.rank(&b.0)).inspect(|(_, at)| trial.load(at));
}

struct Walk<'a> {
    chain: Chain<'a>,
    best: (Merit, Vec<usize>),
    /// Whether the floor is the best so far. It is copied only when the walk leaves it.
    is_at_best: bool,
}

impl Walk<'_> {
    fn anneal(&mut self, normal: u64, ceiling: f64, search: &Search) {
        let hottest = self.usual_loss() * HOTTEST;
        let coldest = hottest * COLDEST;
        for done in (0..).step_by(BATCH as usize) {
            let spent = search.spent(done, normal);
            let is_best = self.best.0.worth >= ceiling && self.best.0.met == self.chain.witnesses.len();
            if spent >= 1.0 || (is_best && done >= normal / 3) {
                break;
            }
            search.watcher.progress("Choosing machines", (spent * 1000.0) as u64, 1000);
            // Once all is covered, only the number of machines can improve, which takes a cold search.
            let heat = coldest + (hottest - coldest) * (1.0 - spent) * (1.0 - spent);
            self.steps(BATCH, if is_best { heat.min(TIDINESS / 2.0) } else { heat });
        }
    }

    /// The median loss of the changes that lose.
    fn usual_loss(&mut self) -> f64 {
        let mut losses = Vec::new();
        for _ in 0..1000 {
            let tried = self.chain.propose().and_then(|()| self.chain.trial.try_out());
            losses.extend(tried.map(|merit| self.chain.trial.merit.worth - merit.worth).filter(|&loss| loss > 0.0));
            self.chain.trial.undo();
        }
        losses.sort_by(f64::total_cmp);
        losses.get(losses.len() / 2).copied().unwrap_or(1.0)
    }

    fn steps(&mut self, steps: u64, heat: f64) {
        for _ in 0..steps {
            let (old, tried) = (self.chain.trial.merit, self.chain.propose().and_then(|()| self.chain.trial.try_out()));
            match tried.filter(|new| self.accepts(&old, new, heat)) {
                Some(new) => self.keep(new),
                None => self.chain.trial.undo(),
            }
        }
    }

    fn accepts(&mut self, old: &Merit, new: &Merit, heat: f64) -> bool {
        let more = |new: usize, old: usize| new as f64 - old as f64;
        // Moves cost as much as the heat, or idle ones would soon have every part away from home.
        let untidiness =
            more(new.moves, old.moves) * (heat + TIDINESS / 4.0) + more(new.machines, old.machines) * TIDINESS;
        let loss = old.worth - new.worth + untidiness;
        new.met > old.met || (new.met == old.met && (loss <= 0.0 || loss < heat * surprise(self.chain.rng.random())))
    }

    fn keep(&mut self, new: Merit) {
        let is_best = new.rank(&self.best.0).is_ge();
        if self.is_at_best && !is_best {
            let floor = &self.chain.trial.floor;
            self.best.1.clone_from(&floor.at);
            floor.journal.iter().rev().for_each(|&(place, unit)| self.best.1[place] = unit);
        }
        if is_best {
            self.best.0 = new;
        }
        self.is_at_best = is_best;
        self.chain.trial.keep();
    }

    fn return_to_best(&mut self) {
        match std::mem::take(&mut self.is_at_best) {
            true => self.best.1.clone_from(&self.chain.trial.floor.at),
            false => self.chain.trial.load(&self.best.1),
        }
    }
}

/// About minus the binary logarithm of `chance`, as a share of all `u32`. Unlike `ln`, it is the same on every machine.
fn surprise(chance: u32) -> f64 {
    let zeros = (chance | 1).leading_zeros();
    f64::from(zeros) + 2.0 - f64::from(chance << zeros) / f64::from(1u32 << 31)
}
