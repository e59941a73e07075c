//! The command line: flags, settings, progress and exit codes.

mod gaps;
mod generate;
mod history;
mod inventory;
mod plan;
mod render;
mod search;
mod settings;
mod setup;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::plan::Plan;
use crate::{Error, Result, files};

/// Decides which machines a test lab should build, and what to run on each.
#[derive(Parser)]
#[command(name = "rigplan", version, after_help = "Example:\n  rigplan init lab && cd lab && rigplan plan")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Plan(plan::Command),
    #[command(flatten)]
    Generate(generate::Command),
    #[command(flatten)]
    Gaps(gaps::Command),
    #[command(flatten)]
    Render(render::Command),
    #[command(flatten)]
    Inventory(inventory::Command),
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Setup(setup::Command),
}

/// How a command that gave its answer ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done = 0,
    Finding = 1,
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    ExitCode::from(match run() {
        Ok(outcome) => outcome as u8,
        Err(error) => {
            terminal::report(&error);
            match error {
                Error::Finding(_) => Outcome::Finding as u8,
                Error::Input(_) => 2,
            }
        }
    })
}

fn run() -> Result<Outcome> {
    match Cli::parse_from(generate::translate(std::env::args_os().collect())?).command {
        Command::Plan(command) => plan::run(command),
        Command::Generate(command) => generate::run(command),
        Command::Gaps(command) => gaps::run(command),
        Command::Render(command) => render::run(command),
        Command::Inventory(command) => inventory::run(command),
        Command::History(command) => history::run(command),
        Command::Setup(command) => setup::run(command),
    }
}

/// Reads a plan, or the one in a folder.
fn read_plan(path: &Path) -> Result<Plan> {
    let file = if path.is_dir() { path.join("plan.json") } else { path.to_owned() };
    Plan::read(&files::read_text(&file)?)
}
