//! What a plan leaves untested, why, and what to buy. All of it is worked out from the plan alone.

mod advise;
mod causes;
mod examples;
mod explain;
mod pairs;
mod spare;
mod survey;
mod swap;

use std::collections::HashSet;

use serde::Serialize;

pub use advise::{Advice, Adviser, Failure, Item, Offer, Purchase};
pub use causes::{Cause, CauseKind};
pub use explain::{Answer, Citation, Explanation, Holder, explain};
pub use pairs::{Pair, Pairs};
pub use spare::Spare;
pub use survey::{Invalid, worded};
pub use swap::Swap;

use super::space::Space;
use super::{Plan, Uncovered};
use crate::inventory::Inventory;
use crate::model::Cell;
use crate::{Mistake, Result};
use survey::Survey;

/// A column and its cell.
type Point = (usize, Cell);

/// A plan's coverage, counted anew from its runs, and what is missing.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Gaps {
    /// How many values a tuple has.
    pub strength: usize,
    /// The tuples that valid runs hold.
    pub covered: u64,
    /// The tuples that a valid run on some buildable machine could hold.
    pub possible: u64,
    /// The runs that cover nothing. Only an edited plan has any.
    pub invalid: Vec<Invalid>,
    /// Why tuples are missing, largest first. Their counts add up to possible minus covered.
    pub causes: Vec<Cause>,
    /// Every value that no valid run holds.
    pub uncovered: Vec<Uncovered>,
    /// The usable parts that stay on the shelf.
    pub spare: Vec<Spare>,
    /// The state of each pair of values, unless there are more than [`Pairs::MOST_VALUES`].
    #[serde(skip)]
    pub pairs: Option<Pairs>,
}

impl Gaps {
    /// Trusts none of the plan's figures. It fails if the inputs that the plan carries are damaged.
    pub fn new(plan: &Plan) -> Result<Gaps> {
        Ok(Gaps::within(plan, &space_of(plan)?))
    }

    /// The same, for tuples of another size than the plan was made for.
    pub fn at_strength(plan: &Plan, strength: usize) -> Result<Gaps> {
        let mut inputs = plan.inputs.clone();
        inputs.options.strength = Some(strength);
        Ok(Gaps::within(plan, &Space::new(&inputs)?))
    }

    fn within(plan: &Plan, space: &Space) -> Gaps {
        let survey = Survey::new(plan, space);
        let (covered, pairs) = rayon::join(|| survey.covered(), || Pairs::new(&survey));
        let causes = causes::causes(&survey, covered);
        Gaps {
            strength: space.wishes.groups[0].strength,
            covered,
            possible: covered + causes.iter().map(|cause| cause.tuples).sum::<u64>(),
            causes,
            uncovered: survey.uncovered(),
            spare: spare::spare(&survey),
            invalid: survey.invalid,
            pairs,
        }
    }
}

/// A plan was made from the inputs that it carries, so any fault in them is damage.
fn space_of(plan: &Plan) -> Result<Space<'_>> {
    Space::new(&plan.inputs).map_err(|error| {
        let cause = format!("this plan is damaged, since no plan can be made from its inputs: {error}");
        Mistake::new(cause).help("make the plan again with `rigplan plan`").into()
    })
}

/// Ids that no part has.
fn fresh_ids(inventory: &Inventory) -> impl Iterator<Item = String> + use<> {
    let taken: HashSet<String> = inventory.parts.iter().map(|part| part.id.to_ascii_uppercase()).collect();
    (1..).map(|number: u64| format!("NEW-{number:03}")).filter(move |id| !taken.contains(id))
}
