//! The history commands.

use super::Outcome;
use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command) -> Result<Outcome> {
    match command {}
}
