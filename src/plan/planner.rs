//! The steps of planning, in their order.

use std::path::Path;

use super::allocate::{Added, Allocator, Alone, Homes, Rating};
use super::assemble::Draft;
use super::space::Space;
use super::stage::Stage;
use super::{Experience, Inputs, Method, Options, Pipeline, Plan, bound, runs};
use crate::inventory::InventoryProvider;
use crate::model::ModelProvider;
use crate::suite::{Generator, Ipog, Search};
use crate::{Error, Mistake, Result, Source};

/// Makes plans. Set the fields that matter, and take the rest from [`Planner::default`].
///
/// ```
/// use rigplan::Source;
/// use rigplan::inventory::{Inventory, Part};
/// use rigplan::plan::Planner;
///
/// let phone = |id, system| Part::new("phone", id).with("system", system);
/// let inventory: Inventory = [phone("P-1", "android"), phone("P-2", "ios"), phone("P-3", "ios")].into_iter().collect();
/// let model = Source::new("app.acts", "[Parameter]\nTheme (enum): light, dark\nOffline (boolean): true, false");
/// let plan = Planner::default().plan(&inventory, &model)?;
/// assert_eq!((plan.machines.len(), plan.coverage.covered, plan.coverage.possible), (2, 12, 12));
/// # Ok::<(), rigplan::Error>(())
/// ```
#[derive(Clone)]
pub struct Planner<'a> {
    /// Strength, budgets, priorities and costs.
    pub options: Options,
    /// Hooks and real machines, which the plan carries to its consumers.
    pub pipeline: Pipeline,
    /// The plan whose machines and runs stay, as far as they can.
    pub previous: Option<&'a Plan>,
    /// What earlier results say.
    pub experience: Experience,
    /// Generates the runs, and the base configurations of the ranked method.
    pub generator: &'a dyn Generator,
    /// Says which machine to build next. Without one, the method's own does.
    pub rating: Option<&'a dyn Rating>,
    /// Effort, seed, and who hears of progress.
    pub search: Search<'a>,
}

impl Default for Planner<'_> {
    fn default() -> Self {
        Planner {
            options: Options::default(),
            pipeline: Pipeline::default(),
            previous: None,
            experience: Experience::default(),
            generator: &Ipog,
            rating: None,
            search: Search::default(),
        }
    }
}

impl Planner<'_> {
    /// Plans a lab. It fails on bad input, on a contradictory model, and if no machine can be built.
    pub fn plan(&self, inventory: &dyn InventoryProvider, model: &dyn ModelProvider) -> Result<Plan> {
        let (inventory, model) = match (inventory.inventory(), model.source()) {
            (Err(Error::Input(first)), Err(Error::Input(second))) => {
                return Err(Error::Input([first, second].concat()));
            }
            (inventory, model) => (inventory?, model?),
        };
        if self.options.method == Method::Ranked && self.previous.is_some() {
            let help = "leave one out: the ranked method always starts afresh";
            return Err(Mistake::new("`previous` and the `method` `ranked` do not go together").help(help).into());
        }
        let measured = self.experience.run_minutes.filter(|minutes| minutes.is_normal() && *minutes > 0.0);
        let options = Options { run_minutes: measured.unwrap_or(self.options.run_minutes), ..self.options.clone() };
        // A plan carries no path.
        let name = Path::new(&model.name).file_name().map_or(model.name.clone(), |name| name.display().to_string());
        let (pipeline, effort, seed) = (self.pipeline.clone(), self.search.effort, self.search.seed);
        let inputs = Inputs { model: Source::new(name, model.text), inventory, options, pipeline, effort, seed };
        let plan = self.plan_from(&inputs).map_err(|error| with_path(error, &inputs.model.name, &model.name))?;
        Ok(Plan { inputs, ..plan })
    }

    fn plan_from(&self, inputs: &Inputs) -> Result<Plan> {
        let space = &Space::new(inputs)?;
        let homes = &Homes::new(space, self.previous)?;
        let ceilings = bound::ceilings(space);
        let rating = self.rating.unwrap_or(match inputs.options.method {
            Method::Joint => &Added,
            Method::Ranked => &Alone,
        });
        let allocator = Allocator { space, homes, rating, generator: self.generator, bound: ceilings.bound };
        let allocation = allocator.allocate(&Stage::new(&self.search, 0.5).search())?;
        if allocation.rigs.is_empty() {
            return Err(Error::Finding(match self.previous {
                Some(_) => "no machine of the previous plan can be mended: raise --max-moves, or plan afresh".into(),
                None => "the rating leaves no machine to build".into(),
            }));
        }
        let (rigs, jobs) = runs::generate(space, allocation, self.previous, self.generator, &self.search)?;
        let placed = runs::order(space, &rigs, &jobs, &self.experience.run_first);
        Ok(Draft { space, homes, previous: self.previous, rigs: &rigs, placed: &placed }.plan(ceilings))
    }
}

/// Makes the mistakes in the file `name` give its whole `path`.
fn with_path(error: Error, name: &str, path: &str) -> Error {
    let Error::Input(mistakes) = error else { return error };
    let lengthen = |mistake: Mistake| match mistake.place.strip_prefix(name) {
        Some(rest) if rest.is_empty() || rest.starts_with(':') => mistake.clone().at(format_args!("{path}{rest}")),
        _ => mistake,
    };
    Error::Input(mistakes.into_iter().map(lengthen).collect())
}
