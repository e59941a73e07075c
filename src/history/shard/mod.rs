//! Splits test classes over workers so that the slowest ends first.

mod classes;
mod pack;

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::timing::{enclosing, rounded};
use crate::{Error, Mistake, Result, words};
pub use classes::{Class, classes, latest_tests};
use pack::Packing;

/// The most workers that tests are split over.
const MOST_WORKERS: usize = 10_000;
/// Durations are packed as whole ticks.
const TICKS_A_SECOND: f64 = 1e4;

/// One worker's share.
#[derive(Clone, Debug, Serialize)]
pub struct Shard {
    /// The targets of its set, with commas between them; empty if no sets were given.
    pub set: String,
    /// How long it is expected to take.
    pub seconds: f64,
    /// Its classes, longest first.
    pub classes: Vec<String>,
}

/// Classes, split over workers.
#[derive(Clone, Debug, Serialize)]
pub struct Split {
    /// One for each worker, by set.
    pub shards: Vec<Shard>,
    /// The seconds of the slowest shard.
    pub slowest: f64,
    /// No split's slowest shard takes fewer seconds.
    pub bound: f64,
    /// The slowest shard's time over the mean.
    pub imbalance: f64,
    /// Classes that alone take as long as the slowest shard.
    pub limiting: Vec<String>,
    /// Classes with no history.
    pub estimated: Vec<String>,
    /// Classes that are in none of the sets.
    pub left_out: Vec<String>,
}

/// The classes of one set, longest first.
struct Set<'a> {
    name: String,
    classes: Vec<&'a Class>,
    sizes: Vec<u64>,
}

impl<'a> Set<'a> {
    fn new(targets: &[String], classes: &'a [Class]) -> Set<'a> {
        // Even a class that takes no time has to be started, and is better spread.
        let size = |class: &Class| ((class.seconds * TICKS_A_SECOND).round() as u64).clamp(1, 1 << 40);
        let members = classes.iter().filter(|class| is_in(class, targets));
        let classes = members.sorted_by_key(|class| (Reverse(size(class)), &class.name)).collect_vec();
        Set { name: targets.join(","), sizes: classes.iter().map(|class| size(class)).collect(), classes }
    }

    fn shards(&self, packing: &Packing) -> Vec<Shard> {
        let shards = packing.workers.iter().map(|items| {
            let classes = items.iter().sorted().map(|&item| self.classes[item]).collect_vec();
            let seconds = rounded(classes.iter().fold(0.0, |sum, class| sum + class.seconds));
            Shard { set: self.name.clone(), seconds, classes: classes.iter().map(|class| class.name.clone()).collect() }
        });
        shards.sorted_by(|a, b| b.seconds.total_cmp(&a.seconds)).collect()
    }
}

fn is_in(class: &Class, targets: &[String]) -> bool {
    targets.is_empty() || enclosing(&class.name).any(|outer| targets.iter().any(|target| target == outer))
}

/// Splits `classes` over `workers`. Each of the `sets` is a list of targets or packages that gets
/// workers of its own; with no sets, all classes form one.
pub fn shard(classes: &[Class], workers: usize, sets: &[Vec<String>]) -> Result<Split> {
    check(classes, workers, sets)?;
    let all = [Vec::new()];
    let targets = if sets.is_empty() { &all } else { sets };
    let sets = targets.iter().map(|targets| Set::new(targets, classes)).collect_vec();
    let (packings, bound) = divide(&sets, workers);
    let shards = sets.iter().zip(&packings).flat_map(|(set, packing)| set.shards(packing)).collect_vec();
    let slowest = shards.iter().map(|shard| shard.seconds).fold(0.0, f64::max);
    let mean = shards.iter().map(|shard| shard.seconds).sum::<f64>() / workers as f64;
    let (inside, outside): (Vec<_>, Vec<_>) =
        classes.iter().partition(|class| targets.iter().any(|set| is_in(class, set)));
    let names = |keep: &dyn Fn(&Class) -> bool| {
        inside.iter().filter(|class| keep(class)).map(|class| class.name.clone()).collect()
    };
    let reached = packings.iter().all(|packing| packing.slowest() <= bound);
    Ok(Split {
        slowest,
        bound: if reached { slowest } else { (bound as f64 / TICKS_A_SECOND).min(slowest) },
        imbalance: if mean > 0.0 { rounded(slowest / mean) } else { 1.0 },
        limiting: names(&|class| workers > 1 && slowest > mean && rounded(class.seconds) >= slowest),
        estimated: names(&|class| class.estimated),
        left_out: outside.iter().map(|class| class.name.clone()).collect(),
        shards,
    })
}

fn check(classes: &[Class], workers: usize, sets: &[Vec<String>]) -> Result<()> {
    let mut mistakes = Vec::new();
    let least = sets.len().max(1);
    if !(least..=MOST_WORKERS).contains(&workers) {
        let cause = format!("cannot split {} over {}", words::counted(least, "set"), words::counted(workers, "worker"));
        mistakes.push(
            Mistake::new(cause).help(format_args!("give from {least} to {} workers", words::grouped(MOST_WORKERS))),
        );
    }
    for target in sets.iter().flatten().unique() {
        if !classes.iter().any(|class| is_in(class, std::slice::from_ref(target))) {
            let outermost =
                classes.iter().filter_map(|class| enclosing(&class.name).filter(|name| !name.is_empty()).last());
            let cause = format!("no current test is in the target `{target}`");
            mistakes.push(Mistake::new(cause).help(words::suggest(target, outermost.unique())));
        }
    }
    Error::check(mistakes)
}

/// A packing for each set, and a floor for the slowest worker however the workers are divided.
fn divide(sets: &[Set], workers: usize) -> (Vec<Packing>, u64) {
    let counts = apportion(sets, workers);
    let pack = |set: usize, count: usize| pack::pack(&sets[set].sizes, count, sets.len() as u64);
    let mut packings = counts.iter().enumerate().map(|(set, &count)| pack(set, count)).collect_vec();
    // Bounds can flatter a set, so the slowest takes a worker from any set that can spare one.
    loop {
        let needy = packings.iter().map(Packing::slowest).position_max().unwrap_or(0);
        let (slowest, count) = (packings[needy].slowest(), packings[needy].loads.len());
        let mut bound = packings[needy].bound;
        let mut donor = None;
        for set in (0..sets.len()).filter(|&set| set != needy && packings[set].loads.len() > 1) {
            let fewer = packings[set].loads.len() - 1;
            let floor = pack::bound(&sets[set].sizes, fewer);
            let tried = (floor < slowest && donor.is_none()).then(|| pack(set, fewer));
            // To beat the bound, the needy set must gain a worker, and so another must lose one.
            bound = bound.min(tried.as_ref().map_or(floor, |tried| tried.bound));
            donor = donor.or(tried.filter(|tried| tried.slowest() < slowest).map(|tried| (set, tried)));
        }
        let longest = sets[needy].sizes.first().copied().unwrap_or(0);
        match donor.filter(|_| slowest > longest).map(|donor| (donor, pack(needy, count + 1))) {
            Some(((set, smaller), larger)) if larger.slowest() <= slowest => {
                (packings[set], packings[needy]) = (smaller, larger)
            }
            _ => {
                let by_counts = sets.iter().zip(counts).map(|(set, count)| pack::bound(&set.sizes, count));
                return (packings, by_counts.fold(bound, u64::max));
            }
        }
    }
}

/// Gives each worker in turn to the set whose bound is highest, which makes the highest bound least.
/// Once a set has a worker for each class, more cannot help it.
fn apportion(sets: &[Set], workers: usize) -> Vec<usize> {
    let need = |set: &Set, count: usize| (count < set.sizes.len(), pack::bound(&set.sizes, count));
    if sets.len() == 1 {
        return vec![workers];
    }
    let mut counts = vec![1; sets.len()];
    let mut needs = sets.iter().map(|set| need(set, 1)).collect_vec();
    for _ in sets.len()..workers {
        let set = needs.iter().position_max().unwrap_or(0);
        counts[set] += 1;
        needs[set] = need(&sets[set], counts[set]);
    }
    counts
}
