//! Finds the cells whose value does not matter.

use itertools::Itertools;

use super::Problem;
use super::grid::Grid;
use crate::logic::Test;
use crate::model::{BLANK, Cell, Row};

/// Blanks the cells of the valid `rows` that coverage does not need, apart from those that the seeds give.
/// Any values may go into the blanks: a cell stays unless the conditions plainly hold without it.
pub fn blank_needless(problem: &Problem, rows: &mut [Row]) {
    let Some(mut grid) = Grid::new(problem, rows) else { return };
    let tests = problem.conditions.iter().map(Test::new).collect_vec();
    let mut naming = vec![Vec::new(); problem.columns.len()];
    for (condition, test) in problem.conditions.iter().zip(&tests) {
        condition.parameters().into_iter().for_each(|parameter| naming[parameter].push(test));
    }
    // Late rows first, so that early ones keep what they add.
    for row in (0..rows.len()).rev() {
        let mut spans = rows[row].iter().map(|&cell| [cell; 2]).collect_vec();
        for (parameter, column) in problem.columns.iter().enumerate() {
            let seeded = problem.seeds.get(row).is_some_and(|seed| seed[parameter] != BLANK);
            let given = std::mem::replace(&mut spans[parameter], [0, column.size as Cell - 1]);
            let free = !seeded && naming[parameter].iter().all(|test| test.verdict(&spans) == Some(true));
            if free && grid.rare(row, parameter).iter().all(|rare| rare.1.is_some()) {
                grid.set(row, parameter, BLANK);
            } else {
                spans[parameter] = given;
            }
        }
    }
    rows.clone_from_slice(&grid.rows);
}
