//! The inventory commands.

mod check;
mod edit;
mod list;
mod select;
mod transfer;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::settings::Settings;
use super::{Outcome, terminal};
use crate::import::Batch;
use crate::inventory::{Changes, Inventory};
use crate::words::{counted, first_few, grouped};
use crate::{Mistake, Result};

/// How many changed parts are listed one by one.
const MOST_CHANGES_SHOWN: usize = 200;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Imports, exports, lists, edits and checks the lab's parts
    #[command(subcommand, after_help = "Example:\n  rigplan inventory import parts.xlsx --db lab.db")]
    Inventory(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    Import(transfer::Import),
    Export(transfer::Export),
    List(list::List),
    Set(edit::Set),
    Remove(edit::Remove),
    Check(check::Check),
}

pub fn run(Command::Inventory(action): Command) -> Result<Outcome> {
    let settings = Settings::load()?;
    match action {
        Action::Import(import) => import.run(&settings)?,
        Action::Export(export) => export.run(&settings)?,
        Action::List(list) => list.run(&settings)?,
        Action::Set(set) => set.run(&settings)?,
        Action::Remove(remove) => remove.run(&settings)?,
        Action::Check(check) => return check.run(&settings),
    }
    Ok(Outcome::Done)
}

/// The inventory to plan with: the flag's, or else that of the settings. Prints the warnings about it.
pub fn load(flag: Option<&Path>, settings: &Settings) -> Result<Inventory> {
    let mut inventory = read(flag, settings, warn)?;
    inventory.ignore_columns(&settings.ignore_columns)?;
    Ok(inventory)
}

/// The same with all of its columns.
fn read(flag: Option<&Path>, settings: &Settings, on_warnings: impl FnOnce(Vec<Mistake>)) -> Result<Inventory> {
    let (inventory, warnings) = match (flag.or(settings.inventory.as_deref()), &settings.database, &settings.db) {
        (Some(path), ..) => Batch::load(not_a_url(path)?, &settings.ignore_columns)?,
        (None, Some(database), _) => {
            let mut batch = Batch::ignoring(&settings.ignore_columns);
            batch.add_database(database);
            batch.to_inventory()?
        }
        (None, None, Some(db)) => Batch::load(not_a_url(db)?, &settings.ignore_columns)?,
        (None, None, None) => {
            let help = "name a folder, a sheet or a database with --inventory, or as `inventory` in rigplan.toml";
            return Err(Mistake::new("no inventory is given").help(help).into());
        }
    };
    on_warnings(warnings);
    Ok(inventory)
}

/// Stops a URL before a message about a missing file repeats its password.
fn not_a_url(path: &Path) -> Result<&Path> {
    let help = "put a database's URL under `[database]` in rigplan.toml";
    let is_url = path.to_string_lossy().contains("://");
    if is_url { Err(Mistake::new("a URL stands where a path belongs").help(help).into()) } else { Ok(path) }
}

fn warn(warnings: Vec<Mistake>) {
    warnings.iter().for_each(terminal::warn);
}

/// The inventory that a command reads.
#[derive(clap::Args)]
struct Origin {
    /// A database, a folder or a sheet [default: as for `plan`]
    #[arg(long, visible_alias = "inventory", value_name = "FILE|DIR")]
    db: Option<PathBuf>,
}

/// The database that a command changes.
#[derive(clap::Args)]
struct Target {
    /// The database [default: from rigplan.toml]
    #[arg(long, value_name = "FILE.db")]
    db: Option<PathBuf>,
    /// Print what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Target {
    fn path<'a>(&'a self, settings: &'a Settings) -> Result<&'a Path> {
        let planned = settings.inventory.as_deref().filter(|path| crate::import::is_database(path));
        let path = self.db.as_deref().or(planned).or(settings.db.as_deref());
        not_a_url(path.ok_or_else(|| Mistake::new("no database is given").help("add --db lab.db"))?)
    }

    /// Applies `change` in one transaction, and prints its warnings and what it did.
    fn change(
        &self,
        settings: &Settings,
        create: bool,
        change: impl Fn(&mut Inventory) -> Result<Vec<Mistake>>,
    ) -> Result<()> {
        let path = self.path(settings)?;
        let (changes, warnings) = transfer::change(path, create, self.dry_run, change)?;
        warn(warnings);
        let source = settings.inventory.as_deref().filter(|source| !crate::import::is_database(source));
        if let Some(source) = source.filter(|_| !create && self.db.is_none()) {
            terminal::warn(format_args!("plans read {}, not {}", source.display(), path.display()));
        }
        terminal::print(describe(&changes, self.dry_run))
    }
}

fn describe(changes: &Changes, dry_run: bool) -> String {
    let shown = |cell: &str| if cell.is_empty() { "(blank)".to_owned() } else { list::one_line(cell) };
    let mut lines = Vec::new();
    for (label, ids) in [("added", &changes.added), ("removed", &changes.removed)] {
        lines.extend(
            (!ids.is_empty()).then(|| {
                format!("{label}: {}", first_few(ids, if label == "added" { 20 } else { MOST_CHANGES_SHOWN }))
            }),
        );
    }
    for (id, cells) in changes.changed.iter().take(MOST_CHANGES_SHOWN) {
        let mut cells =
            cells.iter().map(|cell| format!("{} {} -> {}", cell.column, shown(&cell.before), shown(&cell.after)));
        lines.push(format!("changed {id}: {}", cells.join(", ")));
    }
    let rest = changes.changed.len().saturating_sub(MOST_CHANGES_SHOWN);
    lines.extend((rest > 0).then(|| format!("changed {}", counted(rest, "more part"))));
    lines.extend(changes.rules.then(|| "changed the rules".to_owned()));
    let [added, changed, removed, unchanged] =
        [changes.added.len(), changes.changed.len(), changes.removed.len(), changes.unchanged].map(grouped);
    let ending = if dry_run { " (dry run: nothing was written)" } else { "" };
    lines.push(format!("{added} added, {changed} changed, {removed} removed, {unchanged} unchanged{ending}\n"));
    lines.join("\n")
}
