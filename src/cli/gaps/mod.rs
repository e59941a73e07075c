//! The commands that ask what a plan leaves untested.

mod audit;

use std::path::Path;

pub use audit::{Audit, is_enough};

use super::Outcome;
use crate::plan::Plan;
use crate::{Error, Mistake, Result, files};

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command) -> Result<Outcome> {
    match command {}
}

/// Reads a plan, or the one in a folder.
fn read_plan(path: &Path) -> Result<Plan> {
    let file = if path.is_dir() { path.join("plan.json") } else { path.to_owned() };
    Plan::read(&files::read_text(&file)?)
}

/// A plan was made from the inputs that it carries, so any fault in them is damage.
fn damaged(path: &Path, error: Error) -> Error {
    let cause = format!("this plan is damaged, since no plan can be made from its inputs: {error}");
    Mistake::new(cause).at(path.display()).help("make the plan again with `rigplan plan`").into()
}
