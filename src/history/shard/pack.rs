//! Splits durations over identical workers so that the slowest ends first.
//!
//! Longest-first gives a start. The slowest worker then shares its items anew with one other at a
//! time, until no such pair improves. If that leaves a gap to the bound, bin completion searches
//! for a packing under ever lower ceilings; where it proves that there is none, the bound rises.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// A split within one part in this many of the bound is not improved further.
const TOLERANCE: u64 = 2000;
/// The most items of two workers whose every division is tried.
const MOST_SHARED: usize = 12;
/// The steps that each of the two searches may take.
const MOST_WORK: u64 = 20_000_000;
/// Bin completion recurses once for each item.
const MOST_EXACT_ITEMS: usize = 300;

#[derive(Clone)]
pub struct Packing {
    /// For each worker, the positions of its items.
    pub workers: Vec<Vec<usize>>,
    pub loads: Vec<u64>,
    /// No packing's slowest worker takes less.
    pub bound: u64,
}

impl Packing {
    pub fn slowest(&self) -> u64 {
        self.loads.iter().copied().max().unwrap_or(0)
    }

    fn good_enough(&self) -> bool {
        self.slowest() <= self.bound + self.bound / TOLERANCE
    }

    fn assign(&mut self, worker: usize, items: Vec<usize>, sizes: &[u64]) {
        self.loads[worker] = items.iter().map(|&item| sizes[item]).sum();
        self.workers[worker] = items;
    }
}

/// A floor for the slowest worker. Of the `k * workers + r` longest items, some `r` workers get at least
/// `r * (k + 1)`, which take no less than the shortest so many. With `r = workers` this is the mean.
/// `sizes` descend.
pub fn bound(sizes: &[u64], workers: usize) -> u64 {
    let mut sums = vec![0];
    sizes.iter().for_each(|size| sums.push(sums[sums.len() - 1] + size));
    let crowded = (0..sizes.len()).map(|last| {
        let (k, r) = (last / workers, last % workers + 1);
        (sums[last + 1] - sums[last + 1 - r * (k + 1)]).div_ceil(r as u64)
    });
    crowded.fold(sums[sizes.len()].div_ceil(workers as u64), u64::max)
}

/// Packs `sizes`, which descend and are not zero, with a `1 / share` part of the usual effort.
pub fn pack(sizes: &[u64], workers: usize, share: u64) -> Packing {
    // Every load is a multiple of the sizes' common divisor, so the bound rounds up to one.
    let unit = sizes.iter().fold(0, |a, &b| gcd(a, b)).max(1);
    let bound = bound(sizes, workers).next_multiple_of(unit);
    let mut packing = Packing { workers: vec![Vec::new(); workers], loads: vec![0; workers], bound };
    let mut idlest: BinaryHeap<_> = (0..workers).map(|worker| Reverse((0, worker))).collect();
    for (item, size) in sizes.iter().enumerate() {
        let Some(mut top) = idlest.peek_mut() else { break };
        let Reverse((load, worker)) = &mut *top;
        *load += size;
        packing.loads[*worker] = *load;
        packing.workers[*worker].push(item);
    }
    rebalance(&mut packing, sizes, MOST_WORK / share / 10);
    if sizes.len() <= MOST_EXACT_ITEMS {
        tighten(&mut packing, sizes, unit, MOST_WORK / share / 4);
    }
    rebalance(&mut packing, sizes, MOST_WORK / share);
    packing
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Shares the slowest worker's items with each other worker. When none helps, two others are
/// shuffled at random below the slowest's load, which gives it new partners.
fn rebalance(packing: &mut Packing, sizes: &[u64], mut work: u64) {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let count = packing.loads.len();
    let mut draw = Pcg64Mcg::seed_from_u64(1);
    let mut anyone = || draw.random_range(0..count as u32) as usize;
    while work > 0 && !packing.good_enough() {
        let slowest = packing.loads.iter().position_max().unwrap_or(0);
        let ceiling = packing.loads[slowest];
        work = work.saturating_sub(count as u64);
        for _ in 0..count {
            let (a, b) = (anyone(), anyone());
            work = work.saturating_sub(divide(packing, sizes, [slowest, a], None, &mut random));
            if packing.loads[slowest] < ceiling || work == 0 {
                break;
            }
            if a != slowest && b != slowest {
                work = work.saturating_sub(divide(packing, sizes, [a, b], Some(ceiling), &mut random));
            }
        }
    }
}

/// Divides some items of two workers anew: evenly, or at random below `ceiling`. Returns the work done.
fn divide(
    packing: &mut Packing,
    sizes: &[u64],
    [a, b]: [usize; 2],
    ceiling: Option<u64>,
    random: &mut Pcg64Mcg,
) -> u64 {
    if a == b {
        return 1;
    }
    let owned = |worker: usize| packing.workers[worker].iter().map(move |&item| (item, worker == a));
    let mut items = owned(a).chain(owned(b)).collect_vec();
    items.shuffle(random);
    let free = items.len().min(MOST_SHARED);
    let (total, mut load) = (packing.loads[a] + packing.loads[b], packing.loads[a]);
    let (mut best, mut best_moves, mut moves) = (ceiling.map_or(load.max(total - load), |_| u64::MAX), 0, 0u32);
    // A Gray code moves one item at each step.
    for step in 1..1u32 << free {
        let at = step.trailing_zeros();
        moves ^= 1 << at;
        let (item, with_a) = items[at as usize];
        load = if with_a == (moves >> at & 1 == 1) { load - sizes[item] } else { load + sizes[item] };
        let cost = match ceiling {
            None => load.max(total - load),
            Some(ceiling) if load.max(total - load) < ceiling => random.random::<u32>().into(),
            Some(_) => continue,
        };
        if cost < best {
            (best, best_moves) = (cost, moves);
        }
    }
    let goes_to_a = |at: usize| items[at].1 != (at < free && best_moves >> at & 1 == 1);
    for (worker, side) in [(a, true), (b, false)] {
        packing.assign(
            worker,
            (0..items.len()).filter(|&at| goes_to_a(at) == side).map(|at| items[at].0).collect(),
            sizes,
        );
    }
    (1 << free) + 8 * items.len() as u64 + 40
}

/// Closes the gap between the packing and its bound by bisection, for as long as the work lasts.
fn tighten(packing: &mut Packing, sizes: &[u64], unit: u64, mut work: u64) {
    let total: u64 = sizes.iter().sum();
    while !packing.good_enough() {
        let ceiling = packing.bound.midpoint(packing.slowest() - 1) / unit * unit;
        let mut search = Completion { sizes, ceiling, owners: vec![None; sizes.len()], work: &mut work };
        let slack = ceiling.saturating_mul(packing.loads.len() as u64) - total;
        if search.open(0, slack) {
            let owners = search.owners;
            for worker in 0..packing.loads.len() {
                packing.assign(worker, owners.iter().positions(|&owner| owner == Some(worker)).collect(), sizes);
            }
        } else if work == 0 {
            return;
        } else {
            packing.bound = ceiling + unit;
        }
    }
}

/// Fills one worker after another. `slack` is the idle time that the rest may still have in all,
/// so the search cannot open more workers than there are.
struct Completion<'a> {
    sizes: &'a [u64],
    ceiling: u64,
    owners: Vec<Option<usize>>,
    work: &'a mut u64,
}

impl Completion<'_> {
    /// Starts `worker` with the longest item left, which has to go somewhere.
    fn open(&mut self, worker: usize, slack: u64) -> bool {
        let Some(first) = self.owners.iter().position(Option::is_none) else { return true };
        self.place(first, worker, self.ceiling, slack)
    }

    fn place(&mut self, item: usize, worker: usize, room: u64, slack: u64) -> bool {
        *self.work = self.work.saturating_sub(self.sizes.len() as u64 / 2 + 1);
        if *self.work == 0 {
            return false;
        }
        self.owners[item] = Some(worker);
        let room = room - self.sizes[item];
        let mut tried = 0;
        for next in item + 1..self.sizes.len() {
            let size = self.sizes[next];
            if self.owners[next].is_none() && size <= room && size != tried {
                tried = size;
                if self.place(next, worker, room, slack) {
                    return true;
                }
            }
        }
        // A worker with room for another item need not be closed: moving that item in harms nothing.
        let full = self.owners.iter().rposition(Option::is_none).is_none_or(|shortest| self.sizes[shortest] > room);
        if full && room <= slack && self.open(worker + 1, slack - room) {
            return true;
        }
        self.owners[item] = None;
        false
    }
}
