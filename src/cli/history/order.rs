//! `rigplan order`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;

use super::{Database, changed_files, input, lines, read_plan, time};
use crate::cli::settings::Settings;
use crate::cli::terminal;
use crate::history::{self, Configuration, Cut, History, Occasion, Order, Test, Trial};
use crate::import::reports;
use crate::store::results::Span;
use crate::words::{self, counted, grouped, percent};
use crate::{Mistake, Result};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    database: Database,
    /// The tests to order: one `classname::name` a line, a report or a folder of them; - for standard input [default: the latest build's]
    #[arg(long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// The files that changed, as `git diff --name-only` prints them; - for standard input
    #[arg(long, value_name = "FILE")]
    changed: Option<PathBuf>,
    /// The run that the tests are for: those that fail with its values come earlier
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// The plan that has that run, in case it was never recorded
    #[arg(long, value_name = "PLAN.json", requires = "run")]
    plan: Option<PathBuf>,
    /// Print only the best so many
    #[arg(long, value_name = "N")]
    select: Option<NonZeroUsize>,
    /// Print only the best that fit into this time, such as 90s, 10m or 1h30m
    #[arg(long, value_name = "TIME", value_parser = time::duration)]
    budget: Option<f64>,
    /// Score the order on the recorded builds instead
    #[arg(long, conflicts_with_all = ["tests", "changed", "run"])]
    backtest: bool,
    /// Print JSON, with each test's chance of failing and its seconds
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags, settings: &Settings) -> Result<()> {
    let cut = Cut { tests: flags.select.map(NonZeroUsize::get), seconds: flags.budget };
    if flags.backtest {
        return backtest(&flags.database.history(settings, Span::All)?, cut, flags.json);
    }
    if [&flags.tests, &flags.changed].iter().all(|path| path.as_ref().is_some_and(|path| path == "-")) {
        return Err(Mistake::new("--tests and --changed cannot both be standard input")
            .help("put one in a file")
            .into());
    }
    let changed = changed_files(flags.changed.as_deref())?;
    let (history, tests) = with_tests(&flags.database, settings, flags.tests.as_deref())?;
    let (ids, run) = (tests.iter().map(Test::id).collect_vec(), configuration(flags, &history)?);
    let order = history::order(&history, &ids, &Occasion { changed: &changed, run: run.as_ref(), cut });
    comment(&order, ids.len(), cut, &history);
    if !flags.json {
        return terminal::print(lines(order.tests.iter().map(|test| ids[test.position])));
    }
    let tests = order.tests.iter().map(|test| json!({"id": ids[test.position], "chance": test.chance as f32, "seconds": test.seconds as f32, "new": test.new}));
    terminal::print_json(
        &json!({"tests": tests.collect_vec(), "trial": (cut != Cut::default()).then_some(order.trial)}),
    )
}

/// The recent builds, and the tests in `list` or else those of the latest build.
pub fn with_tests(database: &Database, settings: &Settings, list: Option<&Path>) -> Result<(History, Vec<Test>)> {
    let read = |path: &Path| if path.is_dir() { reports::tests_in(path) } else { reports::tests(&input(path)?) };
    let listed = || list.map(read).transpose();
    let (history, listed) = rayon::join(|| database.history(settings, Span::Recent), listed);
    let (listed, history) = (listed?, history?);
    if let Some(path) = list
        && listed.as_ref().is_some_and(Vec::is_empty)
    {
        terminal::warn(format_args!("{} lists no test", path.display()));
    }
    let tests = listed.unwrap_or_else(|| {
        let tests = history::latest_tests(&history);
        terminal::note(match tests.len() {
            0 => "With no history and no --tests, any answer is a guess: no test is known.".into(),
            count => format!(
                "Taking the {} of the latest build; give --tests to list the current ones.",
                counted(count, "test")
            ),
        });
        tests
    });
    Ok((history, tests))
}

fn configuration(flags: &Flags, history: &History) -> Result<Option<Configuration>> {
    let Some(id) = &flags.run else { return Ok(None) };
    let Some(path) = &flags.plan else {
        if !history.runs.contains_key(id) {
            terminal::warn(format_args!(
                "run {id} has not been recorded lately, so its values are unknown; give --plan"
            ));
        }
        return Ok(history.runs.get(id).cloned());
    };
    let plan = read_plan(path)?;
    let found = plan.runs().find(|(_, run)| run.id == *id).map(|(machine, run)| Configuration::of(machine, run));
    let help = || words::suggest(id, plan.runs().map(|(_, run)| &run.id));
    Ok(Some(found.ok_or_else(|| Mistake::new(format_args!("there is no run `{id}`")).at(path.display()).help(help()))?))
}

fn comment(order: &Order, given: usize, cut: Cut, history: &History) {
    if order.new == given && given > 0 {
        terminal::note("None of these tests has a history, so this order is a guess.");
        if let Some(known) = history.tests.iter().find(|test| !test.id().is_empty() && !test.is_hook()) {
            terminal::note(format_args!("Recorded tests have ids such as `{}`.", known.id()));
        }
    }
    if cut != Cut::default() {
        let seconds = time::spelled(order.tests.iter().fold(0.0, |sum, test| sum + test.seconds));
        let (kept, given) = (grouped(order.tests.len()), counted(given, "test"));
        terminal::note(format_args!("Kept {kept} of {given}, about {seconds}. {}", caught(order.trial)));
    }
}

fn caught(trial: Trial) -> String {
    if trial.failures == 0 {
        return "There are no past failures to try this cut on.".into();
    }
    let (share, builds) = (percent(trial.caught as u64, trial.failures as u64), counted(trial.builds, "build"));
    format!(
        "This cut would have caught {share} of past failures ({} of {}, in {builds}).",
        grouped(trial.caught),
        grouped(trial.failures)
    )
}

fn backtest(history: &History, cut: Cut, json: bool) -> Result<()> {
    let backtest = history::backtest(history, cut);
    if json {
        return terminal::print_json(&backtest);
    }
    let score = backtest.score.map_or_else(
        || "There is nothing to score: that takes a build after the first with six tests or more and a failure.".into(),
        |score| {
            let meaning = "the share of a build's time still left when a failure is found; chance scores 0.5";
            format!("Score {score:.3} over {}: {meaning}.", counted(backtest.builds, "build"))
        },
    );
    terminal::print(lines([score].into_iter().chain((cut != Cut::default()).then(|| caught(backtest.trial)))))
}
