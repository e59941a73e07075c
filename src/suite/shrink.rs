//! Makes a complete suite smaller, with several searches side by side.
//!
//! The searches run in rounds of counted work. After each, those that are behind take up the
//! leader's state. Their number is fixed, so the result does not depend on the threads.

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::grid::Grid;
use super::repair::Repair;
use super::{Problem, Search, size};
use crate::logic::Logic;
use crate::model::Row;

/// The work of normal effort, and of the first and the longest round, roughly in nanoseconds.
const NORMAL_WORK: u64 = 400_000_000;
const FIRST_ROUND: u64 = 100_000;
const LONGEST_ROUND: u64 = 25_000_000;
/// How many searches run, unless a time limit makes the result depend on the machine anyway.
const SEARCHES: usize = 2;

/// A suite that covers what `rows` do, in as few rows as the search finds, and at least `fewest`.
pub fn shrink(
    problem: &Problem,
    logic: &Logic,
    rows: Vec<Row>,
    fewest: usize,
    search: &Search,
    rng: &mut Pcg64Mcg,
) -> Vec<Row> {
    let Some(grid) = Grid::new(problem, &rows) else { return rows };
    // A small problem has little to find, and should not keep its user waiting.
    let tuples = size::tuples(problem).min(1 << 20) as u64;
    let allowance = NORMAL_WORK.min(tuples * tuples * tuples);
    let count = if search.watcher.spent().is_some() { rayon::current_num_threads() } else { SEARCHES };
    let before = search.watcher.spent();
    let mut searches = vec![Repair::new(grid, &problem.seeds, rng.clone()); count];
    // Ordering the rows is still to come, and takes several times as long as counting their losses did.
    let reserve = before.zip(search.watcher.spent()).map_or(0.0, |(before, after)| (6.0 * (after - before)).min(0.3));
    let (mut work, mut round, mut last_gain) = (0, FIRST_ROUND, (rows.len(), 0));
    loop {
        let leader = searches.iter().map(|repair| (repair.best.len(), repair.uncovered())).position_min().unwrap_or(0);
        let (size, spent) = (searches[leader].best.len(), search.spent(work, allowance) + reserve);
        if size < last_gain.0 {
            last_gain = (size, work);
        }
        // A search that found its best early, and nothing since, seldom finds more.
        let stale = before.is_none() && spent >= 0.4 && work > 8 * last_gain.1;
        if size <= fewest || spent >= 1.0 || stale {
            return searches.swap_remove(leader).best;
        }
        search.watcher.progress(&format!("Shrinking, at {size} rows"), (1000.0 * spent) as u64, 1000);
        for index in 0..count {
            if searches[index].best.len() > size {
                searches[index] = searches[leader].clone();
            }
            searches[index].rng = Pcg64Mcg::from_rng(rng);
        }
        searches.par_iter_mut().with_max_len(1).for_each(|repair| repair.run(&mut logic.judge(), round, fewest));
        work += round;
        round = LONGEST_ROUND.min(round + round / 2);
    }
}
