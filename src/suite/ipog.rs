//! rigplan's generator, stage by stage.

use itertools::Itertools;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::drafts::Drafts;
use super::layout::Layout;
use super::{Generator, Problem, Search, Suite, best_first, bound, check_size, construct, shrink};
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
    fn generate(&self, problem: &Problem, search: &Search) -> Result<Suite> {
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
        let order = best_first(problem, &rows, problem.seeds.len());
        Ok(Suite { rows: order.into_iter().map(|(index, _)| std::mem::take(&mut rows[index])).collect(), lower_bound })
    }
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
