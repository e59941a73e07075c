//! `rigplan status`

use std::path::PathBuf;

use super::{Database, lines, read_plan};
use crate::Result;
use crate::cli::settings::Settings;
use crate::cli::terminal;
use crate::history::{self, Status};
use crate::store::results::{self, Span};
use crate::words::{counted, first_few, grouped, percent};

#[derive(clap::Args)]
pub struct Flags {
    /// The plan that is being run
    #[arg(value_name = "PLAN.json")]
    plan: PathBuf,
    #[command(flatten)]
    database: Database,
    /// The build to look at [default: the latest]
    #[arg(long, value_name = "NAME")]
    build: Option<String>,
    /// How many groups of failing tests to show
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags, settings: &Settings) -> Result<()> {
    let plan = read_plan(&flags.plan)?;
    let status = match &flags.build {
        Some(build) => results::status(flags.database.path(settings)?, &plan, Some(build))?,
        None => history::status(&plan, &flags.database.history(settings, Span::Build(None))?),
    };
    if let Some(build) = status.build.as_ref().filter(|_| status.passed + status.failed == 0) {
        terminal::warn(format_args!(
            "no test of build {build} ran in a run of this plan; record with --plan, or choose another --build"
        ));
    }
    if flags.json { terminal::print_json(&status) } else { terminal::print(text(&status, flags.top)) }
}

fn text(status: &Status, most: usize) -> String {
    let [passed, failed, remaining] = [status.passed, status.failed, status.remaining].map(grouped);
    let coverage = status.coverage;
    let of_planned = |tuples: u64| format!("{} ({})", grouped(tuples), percent(tuples, coverage.planned));
    let mut text = vec![
        format!("Build     {}", status.build.as_deref().unwrap_or("none recorded")),
        format!("Runs      {passed} passed, {failed} failed, {remaining} not yet run"),
        format!(
            "Coverage  {} planned, {} achieved, {} in runs that passed",
            counted(coverage.planned, "tuple"),
            of_planned(coverage.achieved),
            of_planned(coverage.passed)
        ),
    ];
    for failure in status.failures.iter().take(most) {
        text.push(format!("\n{}", first_few(&failure.tests, 3)));
        text.extend(failure.lines.iter().map(|line| format!("  {line}")));
    }
    if let Some(rest) = status.failures.get(most..).filter(|rest| !rest.is_empty()) {
        let tests = rest.iter().map(|failure| failure.tests.len()).sum::<usize>();
        text.push(format!("\nand {}: see --top or --json", counted(tests, "more failing test")));
    }
    lines(text)
}
