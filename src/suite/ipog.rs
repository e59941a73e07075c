//! rigplan's generator, stage by stage.

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::drafts::Drafts;
use super::layout::Layout;
use super::{Generator, Problem, Search, Suite, best_first, bound, check_size, construct, shrink, size};
use crate::logic::Logic;
use crate::model::{BLANK, Row};
use crate::{Error, Mistake, Result};

/// rigplan's generator: IPOG constructs, then local search removes rows. Unless the effort is
/// quick, the rows after the seeds are in the order of [`best_first`].
///
/// ```
/// use rigplan::suite::{Generator, Ipog, Problem, Search};
///
/// let suite = Ipog.generate(&Problem::new(&[3, 3, 3, 3], Vec::new(), 2), &Search::default())?;
/// assert_eq!((suite.rows.len(), suite.lower_bound), (9, 9));
/// # Ok::<(), rigplan::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Ipog;

impl Generator for Ipog {
    fn generate(&self, asked: &Problem, search: &Search) -> Result<Suite> {
        let reduced = without_constants(asked);
        let problem = reduced.as_ref().unwrap_or(asked);
        check_size(problem)?;
        let logic = problem.logic();
        let rng = &mut Pcg64Mcg::seed_from_u64(search.seed);
        let layouts = Layout::all(&problem.columns, &problem.groups);
        let mut construct = || construct(problem, &logic, &layouts, search, rng);
        // Work is handed over faster inside the pool, but small jobs are done before it would have started.
        let mut rows =
            if layouts.iter().any(construct::is_wide) { rayon::scope(|_| construct()) } else { construct() }?;
        if !search.improves() {
            return Ok(Suite { rows, lower_bound: 0 });
        }
        let lower_bound = bound::lower_bound(problem, &logic, &rows);
        if rows.len() > lower_bound && !search.watcher.interrupted() {
            rows = shrink::shrink(problem, &logic, rows, lower_bound, search, rng);
        }
        // Tuples with constants count for the order, unless there are so many that they would be all the work.
        let counted = if size::tuples(asked) <= 10 * size::tuples(problem) + 10_000_000 { asked } else { problem };
        let order = best_first(counted, &rows, problem.seeds.len());
        Ok(Suite { rows: order.into_iter().map(|(index, _)| std::mem::take(&mut rows[index])).collect(), lower_bound })
    }
}

/// The same problem with parameters of one value left out of its groups, if it has any.
/// Rows that cover the other parameters cover those too, and they would multiply the tuples.
fn without_constants(problem: &Problem) -> Option<Problem> {
    let mut reduced = problem.columns.iter().any(|column| column.size == 1).then(|| problem.clone())?;
    let column = |parameter: &usize| &problem.columns[*parameter];
    // Beside a value that does not count, a short tuple need not be part of a longer one.
    for group in reduced
        .groups
        .iter_mut()
        .filter(|group| group.parameters.iter().map(column).all(|column| column.counted == column.size))
    {
        group.parameters.retain(|parameter| column(parameter).size > 1);
    }
    Some(reduced)
}

fn construct(
    problem: &Problem,
    logic: &Logic,
    layouts: &[Layout],
    search: &Search,
    rng: &mut Pcg64Mcg,
) -> Result<Vec<Row>> {
    let mut drafts = Drafts::new(logic).ok_or_else(|| Error::Finding("no row satisfies all the constraints".into()))?;
    for (number, seed) in (1..).zip(&problem.seeds) {
        if !drafts.add(&seed.iter().copied().enumerate().filter(|value| value.1 != BLANK).collect_vec()) {
            return Err(Mistake::new(format_args!("seed row {number} breaks the constraints"))
                .help("correct or remove it")
                .into());
        }
    }
    for layout in layouts {
        construct::cover(&mut drafts, layout, &problem.columns, search.watcher);
    }
    if drafts.rows.is_empty() {
        drafts.add(&[]);
    }
    Ok(drafts.finish(&problem.columns, rng))
}
