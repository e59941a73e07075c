//! Gets the most coverage out of a fixed number of rows, by annealing their cells.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::grid::Grid;
use super::layout::worth;
use super::{Problem, Search};
use crate::logic::Care;
use crate::model::{BLANK, Cell, Row};

/// The work of normal effort, roughly in nanoseconds.
const NORMAL_WORK: u64 = 500_000_000;
/// With few cells, this much work for each is plenty.
const WORK_PER_CELL: u64 = 500_000;

/// Changes valid, full `rows` so that they cover as much (weighted) as they can, and stay valid.
/// The cells that the seeds give, and all cells of the `frozen` parameters, stay as they are.
pub fn maximize(problem: &Problem, rows: &mut [Row], frozen: &[usize], search: &Search) {
    let loose = (0..problem.columns.len()).filter(|parameter| !frozen.contains(parameter)).collect_vec();
    let allowance = NORMAL_WORK.min((rows.len() * loose.len()) as u64 * WORK_PER_CELL);
    let Some(mut grid) = Grid::new(problem, rows).filter(|_| allowance > 0) else { return };
    let logic = problem.logic();
    let mut judge = logic.judge();
    let rng = &mut Pcg64Mcg::seed_from_u64(search.seed);
    let start = search.spent(0, allowance);
    // Coverage relative to the start, and the usual loss of a refused move, which sets the temperature.
    let (mut total, mut usual_loss, mut heat) = (0, 0, 0);
    for step in 0_u64.. {
        if step.is_multiple_of(64) {
            let spent = search.spent(grid.work() + judge.work() + 100 * step, allowance);
            if spent >= 1.0 {
                break;
            }
            search.watcher.progress("Filling the budget", (1000.0 * spent) as u64, 1000);
            heat = (usual_loss as f64 * (1.0 - spent) / (1.0 - start) / 10.0) as u64;
        }
        let (row, parameter) =
            (rng.random_range(0..rows.len() as u32) as usize, *loose.choose(rng).expect("there is one"));
        let cell = rng.random_range(0..problem.columns[parameter].size as Cell);
        let before = grid.rows[row].clone();
        let mut fixed = problem.seeds.get(row).cloned().unwrap_or_else(|| vec![BLANK; before.len()]);
        frozen.iter().for_each(|&parameter| fixed[parameter] = before[parameter]);
        let mut after = before.clone();
        if std::mem::replace(&mut fixed[parameter], cell) != BLANK
            || !judge.force(&[(parameter, cell)], &fixed, &mut after, Care::Cheap)
        {
            continue;
        }
        let gain = rewrite(problem, &mut grid, row, &after);
        // Chance falls by half for each `heat` of loss; whole numbers keep it the same on every machine.
        if (gain << 8) + i128::from(heat) * i128::from(rng.random::<u32>().trailing_zeros()) >= 0 {
            total += gain;
        } else {
            usual_loss += ((-gain << 8) - usual_loss) / 64;
            before.iter().enumerate().for_each(|(parameter, &cell)| grid.set(row, parameter, cell));
        }
    }
    if total > 0 {
        rows.clone_from_slice(&grid.rows);
    }
}

/// Makes `row` what `after` is, and gives the worth that this gains.
fn rewrite(problem: &Problem, grid: &mut Grid, row: usize, after: &[Cell]) -> i128 {
    let lone_worth = |grid: &mut Grid, parameter| {
        let lone = grid.rare(row, parameter).iter().filter(|rare| rare.1.is_none());
        lone.map(|rare| i128::from(worth(&problem.columns, rare.0.values()))).sum::<i128>()
    };
    let changed = after.iter().zip(&grid.rows[row]).positions(|(new, old)| new != old).collect_vec();
    let mut gain = 0;
    for &parameter in &changed {
        gain -= lone_worth(grid, parameter);
        grid.set(row, parameter, BLANK);
    }
    for &parameter in &changed {
        grid.set(row, parameter, after[parameter]);
        gain += lone_worth(grid, parameter);
    }
    gain
}
