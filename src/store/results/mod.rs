//! Test results, packed into one row for each attempt at a run.
//!
//! Nothing derived is stored, so builds may come in any order, come again, or be pruned. Readers
//! take the latest builds whole, which is fast enough to learn from afresh each time.

mod held;
mod load;
mod prune;
mod record;
mod unnamed;

pub use load::Span;
pub use prune::Keep;
pub use record::{Delivery, Recorded, Recording};

use std::path::Path;

use super::Store;
use crate::history::{self, Status, TestResult};
use crate::plan::{Experience, Plan};
use crate::{Error, Mistake, Result};

/// How far `plan` has come in the build of this name, or else in the latest.
pub fn status(db: &Path, plan: &Plan, build: Option<&str>) -> Result<Status> {
    Ok(history::status(plan, &Store::open(db)?.history(Span::Build(build))?))
}

/// What the recorded runs say about the next plan.
pub fn experience(db: &Path) -> Result<Experience> {
    Ok(history::experience(&Store::open(db)?.history(Span::Runs)?))
}

fn unpack(bytes: &[u8]) -> impl Iterator<Item = TestResult> {
    bytes.as_chunks().0.iter().copied().map(TestResult::from_bytes)
}

fn damaged() -> Error {
    Mistake::new("its results name tests that it does not have").help("restore it from a backup").into()
}
