//! Turns what a model asks for into covering problems.

use itertools::Itertools;

use crate::model::{BLANK, Model};
use crate::{Error, Result, logic};

/// Fails with the few constraints that clash, if no row can satisfy the model.
pub fn check_satisfiable(model: &Model) -> Result<()> {
    let blank = vec![BLANK; model.parameters.len()];
    let Some(clash) = logic::clash(&model.sizes(), &model.conditions(), &blank) else { return Ok(()) };
    let cited = clash.iter().map(|&at| model.cite(&model.constraints[at])).join("\n  ");
    let these = if clash.len() == 1 { "this constraint" } else { "these constraints together" };
    Err(Error::Finding(format!("the model is contradictory: no row can satisfy {these}\n  {cited}")))
}
