//! Finds the cells whose value does not matter.

use super::Problem;
use super::grid::Grid;
use crate::logic::Logic;
use crate::model::{BLANK, Condition, Row};

/// Blanks the cells of the valid `rows` that coverage does not need, apart from those that the seeds give.
/// Any values may go into the blanks: a cell stays if some of them would break a condition.
pub fn blank_needless(problem: &Problem, rows: &mut [Row]) {
    let Some(mut grid) = Grid::new(problem, rows) else { return };
    let sizes = problem.sizes();
    let breaches = Vec::from_iter(problem.conditions.iter().map(|condition| Logic::new(&sizes, &[!condition.clone()])));
    let mut judges = Vec::from_iter(breaches.iter().map(Logic::judge));
    let named = Vec::from_iter(problem.conditions.iter().map(Condition::parameters));
    // Late rows first, so that early ones keep what they add.
    for row in (0..rows.len()).rev() {
        for parameter in 0..sizes.len() {
            let seeded = problem.seeds.get(row).is_some_and(|seed| seed[parameter] != BLANK);
            if seeded || grid.rare(row, parameter).iter().any(|rare| rare.1.is_none()) {
                continue;
            }
            grid.set(row, parameter, BLANK);
            if judges
                .iter_mut()
                .zip(&named)
                .any(|(breach, named)| named.contains(&parameter) && breach.allows(&grid.rows[row]))
            {
                grid.set(row, parameter, rows[row][parameter]);
            }
        }
    }
    rows.clone_from_slice(&grid.rows);
}
