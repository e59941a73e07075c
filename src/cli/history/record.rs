//! `rigplan record`

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::{Database, changed_files, read_plan, time};
use crate::cli::settings::Settings;
use crate::cli::terminal;
use crate::history::{Configuration, Counts};
use crate::import::reports::{self, Found};
use crate::plan::{Machine, Plan, Run};
use crate::store::Store;
use crate::store::results::{Delivery, Recording};
use crate::words::{counted, first_few, grouped};
use crate::{Error, Mistake, Result};

#[derive(clap::Args)]
pub struct Flags {
    /// JUnit XML files, xctool JSON streams, or folders that hold them
    #[arg(required = true, value_name = "REPORT|DIR")]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    database: Database,
    /// The version of the software that was tested [default: a build of these reports alone]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: Option<String>,
    /// When the build was made, which decides its place among the others [default: now]
    #[arg(long, value_name = "TIME", value_parser = time::moment)]
    at: Option<Timestamp>,
    /// The plan that was run; a report belongs to the run whose id its folder bears
    #[arg(long, value_name = "PLAN.json")]
    plan: Option<PathBuf>,
    /// The files that changed for this build, as `git diff --name-only` prints them; - for standard input
    #[arg(long, value_name = "FILE")]
    changed: Option<PathBuf>,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer {
    build: String,
    reports: usize,
    new_reports: usize,
    runs: usize,
    #[serde(flatten)]
    tests: Counts,
}

pub fn run(flags: &Flags, settings: &Settings) -> Result<()> {
    let db = flags.database.path(settings)?;
    let plan = flags.plan.as_deref().map(read_plan).transpose()?;
    let changed = changed_files(flags.changed.as_deref())?;
    let (deliveries, mistakes) = deliveries(&reports::find(&flags.reports)?, plan.as_ref())?;
    if deliveries.is_empty() {
        Error::check(mistakes)?;
        let places = flags.reports.iter().map(|path| path.display()).join(", ");
        let help = "reports are JUnit files that end in .xml, or xctool streams that end in .json-stream";
        return Err(Mistake::new("there is no test report here").at(places).help(help).into());
    }
    let recording = Recording { build: flags.build.clone(), at: flags.at, changed, deliveries };
    let recorded = Store::open_or_create(db)?.record(&recording)?;
    if flags.at.is_some_and(|at| at.as_microsecond() != recorded.at.as_microsecond()) {
        terminal::warn(format_args!(
            "build {} keeps the time that it was first given, {}",
            recorded.build, recorded.at
        ));
    }
    let reports = recording.deliveries.iter().flat_map(|delivery| &delivery.reports);
    let answer = Answer {
        build: recorded.build,
        reports: reports.clone().count(),
        new_reports: recorded.new_reports,
        runs: recording.deliveries.iter().filter(|delivery| delivery.run.is_some()).count(),
        tests: reports.flat_map(|report| &report.cases).map(|case| case.verdict).collect(),
    };
    if flags.json { terminal::print_json(&answer) } else { terminal::print(answer.text()) }?;
    Error::check(mistakes)
}

/// The reports by run, and what is wrong with the rest. One bad report holds back all of its run,
/// which might otherwise look passed; the other runs are not lost to it.
fn deliveries(found: &[Found], plan: Option<&Plan>) -> Result<(Vec<Delivery>, Vec<Mistake>)> {
    let runs: HashMap<_, _> =
        plan.iter().flat_map(|plan| plan.runs()).map(|planned| (planned.1.id.as_str(), planned)).collect();
    let read: Vec<_> = found.par_iter().map(Found::read).collect();
    let mut by_run = IndexMap::<_, Delivery>::new();
    let (mut spoiled, mut strays, mut mistakes) = (HashSet::new(), Vec::new(), Vec::new());
    for (file, report) in found.iter().zip(read) {
        let planned = run_of(&file.path, &runs);
        let id = planned.map(|(_, run)| run.id.as_str());
        match report {
            Ok(None) => {}
            Ok(Some(report)) => {
                strays.extend((plan.is_some() && id.is_none()).then(|| file.path.display().to_string()));
                let run = || planned.map(|(machine, run)| (run.id.clone(), Configuration::of(machine, run)));
                by_run.entry(id).or_insert_with(|| Delivery { run: run(), reports: Vec::new() }).reports.push(report);
            }
            Err(Error::Input(wrong)) => {
                spoiled.extend(id);
                let held = id.map(|id| format!("nothing of run {id} was recorded: run it again, or remove this file"));
                mistakes.extend(
                    wrong.into_iter().map(|mistake| Mistake { help: held.clone().unwrap_or(mistake.help), ..mistake }),
                );
            }
            Err(other) => return Err(other),
        }
    }
    if !strays.is_empty() {
        let cause = format!("no folder around {} bears the id of a run of this plan", first_few(&strays, 3));
        if by_run.len() == 1 && spoiled.is_empty() {
            let help =
                "give the plan that was run, and keep each run's reports in results/<run id>; or leave out --plan";
            return Err(Error::Input([mistakes, vec![Mistake::new(cause).help(help)]].concat()));
        }
        terminal::warn(format_args!("{cause}; recorded for no run"));
    }
    by_run.retain(|id, _| !id.is_some_and(|id| spoiled.contains(id)));
    Ok((by_run.into_values().collect(), mistakes))
}

/// The run that the nearest folder is named after, or the file itself.
fn run_of<'a>(path: &Path, runs: &HashMap<&str, (&'a Machine, &'a Run)>) -> Option<(&'a Machine, &'a Run)> {
    let path = std::path::absolute(path).ok()?;
    let folders = path.ancestors().skip(1).filter_map(Path::file_name);
    folders.chain(path.file_stem()).find_map(|name| runs.get(name.to_str()?)).copied()
}

impl Answer {
    fn text(&self) -> String {
        let [passed, failed, skipped, flaky] =
            [self.tests.passed, self.tests.failed, self.tests.skipped, self.tests.flaky].map(grouped);
        let runs = if self.runs == 0 { String::new() } else { format!(" of {}", counted(self.runs, "run")) };
        let known = match self.reports - self.new_reports {
            0 => String::new(),
            _ if self.new_reports == 0 => "Already recorded; nothing changed.\n".into(),
            known => format!("It already had {}.\n", counted(known, "report")),
        };
        let (build, reports) = (&self.build, counted(self.reports, "report"));
        format!(
            "Build {build}, {reports}{runs}: {passed} passed, {failed} failed, {skipped} skipped, {flaky} flaky\n{known}"
        )
    }
}
