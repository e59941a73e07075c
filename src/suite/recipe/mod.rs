//! Turns what a model asks for into covering problems, and their answers into one suite.
//!
//! ```
//! use rigplan::suite::recipe::Recipe;
//! use rigplan::suite::{Ipog, Search};
//! use rigplan::{Source, model};
//!
//! let model = model::read(&Source::new("app.pict", "Os: linux, mac\nDb: pg, lite\nSize: 1, ~-1"), &Default::default())?;
//! let suite = Recipe::new(2).generate(&model, &Ipog, &Search::default())?;
//! assert_eq!(suite.rows.len(), 4 + 2);
//! # Ok::<(), rigplan::Error>(())
//! ```

mod base_choice;
mod problems;
mod results;
mod sub_models;
mod validity;

pub use problems::{negative_problem, problem};
pub(crate) use validity::Referee;
pub use validity::{check_satisfiable, seeds};

use itertools::Itertools;

use super::{Generator, Group, Problem, Search, Suite, Watcher, blank_needless, check_size};
use crate::model::{Model, Row};
use crate::{Mistake, Result};

/// What a suite should be like, beyond what its model says.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// How many values a tuple has, where the model asks for no more.
    pub strength: usize,
    /// Valid rows to start with, as [`seeds`] gives them.
    pub seeds: Vec<Row>,
    /// Whether to vary one parameter at a time from the base choices, in place of covering tuples.
    pub base_choice: bool,
    /// Whether to leave blank the cells in which any value would do.
    pub dont_care: bool,
}

impl Recipe {
    /// A plain suite of this strength.
    pub fn new(strength: usize) -> Recipe {
        Recipe { strength, seeds: Vec::new(), base_choice: false, dont_care: false }
    }

    /// The seeds, then rows that cover the valid values, then rows with one negative value each.
    /// A result parameter is blank where the rest of its row does not decide it.
    pub fn generate(&self, model: &Model, generator: &dyn Generator, search: &Search) -> Result<Suite> {
        if self.dont_care && !model.sub_models.is_empty() {
            let mistake = Mistake::new("don't-care cells cannot be marked in a suite with sub-models");
            return Err(mistake.help("leave out the one or the other").into());
        }
        let suite = if self.base_choice {
            base_choice::suite(model, &self.seeds)
        } else {
            self.cover(model, generator, search)
        };
        let mut suite = suite.or_else(|error| check_satisfiable(model).and(Err(error)))?;
        results::blank_undecided(model, &mut suite.rows);
        Ok(suite)
    }

    fn cover(&self, model: &Model, generator: &dyn Generator, search: &Search) -> Result<Suite> {
        let mut positive = problem(model, self.strength);
        if !model.sub_models.is_empty() {
            positive.groups = sub_models::promised(model, self.strength);
        }
        let results = model.parameters.iter().positions(|parameter| parameter.is_result);
        positive.groups.extend(results.map(|result| Group { parameters: vec![result], strength: 1 }));
        if model.parameters.iter().all(|parameter| parameter.negatives == 0) {
            positive.seeds.clone_from(&self.seeds);
            let mut suite = self.cover_positive(model, &positive, generator, search)?;
            self.mark(&positive, &mut suite.rows);
            return Ok(suite);
        }
        let negative = Problem { groups: positive.groups.clone(), ..negative_problem(model, self.strength) };
        check_size(&negative)?;
        self.cover_both(model, positive, negative, generator, search)
    }

    /// A negative value may mask the rest of its row, so the valid values are first covered without any.
    fn cover_both(
        &self,
        model: &Model,
        mut positive: Problem,
        mut negative: Problem,
        generator: &dyn Generator,
        search: &Search,
    ) -> Result<Suite> {
        let logic = positive.logic();
        let mut judge = logic.judge();
        let is_positive = self.seeds.iter().map(|seed| judge.allows(seed)).collect_vec();
        positive.seeds =
            self.seeds.iter().zip(&is_positive).filter(|seed| *seed.1).map(|seed| seed.0.clone()).collect();
        let mut first = within(search, 0.0..0.6, |search| self.cover_positive(model, &positive, generator, search))?;

        // Where each of the first rows goes: the seeds keep their places, and the others follow them.
        let places =
            is_positive.iter().positions(|&is| is).chain(self.seeds.len()..).take(first.rows.len()).collect_vec();
        negative.seeds.clone_from(&self.seeds);
        negative.seeds.resize(self.seeds.len() + first.rows.len() - positive.seeds.len(), Row::new());
        places.iter().zip(&first.rows).for_each(|(&place, row)| negative.seeds[place].clone_from(row));
        let mut rows = within(search, 0.6..1.0, |search| generator.generate(&negative, search))?.rows;

        self.mark(&negative, &mut rows);
        self.mark(&positive, &mut first.rows);
        places.into_iter().zip(first.rows).for_each(|(place, row)| rows[place] = row);
        Ok(Suite { rows, lower_bound: first.lower_bound })
    }

    fn cover_positive(
        &self,
        model: &Model,
        problem: &Problem,
        generator: &dyn Generator,
        search: &Search,
    ) -> Result<Suite> {
        if model.sub_models.is_empty() {
            generator.generate(problem, search)
        } else {
            sub_models::suite(model, self.strength, problem, generator, search)
        }
    }

    fn mark(&self, problem: &Problem, rows: &mut [Row]) {
        if self.dont_care {
            blank_needless(problem, rows);
        }
    }
}

/// Runs `job` with a `share` of the search's time limit, so that the first of several problems leaves time for the rest.
fn within<T>(search: &Search, share: std::ops::Range<f64>, job: impl FnOnce(&Search) -> T) -> T {
    let from = search.watcher.spent().unwrap_or(0.0).min(share.start);
    job(&Search { watcher: &Share { whole: search.watcher, from, to: share.end }, ..*search })
}

struct Share<'a> {
    whole: &'a dyn Watcher,
    from: f64,
    to: f64,
}

impl Watcher for Share<'_> {
    fn progress(&self, stage: &str, done: u64, total: u64) {
        self.whole.progress(stage, done, total);
    }

    fn spent(&self) -> Option<f64> {
        self.whole.spent().map(|spent| (spent - self.from) / (self.to - self.from))
    }

    fn interrupted(&self) -> bool {
        self.whole.interrupted()
    }
}
