//! `rigplan render`: a plan in another form.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use super::{Outcome, terminal};
use crate::output::{self, Consumer, Csv, GitHub, GitLab, Jenkinsfile, Sheet, Template};
use crate::plan::Plan;
use crate::{Result, files};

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
    /// A build sheet for each machine, as a page to print
    Sheet,
    /// A row for each run
    Csv,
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
    let mut plan = Plan::read(&files::read_text(&render.plan)?)?;
    if matches!(render.to, Some(Form::Jenkins | Form::Gitlab | Form::Github)) {
        output::warnings(&plan).into_iter().for_each(terminal::warn);
    }
    if let Some(share) = render.part {
        keep_share(&mut plan, share);
    }
    if plan.runs().next().is_none() {
        terminal::warn("there are no such runs");
    }
    match (render.to, render.json) {
        (Some(Form::Sheet), true) => terminal::print_json(&Sheet::data(&plan)),
        (Some(Form::Csv), true) => terminal::print_json(&Csv::data(&plan)),
        (_, true) => terminal::print_json(&Template::context(&plan)?),
        (Some(Form::Jenkins), _) => terminal::print(Jenkinsfile.render(&plan)?),
        (Some(Form::Gitlab), _) => terminal::print(GitLab.render(&plan)?),
        (Some(Form::Github), _) => terminal::print(GitHub.render(&plan)?),
        (Some(Form::Sheet), _) => terminal::print(Sheet.render(&plan)?),
        (Some(Form::Csv), _) => terminal::print(Csv.render(&plan)?),
        (None, _) => {
            let source = files::read_text(&render.template.expect("clap demands a form or a template"))?;
            terminal::print(Template { file_name: String::new(), source }.render(&plan)?)
        }
    }?;
    Ok(Outcome::Done)
}

fn keep_share(plan: &mut Plan, share: Share) {
    let runs = plan.runs().count() as u128;
    let mut shares = (0..runs).map(|index| index * share.of.get() as u128 / runs + 1);
    output::retain_runs(plan, |_| shares.next() == Some(share.number.get() as u128));
}
