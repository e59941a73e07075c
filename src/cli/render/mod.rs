//! `rigplan render`: a plan in another form.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use super::history::Database;
use super::settings::Settings;
use super::{Outcome, terminal};
use crate::history::{RunState, Status};
use crate::output::{self, Consumer, Csv, GitHub, GitLab, Jenkinsfile, Report, Sheet, Template};
use crate::plan::Plan;
use crate::plan::gaps::Gaps;
use crate::words::{counted, grouped};
use crate::{Mistake, Result, files, store};

const EXAMPLES: &str = "Examples:
  rigplan render out/plan.json --to gitlab > .gitlab-ci.yml
  rigplan render out/plan.json --to jenkins --only failed --db lab.db > Jenkinsfile
  rigplan render out/plan.json --template runs.sh.tera";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a plan as a pipeline, a report, build sheets or a spreadsheet
    #[command(after_help = EXAMPLES)]
    Render(Render),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("form").required(true))]
pub struct Render {
    /// The plan.json
    plan: PathBuf,
    /// What to print
    #[arg(long, group = "form", ignore_case = true)]
    to: Option<Form>,
    /// Render this tera template instead
    #[arg(long, group = "form", value_name = "FILE")]
    template: Option<PathBuf>,
    /// Keep only the runs that failed, or that have no report yet
    #[arg(long, ignore_case = true)]
    only: Option<Only>,
    #[command(flatten)]
    database: Database,
    /// The build whose results count [default: the latest]
    #[arg(long, value_name = "NAME")]
    build: Option<String>,
    /// Keep one of N equal shares of the runs, for a plan that is too large for one pipeline
    #[arg(long, value_name = "I/N")]
    part: Option<Share>,
    /// Print the data behind it as JSON; for a pipeline, what a template can read
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Form {
    /// A Jenkinsfile
    Jenkins,
    /// A .gitlab-ci.yml
    Gitlab,
    /// A GitHub Actions workflow
    Github,
    /// The report; with --db, also results and suspects
    Html,
    /// A build sheet for each machine, as a page to print
    Sheet,
    /// A row for each run
    Csv,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    Failed,
    Remaining,
}

#[derive(Clone, Copy)]
struct Share {
    number: NonZeroUsize,
    of: NonZeroUsize,
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Share, &'static str> {
        let share =
            text.split_once('/').and_then(|(i, n)| Some(Share { number: i.parse().ok()?, of: n.parse().ok()? }));
        share.filter(|share| share.number <= share.of).ok_or("write it as 2/4, for the second of four")
    }
}

pub fn run(Command::Render(render): Command) -> Result<Outcome> {
    if render.to == Some(Form::Html) && (render.only.is_some() || render.part.is_some()) {
        return Err(Mistake::new("a report shows the whole plan").help("drop --only and --part").into());
    }
    let mut plan = super::read_plan(&render.plan)?;
    if matches!(render.to, Some(Form::Jenkins | Form::Gitlab | Form::Github)) {
        output::warnings(&plan).into_iter().for_each(terminal::warn);
    }
    let status = render.status(&plan)?;
    if let (Some(only), Some(status)) = (render.only, &status) {
        keep_only(&mut plan, only, status);
    }
    if let Some(share) = render.part {
        keep_share(&mut plan, share);
    }
    if plan.runs().next().is_none() {
        terminal::warn("there are no such runs");
    }
    render.print(&plan, status.as_ref())?;
    Ok(Outcome::Done)
}

impl Render {
    /// The results: needed by --only and --build, and welcome in a report.
    fn status(&self, plan: &Plan) -> Result<Option<Status>> {
        let needed = self.only.is_some() || self.build.is_some();
        if !needed && self.to != Some(Form::Html) {
            return Ok(None);
        }
        let mut settings = Settings::load()?;
        // Settings may name a database in which nothing is recorded yet.
        settings.db.take_if(|db| !needed && !db.exists());
        match self.database.path(&settings) {
            Err(_) if !needed => Ok(None),
            db => store::results::status(db?, plan, self.build.as_deref()).map(Some),
        }
    }

    fn print(&self, plan: &Plan, status: Option<&Status>) -> Result<()> {
        let text = |consumer: &dyn Consumer| terminal::print(consumer.render(plan)?);
        match (self.to, self.json) {
            (Some(Form::Html), true) => terminal::print_json(&Report { gaps: &Gaps::new(plan)?, status }.data(plan)),
            (Some(Form::Sheet), true) => terminal::print_json(&Sheet::data(plan)),
            (Some(Form::Csv), true) => terminal::print_json(&Csv::data(plan)),
            (_, true) => terminal::print_json(&Template::context(plan)?),
            (Some(Form::Html), _) => text(&Report { gaps: &Gaps::new(plan)?, status }),
            (Some(Form::Sheet), _) => text(&Sheet),
            (Some(Form::Csv), _) => text(&Csv),
            (Some(Form::Jenkins), _) => text(&Jenkinsfile),
            (Some(Form::Gitlab), _) => text(&GitLab),
            (Some(Form::Github), _) => text(&GitHub),
            (None, _) => {
                let source = files::read_text(self.template.as_ref().expect("clap demands a form or a template"))?;
                text(&Template { file_name: String::new(), source })
            }
        }
    }
}

fn keep_only(plan: &mut Plan, only: Only, status: &Status) {
    let state = match only {
        Only::Failed => RunState::Failed,
        Only::Remaining => RunState::Remaining,
    };
    let wanted: HashSet<&str> = status.runs_in(state).collect();
    output::retain_runs(plan, |run| wanted.contains(run.id.as_str()));
    let build = status.build.as_ref().map_or("no build is recorded".to_owned(), |name| format!("build {name}"));
    terminal::note(format_args!("Kept {} of {} ({build}).", grouped(wanted.len()), counted(status.runs.len(), "run")));
}

fn keep_share(plan: &mut Plan, share: Share) {
    let runs = plan.runs().count() as u128;
    let mut shares = (0..runs).map(|index| index * share.of.get() as u128 / runs + 1);
    output::retain_runs(plan, |_| shares.next() == Some(share.number.get() as u128));
}
