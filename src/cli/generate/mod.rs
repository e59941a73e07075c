//! The commands on a model alone: `generate` and `audit`.

mod audit;
mod flags;
mod layout;
mod suite;
mod translate;

pub use translate::translate;

use super::Outcome;
use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a suite: few rows that hold every combination of a model's values
    #[command(after_help = "Examples:
  rigplan generate web-shop.acts --strength 3 > suite.csv
  rigplan generate web-shop.acts --extend suite.csv --time-limit 10

The command lines of ACTS and PICT work too, with their output layouts:
  rigplan -Ddoi=3 -Doutput=csv web-shop.acts suite.csv
  rigplan web-shop.pict /o:3 /e:seeds.txt")]
    Generate(suite::Flags),
    /// Measure what a suite from any tool, or a plan, covers and lacks
    #[command(after_help = "Examples:
  rigplan audit web-shop.acts suite.csv --strength 3
  rigplan audit web-shop.acts suite.csv --fail-under 95 --json
  rigplan audit plan.json")]
    Audit(audit::Flags),
}

pub fn run(command: Command) -> Result<Outcome> {
    match command {
        Command::Generate(flags) => suite::run(&flags),
        Command::Audit(flags) => audit::run(&flags),
    }
}
