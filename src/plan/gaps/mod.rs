//! What a plan leaves untested, why, and what to buy. All of it is worked out from the plan alone.

mod causes;
mod examples;
mod pairs;
mod spare;
mod survey;

use serde::Serialize;

pub use causes::{Cause, CauseKind};
pub use pairs::{Pair, Pairs};
pub use spare::Spare;
pub use survey::{Invalid, worded};

use super::space::Space;
use super::{Plan, Uncovered};
use crate::Result;
use survey::Survey;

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
        let space = &Space::new(&plan.inputs)?;
        let survey = Survey::new(plan, space);
        let (covered, pairs) = rayon::join(|| survey.covered(), || Pairs::new(&survey));
        let causes = causes::causes(&survey, covered);
        Ok(Gaps {
            strength: space.wishes.groups[0].strength,
            covered,
            possible: covered + causes.iter().map(|cause| cause.tuples).sum::<u64>(),
            causes,
            uncovered: survey.uncovered(),
            spare: spare::spare(&survey),
            invalid: survey.invalid,
            pairs,
        })
    }
}
