//! The `plan` command.

mod summary;

use std::path::{Path, PathBuf};

use super::search::SearchFlags;
use super::settings::Settings;
use super::{Outcome, inventory, terminal};
use crate::history::Status;
use crate::model::{self, ModelProvider};
use crate::output::{self, Consumer};
use crate::plan::gaps::Gaps;
use crate::plan::{Experience, Method, Options, Pipeline, Plan, Planner};
use crate::{Error, Mistake, Result, store};

/// Where a plan goes if nothing says otherwise.
const OUT: &str = "out";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Decide which machines to build and what to run on each; write the plan, the gaps and a Jenkinsfile
    #[command(after_help = "Examples:
  rigplan plan                     (takes its options from rigplan.toml)
  rigplan plan --inventory lab/ --model app.acts --strength 3 --out out
  rigplan plan --max-machines 10 --max-hours 8
  rigplan plan --previous out/plan.json --max-moves 4")]
    Plan(Flags),
}

#[derive(clap::Args)]
pub struct Flags {
    /// The parts: a folder of sheets, one sheet, or a database
    #[arg(long, value_name = "DIR|FILE")]
    inventory: Option<PathBuf>,
    /// The model of the software: ACTS or PICT
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// How many values a tuple has, from 1 to 6 [default: 2]
    #[arg(long, value_name = "T", value_parser = strengths())]
    strength: Option<usize>,
    /// The folder to write to [default: out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files there even if rigplan did not write them
    #[arg(long)]
    force: bool,
    /// Recorded results: they tell how long runs take, and which to make first
    #[arg(long, value_name = "FILE.db")]
    db: Option<PathBuf>,
    /// How machines are chosen [default: joint]
    #[arg(long)]
    method: Option<Method>,
    /// The strength of the base configurations of the ranked method [default: 2]
    #[arg(long, value_name = "T", value_parser = strengths())]
    base_strength: Option<usize>,
    /// Build at most so many machines
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_machines: Option<usize>,
    /// Make at most so many runs
    #[arg(long, value_name = "N", help_heading = "Budgets")]
    max_runs: Option<usize>,
    /// End within so many hours, with the machines working side by side
    #[arg(long, value_name = "HOURS", help_heading = "Budgets")]
    max_hours: Option<f64>,
    /// Keep this plan's machines and runs, and mend its broken machines from spares
    #[arg(long, value_name = "PLAN.json", help_heading = "Replanning")]
    previous: Option<PathBuf>,
    /// Allow so many further part moves, where they gain most [default: 0]
    #[arg(long, value_name = "N", help_heading = "Replanning")]
    max_moves: Option<usize>,
    #[command(flatten)]
    search: SearchFlags,
}

fn strengths() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=crate::plan::MOST_STRENGTH as u64).into()
}

pub fn run(Command::Plan(flags): Command) -> Result<Outcome> {
    let settings = Settings::load()?;
    let out = flags.out.as_deref().or(settings.out.as_deref()).unwrap_or(Path::new(OUT));
    with_consumers(&Gaps::default(), None, |consumers| output::check_replaceable(consumers, out, flags.force))?;
    let plan = flags.plan(&settings).map_err(|error| settings.locate(error, &flags.budgets()))?;
    let status = flags.db(&settings).map(|db| store::results::status(db, &plan, None)).transpose()?;
    let status = status.filter(|status| status.passed + status.failed > 0);
    let files = with_consumers(&Gaps::new(&plan)?, status.as_ref(), |consumers| {
        let names: Vec<&str> = consumers.iter().map(|consumer| consumer.file_name()).collect();
        output::write_all(&plan, consumers, out, flags.force).map(|()| names.join(", "))
    })?;

    plan.warnings.iter().chain(&output::warnings(&plan)).for_each(terminal::warn);
    terminal::print(format!("{}\nWrote {files} to {}\n", summary::Summary(&plan), out.display()))?;
    plan.unmet.iter().for_each(|unmet| terminal::report(&summary::unmet(unmet)));
    Ok(if plan.unmet.is_empty() { Outcome::Done } else { Outcome::Finding })
}

/// Adds the model's mistakes to the inventory's, so that one run shows both.
fn with_mistakes_of(model: &Path, error: Error) -> Error {
    match (error, model.source().and_then(|source| model::check_alone(&source))) {
        (Error::Input(first), Err(Error::Input(second))) => Error::Input([first, second].concat()),
        (error, _) => error,
    }
}

/// Lends `job` the consumers whose files make a plan's set.
fn with_consumers<T>(gaps: &Gaps, status: Option<&Status>, job: impl FnOnce(&[&dyn Consumer]) -> T) -> T {
    job(&[&output::Json, &output::Uncovered(gaps), &output::Jenkinsfile, &output::Report { gaps, status }])
}

impl Flags {
    fn plan(&self, settings: &Settings) -> Result<Plan> {
        let help = "give --model FILE, or set `model` in rigplan.toml; `rigplan init DIR` writes an example";
        let model =
            self.model.as_ref().or(settings.model.as_ref()).ok_or(Mistake::new("there is no model").help(help))?;
        let inventory =
            inventory::load(self.inventory.as_deref(), settings).map_err(|error| with_mistakes_of(model, error))?;
        let previous = self.previous(settings)?;
        if self.max_moves.is_some() && previous.is_none() && inventory.parts.iter().all(|it| it.installed_in.is_empty())
        {
            let help = "add --previous PLAN.json";
            return Err(Mistake::new("--max-moves counts from machines that exist, and none does").help(help).into());
        }
        let planner = Planner {
            options: self.options(settings),
            pipeline: Pipeline { hooks: settings.hooks.clone(), machines: settings.machines.clone() },
            previous: previous.as_ref(),
            experience: self.experience(settings)?,
            ..Planner::default()
        };
        self.search.run(settings, |&search| Planner { search, ..planner }.plan(&inventory, model))
    }

    /// The settings of budgets that flags replace.
    fn budgets(&self) -> Vec<&str> {
        let given = [
            self.max_machines.and(Some("max_machines")),
            self.max_runs.and(Some("max_runs")),
            self.max_hours.and(Some("max_hours")),
            self.max_moves.and(Some("max_moves")),
        ];
        given.into_iter().flatten().collect()
    }

    /// Settings may name a plan that the first run has yet to write.
    fn previous(&self, settings: &Settings) -> Result<Option<Plan>> {
        let path = self.previous.as_ref().or(settings.previous.as_ref().filter(|path| path.exists()));
        if let (None, Some(absent)) = (path, &settings.previous) {
            terminal::warn(format_args!(
                "there is no previous plan at {}, so this one starts afresh",
                absent.display()
            ));
        }
        path.map(|path| super::read_plan(path)).transpose()
    }

    /// Likewise, settings may name a database in which nothing is recorded yet.
    fn db<'a>(&'a self, settings: &'a Settings) -> Option<&'a Path> {
        self.db.as_deref().or(settings.db.as_deref().filter(|path| path.exists()))
    }

    fn experience(&self, settings: &Settings) -> Result<Experience> {
        Ok(self.db(settings).map(store::results::experience).transpose()?.unwrap_or_default())
    }

    fn options(&self, settings: &Settings) -> Options {
        let defaults = Options::default();
        Options {
            strength: self.strength.or(settings.strength),
            method: self.method.or(settings.method).unwrap_or_default(),
            base_strength: self.base_strength.or(settings.base_strength).unwrap_or(defaults.base_strength),
            max_machines: self.max_machines.or(settings.max_machines),
            max_runs: self.max_runs.or(settings.max_runs),
            max_hours: self.max_hours.or(settings.max_hours),
            max_moves: self.max_moves.or(settings.max_moves),
            slots: settings.slots.clone(),
            require: settings.required(),
            weights: settings.weights.clone(),
            ignore: settings.ignore.clone(),
            bands: settings.bands.clone(),
            groups: settings.groups.clone(),
            pinned: settings.pinned.clone(),
            run_minutes: settings.run_minutes.unwrap_or(defaults.run_minutes),
            setup_minutes: settings.setup_minutes.clone(),
        }
    }
}
