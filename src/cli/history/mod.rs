//! The commands that store test results and learn from them.

mod order;
mod record;
mod shard;
mod status;
mod time;
mod trends;

use std::io::Read;
use std::path::{Path, PathBuf};

use super::settings::Settings;
use super::{Outcome, read_plan};
use crate::history::History;
use crate::store::Store;
use crate::store::results::Span;
use crate::{Mistake, Result, Source, files};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store test reports, by build and by run
    #[command(after_help = "Example:\n  rigplan record --db lab.db --build 1.4.2 --plan out/plan.json results/")]
    Record(record::Flags),
    /// Show how far a plan has come in one build, and what its failures point to
    #[command(after_help = "Example:\n  rigplan status out/plan.json --db lab.db")]
    Status(status::Flags),
    /// Print tests in the order that finds failures soonest
    #[command(
        after_help = "Example:\n  git diff --name-only main | rigplan order --db lab.db --tests tests.txt --changed -"
    )]
    Order(order::Flags),
    /// Split test classes over workers so that the slowest ends first
    #[command(after_help = "Example:\n  rigplan shard --db lab.db --workers 4 --tests tests.txt")]
    Shard(shard::Flags),
    /// Show failing, flaky and slow tests and risky files, or prune old builds
    #[command(
        after_help = "Examples:\n  rigplan history --db lab.db\n  rigplan history --db lab.db --prune --keep 200"
    )]
    History(trends::Flags),
}

pub fn run(command: Command) -> Result<Outcome> {
    let settings = Settings::load()?;
    match command {
        Command::Record(flags) => record::run(&flags, &settings),
        Command::Status(flags) => status::run(&flags, &settings),
        Command::Order(flags) => order::run(&flags, &settings),
        Command::Shard(flags) => shard::run(&flags, &settings),
        Command::History(flags) => trends::run(&flags, &settings),
    }?;
    Ok(Outcome::Done)
}

#[derive(clap::Args)]
pub(super) struct Database {
    /// The database of results [default: `db` in rigplan.toml]
    #[arg(long, value_name = "FILE.db")]
    db: Option<PathBuf>,
}

impl Database {
    pub(super) fn path<'a>(&'a self, settings: &'a Settings) -> Result<&'a Path> {
        let missing = || Mistake::new("no database is given").help("give --db FILE.db, or set `db` in rigplan.toml");
        Ok(self.db.as_deref().or(settings.db.as_deref()).ok_or_else(missing)?)
    }

    /// Before the first recording there is no file, and so no history.
    fn history(&self, settings: &Settings, span: Span) -> Result<History> {
        let path = self.path(settings)?;
        if matches!(path.try_exists(), Ok(false)) {
            super::terminal::note(format_args!("{} does not exist yet.", path.display()));
            return Ok(History::default());
        }
        Store::open(path)?.history(span)
    }
}

/// The text of a file, or of standard input for `-`.
fn input(path: &Path) -> Result<Source> {
    if path != "-" {
        return files::read_text(path);
    }
    let (name, mut bytes) = ("standard input", Vec::new());
    std::io::stdin().read_to_end(&mut bytes).map_err(|error| files::failure("read", Path::new(name), &error))?;
    Ok(Source::new(name, files::decode(&bytes)))
}

fn changed_files(path: Option<&Path>) -> Result<Vec<String>> {
    Ok(path.map(input).transpose()?.iter().flat_map(crate::import::reports::changed_files).collect())
}

/// Each item on a line of its own.
fn lines<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().fold(String::new(), |text, item| text + item.as_ref() + "\n")
}
