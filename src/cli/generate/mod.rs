//! The generate commands.

use super::Outcome;
use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command) -> Result<Outcome> {
    match command {}
}

/// Rewrites the command lines of ACTS and PICT as rigplan's own.
pub fn translate(arguments: Vec<std::ffi::OsString>) -> Result<Vec<std::ffi::OsString>> {
    Ok(arguments)
}
