//! The commands that ask what a plan leaves untested.

mod advise;
mod audit;
mod catalogue;
mod explain;

pub use audit::{Audit, is_enough};

use super::{Outcome, read_plan};
use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say which runs of a plan hold some values, or why none does and what would change that
    #[command(after_help = "Examples:
  rigplan explain out/plan.json cpu_uarch=zen2 OS=win_7
  rigplan explain out/plan.json 'nic_chipset=X550 T2' --json")]
    Explain(explain::Flags),
    /// Rank purchases by the tuples that they would add; say what can be lent, and which failure would cost most
    #[command(after_help = "Examples:
  rigplan advise out/plan.json
  rigplan advise out/plan.json --budget 3          (the best three parts)
  rigplan advise out/plan.json --catalogue shop.csv --budget 500")]
    Advise(advise::Flags),
}

pub fn run(command: Command) -> Result<Outcome> {
    match command {
        Command::Explain(flags) => explain::run(&flags),
        Command::Advise(flags) => advise::run(&flags),
    }
}
